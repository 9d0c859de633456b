// SPDX-License-Identifier: GPL-2.0-only
/* A list of samples with their values. */
#include "base/log.h"
#include "profile/sample.h"

void kstrobe_sample_list_deinit(struct kstrobe_sample_list *samples)
{
	free(samples->at);
	free(samples->values.at);
}

int kstrobe_sample_list_add_with_values(struct kstrobe_sample_list *samples,
					const struct kstrobe_profile_sample *sample,
					const uint64_t *values)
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
