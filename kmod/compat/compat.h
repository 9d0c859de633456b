/* SPDX-License-Identifier: GPL-2.0-only */
/* Included ahead of every source file, to make an older kernel look like the newest. */
#ifndef KSTROBE_COMPAT_H
#define KSTROBE_COMPAT_H

#define pr_fmt(format) KBUILD_MODNAME ": " format

#include "probed.h"

#include "mm.h"
#include "sched.h"
#include "uaccess.h"

#endif
