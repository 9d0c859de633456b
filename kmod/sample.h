/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns an event into a record. Any context, NMI included, may call these. */
#ifndef KSTROBE_SAMPLE_H
#define KSTROBE_SAMPLE_H

#include <linux/ptrace.h>
#include <linux/types.h>

struct kstrobe_session;

struct kstrobe_hit {
	struct pt_regs *regs;
	u64 period;
	u16 source;
	bool budgeted;		/* it counts against cpu_share */
};

/* Samples the current task if it is a target. */
void kstrobe_sample(struct kstrobe_session *session, const struct kstrobe_hit *hit);
/* Samples it regardless. Preemption is off, and this CPU has its struct kstrobe_cpu. */
void kstrobe_sample_current(struct kstrobe_session *session, const struct kstrobe_hit *hit);

#endif
