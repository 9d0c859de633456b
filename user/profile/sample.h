/* SPDX-License-Identifier: GPL-2.0-only */
/* One sample by itself, and a list of them. */
#ifndef KSTROBE_PROFILE_SAMPLE_H
#define KSTROBE_PROFILE_SAMPLE_H

#include "profile/buckets.h"
#include "profile/event.h"

/* The amount of a call whose duration is unknown */
#define KSTROBE_NO_AMOUNT	UINT64_MAX
#define KSTROBE_MAX_SAMPLE_VALUES	8

struct kstrobe_profile_sample {
	uint64_t time;		/* of an interval off the CPU, its start */
	uint64_t amount;	/* nanoseconds; or for a counter or a probe's hit, its period */
	struct kstrobe_bucket bucket;
	uint32_t task;
	uint32_t cpu;
	uint32_t first_value;	/* in its list */
	int16_t syscall;	/* or -1 */
	uint8_t nr_values;	/* a probe's arguments, or the value that a call returned */
	bool idle;
};

/* A zeroed one is empty. */
struct kstrobe_sample_list {
	struct kstrobe_profile_sample *at;
	size_t nr, room;
	DECLARE_ARRAY(uint64_t, values);
};

void kstrobe_sample_list_deinit(struct kstrobe_sample_list *samples);

/* These return 0 or -ENOMEM. */
int kstrobe_sample_list_add_with_values(struct kstrobe_sample_list *samples,
				    const struct kstrobe_profile_sample *sample, const uint64_t *values);

static inline int kstrobe_sample_list_add(struct kstrobe_sample_list *samples,
				      const struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	if (values && sample->nr_values)
		return kstrobe_sample_list_add_with_values(samples, sample, values);
	return kstrobe_array_push(samples, *sample);
}

/* By time. */
void kstrobe_sample_list_sort(struct kstrobe_sample_list *samples);

static inline const uint64_t *kstrobe_sample_values(const struct kstrobe_sample_list *samples,
						    const struct kstrobe_profile_sample *sample)
{
	return sample->nr_values ? samples->values.at + sample->first_value : NULL;
}

static inline struct kstrobe_amount kstrobe_sample_amount(const struct kstrobe_profile_sample *sample)
{
	return (struct kstrobe_amount) { 1, sample->amount == KSTROBE_NO_AMOUNT ? 0 : sample->amount };
}

#endif
