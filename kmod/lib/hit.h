/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes an event, as a source hands it to the sample path and to the kernel's unwinder. */
#ifndef KSTROBE_LIB_HIT_H
#define KSTROBE_LIB_HIT_H

#include <linux/ptrace.h>
#include <linux/sched.h>

#include "uapi/kstrobe_program.h"
#include "uapi/kstrobe_record.h"

struct kstrobe_hit {
	/*
	 * A task other than the current one is off its CPU, has the current mm or none, and cannot
	 * exit.
	 */
	struct task_struct *task;
	struct pt_regs *regs;
	u64 period;
	u16 source;
	/* If cpu_share is used up, the source will leave out this many hits after this one. */
	u8 skips;

	/* The rest is zero for a counter or a timer. */
	bool at_entry;			/* the probe is at a kernel function's entry */
	bool at_fentry;			/* ftrace calls it there, so the symbol is no mere label */
	bool skips_user_stack;
	u16 flags;			/* the KSTROBE_SAMPLE_* flag for the type of @detail */
	u16 detail_size;
	/* A program puts its values in place of this. Until then, it may be a tracepoint's record, or an address. */
	const void *detail;
	const struct kstrobe_values *kept;	/* what a return probe fetched at the call's entry */
	unsigned long kernel_pc;	/* a kprobe's site, or where a kretprobe returns to */
	unsigned long function;		/* the function that has just returned */
};

/* No detail is larger than this, except for a program's values. */
#define KSTROBE_MAX_DETAIL sizeof(struct kstrobe_arguments)

/* Returns the words that hold the sample's frames. */
static inline u64 *kstrobe_sample_words(struct kstrobe_sample *sample)
{
	return (void *)sample + sample->frames_offset;
}

/* Returns the task's count of context switches, which changes only as it leaves a CPU. */
static inline u64 kstrobe_task_switches(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

static inline bool kstrobe_task_on_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/*
	 * Pairs with the release in the scheduler's finish_task(), after the task's state is saved.
	 */
	return smp_load_acquire(&task->on_cpu);
#else
	return task == current;
#endif
}

#endif
