/* SPDX-License-Identifier: GPL-2.0-only */
/* An event, as its source describes it to the sample path. */
#ifndef KSTROBE_HIT_H
#define KSTROBE_HIT_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#include "uapi/kstrobe_record.h"

struct kstrobe_hit {
	/* Any but the current one is off its CPU, has our mm or none, and cannot exit. */
	struct task_struct *task;
	struct pt_regs *regs;
	u64 period;
	u16 source;
	bool budgeted;			/* it counts against cpu_share */
	u8 skips;			/* if that is used up, the hits that will be left out after it */

	/* The rest is zero for a counter or a timer. */
	bool at_entry;			/* of a kernel function */
	u16 flags;			/* which detail it has: KSTROBE_SAMPLE_* */
	u16 detail_size;
	const void *detail;
	unsigned long kernel_pc;	/* a kprobe's site, or where a kretprobe returns to */
	unsigned long function;		/* the one that has just returned */
};

/* The largest detail. */
#define KSTROBE_MAX_DETAIL sizeof(struct kstrobe_arguments)

static inline u64 *kstrobe_frames(struct kstrobe_sample *sample)
{
	return (void *)sample + sample->frames_offset;
}

/* It changes only as the task leaves a CPU. */
static inline u64 kstrobe_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

static inline bool kstrobe_task_on_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* Pairs with the scheduler's release, once it has saved the task's state. */
	return smp_load_acquire(&task->on_cpu);
#else
	return task == current;
#endif
}

#endif
