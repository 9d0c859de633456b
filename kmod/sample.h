/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns an event into a record. Any context, NMI included, may call these. */
#ifndef KSTROBE_SAMPLE_H
#define KSTROBE_SAMPLE_H

#include "hit.h"

struct kstrobe_session;

/*
 * For a counter or a timer: samples the current task if it is a target.
 * Returns true if the budget is used up. The hit and its skips then count as lost.
 */
bool kstrobe_sample(struct kstrobe_session *session, const struct kstrobe_hit *hit);

/* The rest needs preemption off. */

/* Whether the session is running, can record on this CPU, and has @task as a target. */
bool kstrobe_sample_wanted(struct kstrobe_session *session, struct task_struct *task);
/* These record regardless. This CPU has its struct kstrobe_cpu. */
void kstrobe_sample_take(struct kstrobe_session *session, const struct kstrobe_hit *hit);
void kstrobe_sample_switch(struct kstrobe_session *session, enum kstrobe_record_type type,
			   u16 source, struct task_struct *task);

/*
 * These bracket a kprobe handler. On x86, an NMI that hits a kprobe while another is being
 * stepped inside a handler is a BUG(). So in there, an NMI's sample is dropped before it
 * calls any function.
 */
void kstrobe_handler_enter(void);
void kstrobe_handler_exit(void);
/* For perf's handlers, which can be NMIs. If so, it counts the loss. */
bool kstrobe_handler_interrupted(struct kstrobe_session *session);

#endif
