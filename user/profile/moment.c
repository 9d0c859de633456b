// SPDX-License-Identifier: GPL-2.0-only
/* One sample by itself, and a list of them. */
#include "base/log.h"
#include "profile/moment.h"

void kstrobe_moments_deinit(struct kstrobe_moments *moments)
{
	free(moments->at);
	free(moments->values.at);
}

int kstrobe_moments_add_with_values(struct kstrobe_moments *moments,
				    const struct kstrobe_moment *moment, const uint64_t *values)
{
	size_t first = moments->values.nr;

	if (first > UINT32_MAX)
		return kstrobe_no_memory();
	if (kstrobe_array_append(&moments->values, values, moment->nr_values) ||
	    kstrobe_array_push(moments, *moment))
		return -ENOMEM;
	moments->at[moments->nr - 1].first_value = first;
	return 0;
}

static int by_time(const void *a, const void *b)
{
	const struct kstrobe_moment *left = a, *right = b;

	return COMPARE(left->time, right->time) ?: COMPARE(left->cpu, right->cpu) ?:
	       COMPARE(left->bucket.event, right->bucket.event);
}

void kstrobe_moments_sort(struct kstrobe_moments *moments)
{
	kstrobe_array_sort(moments, by_time);
}
