/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Provides what kprobes need of ftrace, on a kernel where it carries those on the entries of
 * functions.
 */
#ifndef KSTROBE_PROBE_FTRACE_H
#define KSTROBE_PROBE_FTRACE_H

#include <linux/ftrace.h>

/* All of these may sleep. */

#ifdef CONFIG_KPROBES_ON_FTRACE
/*
 * This is the size of the instruction that ftrace patches. It leaves the registers and the stack
 * alone.
 */
#define KSTROBE_FTRACE_SITE_SIZE MCOUNT_INSN_SIZE

/* Keeps kernel.ftrace_enabled at 1 until the put. Fails with -ESHUTDOWN if it is 0. */
int kstrobe_ftrace_get(void);
void kstrobe_ftrace_put(void);

/* Returns whether the function that starts at @address is assembly, or is marked notrace. */
bool kstrobe_ftrace_excludes(unsigned long address);
#else
#define KSTROBE_FTRACE_SITE_SIZE 0

static inline int kstrobe_ftrace_get(void)
{
	return -ESHUTDOWN;
}

static inline void kstrobe_ftrace_put(void)
{
}

static inline bool kstrobe_ftrace_excludes(unsigned long address)
{
	return false;
}
#endif

#endif
