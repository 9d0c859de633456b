/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes samples of the times that threads spend off their CPUs. */
#ifndef KSTROBE_RESOLVE_OFF_CPU_H
#define KSTROBE_RESOLVE_OFF_CPU_H

#include "profile/sample.h"
#include "resolve/intervals.h"

/* @waker is NULL, or has the stack with which the sample's goes on. Returns 0 or a negative errno. */
typedef int (*kstrobe_take_interval_fn)(void *context, struct kstrobe_profile_sample *sample,
					const struct kstrobe_edge *waker);

struct kstrobe_off_cpu {
	kstrobe_take_interval_fn take;
	void *context;
	struct kstrobe_intervals intervals;
	uint64_t min_block, max_block;	/* Zero means no limit. */
	bool has_lost_records;		/* A thread may therefore have woken unseen. */
};

void kstrobe_off_cpu_init(struct kstrobe_off_cpu *off_cpu, kstrobe_take_interval_fn take, void *context);
void kstrobe_off_cpu_deinit(struct kstrobe_off_cpu *off_cpu);

/* These return 0 or a negative errno. */

/* @labelled is what the resolver has made of @record. Its event is that for sleeps, and that for waits is the next. */
int kstrobe_off_cpu_add_switch_out(struct kstrobe_off_cpu *off_cpu, const struct kstrobe_sample *record,
				   const struct kstrobe_profile_sample *labelled);
int kstrobe_off_cpu_add_switch(struct kstrobe_off_cpu *off_cpu, const struct kstrobe_switch *record);
/* Hands over the time up to @time of the threads that are off their CPUs. Every older record has been added. */
int kstrobe_off_cpu_cut(struct kstrobe_off_cpu *off_cpu, uint64_t time);

#endif
