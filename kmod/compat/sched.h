/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in tasks. */
#ifndef KSTROBE_COMPAT_SCHED_H
#define KSTROBE_COMPAT_SCHED_H

#include <linux/sched.h>

/* Some 6.1 releases have it by backport. */
#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

#endif
