/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in how the kernel lists the return addresses that it has replaced. */
#ifndef KSTROBE_COMPAT_RETURNS_H
#define KSTROBE_COMPAT_RETURNS_H

#include <linux/sched.h>

/*
 * Returns whether the task's kernel stack may have a trampoline's address, for which the kernel's
 * unwinder would give the original. Before 5.11 it knew none of a kretprobe's.
 */
static inline bool kstrobe_has_hooked_returns(const struct task_struct *task)
{
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	if (READ_ONCE(task->ret_stack))
		return true;
#endif
#ifdef CONFIG_RETHOOK
	if (READ_ONCE(task->rethooks.first))
		return true;
#endif
#ifdef KSTROBE_HAS_KRETPROBE_LIST
	if (READ_ONCE(task->kretprobe_instances.first))
		return true;
#endif
	return false;
}

#endif
