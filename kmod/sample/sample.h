/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns an event into a record. Any context, NMI included, may call these. */
#ifndef KSTROBE_SAMPLE_SAMPLE_H
#define KSTROBE_SAMPLE_SAMPLE_H

#include <linux/hardirq.h>
#include <linux/pid_namespace.h>

#include "probe/handler.h"
#include "sample/sampler.h"

struct kstrobe_outcome {
	u64 end;		/* about the kernel's monotonic time after the sample, or zero if none was taken */
	bool is_over_budget;	/* the hit and its skips count as lost */
};

/* Samples the current task if it is a target, within the CPU's budget. This is for a timer or a hardware counter. */
struct kstrobe_outcome kstrobe_sample_budgeted(struct kstrobe_sampler *sampler, const struct kstrobe_hit *hit);

/* The rest needs preemption off. */

/* Returns whether the sampler is live, can record on this CPU, and has @task as a target. */
bool kstrobe_sample_wanted(struct kstrobe_sampler *sampler, struct task_struct *task);
/*
 * These two record whether or not the task is a target. This CPU must have its struct kstrobe_cpu.
 */
void kstrobe_sample_take(struct kstrobe_sampler *sampler, const struct kstrobe_hit *hit);
void kstrobe_sample_switch(struct kstrobe_sampler *sampler, enum kstrobe_record_type type,
			   u16 source, struct task_struct *task);

/*
 * Returns true, and counts a loss, if the caller is an NMI that must call no kernel function: see
 * probe/handler.h. A handler of perf's that may be an NMI asks this first.
 */
bool kstrobe_sample_must_drop(struct kstrobe_sampler *sampler);

/* Returns the thread's id in the opener's namespace, or zero if it has none there. */
static __always_inline u32 kstrobe_sample_tid(const struct kstrobe_sampler *sampler, struct task_struct *task)
{
	if (likely(!sampler->pid_ns->level))
		return task_pid_nr(task);
	return pid_nr_ns(task_pid(task), sampler->pid_ns);
}

/* Returns whether the CPU is idle. A softirq that runs on the idle task's stack is real work. */
static inline bool kstrobe_is_idling(void)
{
	return is_idle_task(current) && !in_serving_softirq();
}

/*
 * Returns whether a counter or a timer is to leave out the present event, because the CPU is idle.
 */
static inline bool kstrobe_sample_skips_idle(const struct kstrobe_sampler *sampler)
{
	return kstrobe_is_idling() && !(sampler->flags & KSTROBE_CONFIG_IDLE);
}

#endif
