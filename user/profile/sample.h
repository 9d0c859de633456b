/* SPDX-License-Identifier: GPL-2.0-only */
/* One sample by itself. */
#ifndef KSTROBE_PROFILE_SAMPLE_H
#define KSTROBE_PROFILE_SAMPLE_H

#include "profile/buckets.h"

#define KSTROBE_MAX_SAMPLE_VALUES 32

/*
 * A sample's values are passed beside it, in the order of its event's fields. It may have fewer
 * values than the event has fields. A value of type KSTROBE_VALUE_STRING is one of the profile's
 * strings.
 */
struct kstrobe_profile_sample {
	uint64_t time;		/* For an interval, this is its start. */
	uint64_t amount;	/* This is in the event's unit, or is KSTROBE_NO_AMOUNT. */
	struct kstrobe_bucket bucket;
	uint32_t task;		/* The task holds its labels: process, thread and cgroup. */
	uint32_t cpu;
	uint32_t count;		/* It stands for this many equal samples, and at least one. */
	uint32_t unreadable;	/* Bit N is set if value N could not be read. That value is zero. */
	int16_t syscall;	/* This is -1 outside a system call. */
	uint8_t nr_values;
	bool idle;
};

/* Returns what the sample adds to its bucket. */
static inline struct kstrobe_amount
kstrobe_sample_amount(const struct kstrobe_profile_sample *sample)
{
	return (struct kstrobe_amount) {
		.count = sample->count,
		.sum = sample->amount == KSTROBE_NO_AMOUNT ? 0 : sample->count * sample->amount,
	};
}

#endif
