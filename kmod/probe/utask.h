/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads what uprobes, ours or anyone's, have done to a task. Any context. */
#ifndef KSTROBE_PROBE_UTASK_H
#define KSTROBE_PROBE_UTASK_H

#include <linux/sched.h>

#include "unwind/hijack.h"

#ifdef CONFIG_UPROBES
static inline bool kstrobe_utask_exists(const struct task_struct *task)
{
	return READ_ONCE(task->utask);
}

/*
 * Moves a @pc in the out-of-line copy of an instruction back to the original. Stores the
 * return addresses that have been replaced, innermost first, and returns how many.
 */
u32 kstrobe_utask_read(const struct task_struct *task, const struct kstrobe_machine *machine, u64 *pc,
		       struct kstrobe_hijack hijacks[KSTROBE_MAX_HIJACKS]);
#else
static inline bool kstrobe_utask_exists(const struct task_struct *task)
{
	return false;
}

static inline u32 kstrobe_utask_read(const struct task_struct *task, const struct kstrobe_machine *machine, u64 *pc,
				     struct kstrobe_hijack *hijacks)
{
	return 0;
}
#endif

#endif
