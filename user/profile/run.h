/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A run of samples that differ only in their times, amounts, stacks and values. A CPU mostly stays with one
 * thread for many samples, so all else about them needs to be looked at only once.
 */
#ifndef KSTROBE_PROFILE_RUN_H
#define KSTROBE_PROFILE_RUN_H

#include "profile/sample.h"

struct kstrobe_run_item {
	uint64_t time, amount;
	uint32_t stack;
};

struct kstrobe_sample_run {
	struct kstrobe_profile_sample shared;	/* Its time, amount and stack mean nothing. */
	const struct kstrobe_run_item *items;
	const uint64_t *values;			/* shared.nr_values for each item */
	size_t nr;
};

/* Returns whether two samples can be in one run. */
static inline bool kstrobe_samples_are_alike(const struct kstrobe_profile_sample *a, const struct kstrobe_profile_sample *b)
{
	return a->task == b->task && a->cpu == b->cpu && a->bucket.event == b->bucket.event &&
	       a->bucket.end == b->bucket.end && a->bucket.comm == b->bucket.comm && a->syscall == b->syscall &&
	       a->count == b->count && a->unreadable == b->unreadable && a->nr_values == b->nr_values && a->idle == b->idle;
}

static inline struct kstrobe_profile_sample kstrobe_run_sample(const struct kstrobe_sample_run *run, size_t index)
{
	struct kstrobe_profile_sample sample = run->shared;

	sample.time = run->items[index].time;
	sample.amount = run->items[index].amount;
	sample.bucket.stack = run->items[index].stack;
	return sample;
}

/* Returns NULL if the samples have no values. */
static inline const uint64_t *kstrobe_run_values(const struct kstrobe_sample_run *run, size_t index)
{
	return run->shared.nr_values ? run->values + index * run->shared.nr_values : NULL;
}

#endif
