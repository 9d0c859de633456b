/* SPDX-License-Identifier: GPL-2.0-only */
/* One sample by itself, and a list of them. */
#ifndef KSTROBE_PROFILE_MOMENT_H
#define KSTROBE_PROFILE_MOMENT_H

#include "profile/buckets.h"
#include "profile/event.h"

/* The amount of a call whose duration is unknown */
#define KSTROBE_NO_AMOUNT	UINT64_MAX
#define KSTROBE_MOMENT_VALUES	8

struct kstrobe_moment {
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
struct kstrobe_moments {
	struct kstrobe_moment *at;
	size_t nr, room;
	DECLARE_ARRAY(uint64_t, values);
};

void kstrobe_moments_deinit(struct kstrobe_moments *moments);

/* These return 0 or -ENOMEM. */
int kstrobe_moments_add_with_values(struct kstrobe_moments *moments,
				    const struct kstrobe_moment *moment, const uint64_t *values);

static inline int kstrobe_moments_add(struct kstrobe_moments *moments,
				      const struct kstrobe_moment *moment, const uint64_t *values)
{
	if (values && moment->nr_values)
		return kstrobe_moments_add_with_values(moments, moment, values);
	return kstrobe_array_push(moments, *moment);
}

/* By time. */
void kstrobe_moments_sort(struct kstrobe_moments *moments);

static inline const uint64_t *kstrobe_moment_values(const struct kstrobe_moments *moments,
						    const struct kstrobe_moment *moment)
{
	return moment->nr_values ? moments->values.at + moment->first_value : NULL;
}

static inline struct kstrobe_amount kstrobe_moment_amount(const struct kstrobe_moment *moment)
{
	return (struct kstrobe_amount) { 1, moment->amount == KSTROBE_NO_AMOUNT ? 0 : moment->amount };
}

#endif
