// SPDX-License-Identifier: GPL-2.0-only
/* One sample by itself, and a list of them. */
#include "base/log.h"
#include "profile/sample.h"

void kstrobe_sample_list_deinit(struct kstrobe_sample_list *samples)
{
	free(samples->at);
	free(samples->values.at);
}

int kstrobe_sample_list_add_with_values(struct kstrobe_sample_list *samples,
				    const struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	size_t first = samples->values.nr;

	if (first > UINT32_MAX)
		return kstrobe_no_memory();
	if (kstrobe_array_append(&samples->values, values, sample->nr_values) ||
	    kstrobe_array_push(samples, *sample))
		return -ENOMEM;
	samples->at[samples->nr - 1].first_value = first;
	return 0;
}

static int by_time(const void *a, const void *b)
{
	const struct kstrobe_profile_sample *left = a, *right = b;

	return COMPARE(left->time, right->time) ?: COMPARE(left->cpu, right->cpu) ?:
	       COMPARE(left->bucket.event, right->bucket.event);
}

void kstrobe_sample_list_sort(struct kstrobe_sample_list *samples)
{
	kstrobe_array_sort(samples, by_time);
}
