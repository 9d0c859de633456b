/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in ftrace. */
#ifndef KSTROBE_COMPAT_FTRACE_H
#define KSTROBE_COMPAT_FTRACE_H

#include <linux/ftrace.h>

/* Before 5.11, a callback was given plain registers. */
#ifndef KSTROBE_HAS_ftrace_regs
#define ftrace_regs pt_regs
#endif

/* Before 5.5, nothing could keep ftrace from being switched off. */
#ifndef KSTROBE_HAS_FTRACE_OPS_FL_PERMANENT
#define FTRACE_OPS_FL_PERMANENT 0
#endif

#endif
