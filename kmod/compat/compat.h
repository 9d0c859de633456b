/* SPDX-License-Identifier: GPL-2.0-only */
/* Included ahead of every source file, to make an older kernel look like the newest. */
#ifndef KSTROBE_COMPAT_H
#define KSTROBE_COMPAT_H

#define pr_fmt(format) KBUILD_MODNAME ": " format

#include "probed.h"

#include "compiler.h"
#include "fs.h"
#include "mm.h"
#include "ptrace.h"
#include "rcu.h"
#include "sched.h"
#include "security.h"
#include "time.h"
#include "uaccess.h"
#include "uprobes.h"

#endif
