// SPDX-License-Identifier: GPL-2.0-only
/* Takes the values that a source's program has fetched into a profile. */
#include "resolve/values.h"

#define ELLIPSIS "..."

_Static_assert(KSTROBE_MAX_FETCHES <= KSTROBE_MAX_SAMPLE_VALUES, "a sample cannot hold a program's values");

static int take_string(struct kstrobe_profile *profile, const char *text, bool is_truncated)
{
	char marked[KSTROBE_MAX_STRING + sizeof(ELLIPSIS)];

	if (is_truncated)
		snprintf(marked, sizeof(marked), "%s" ELLIPSIS, text);
	return kstrobe_profile_string(profile, is_truncated ? marked : text);
}

int kstrobe_values_take(struct kstrobe_profile *profile, const struct kstrobe_values *from,
			struct kstrobe_profile_sample *sample, uint64_t *values)
{
	const struct kstrobe_event *event = &profile->events.at[sample->bucket.event];
	const uint64_t *numbers = (const uint64_t *)(from + 1);
	unsigned int i, nr = from->nr;

	if (kstrobe_event_is(event, KSTROBE_EVENT_RETURNS)) {
		nr--;
		sample->amount = from->unreadable >> nr & 1 ? KSTROBE_NO_AMOUNT : numbers[nr];
	}
	sample->nr_values = MIN(nr, event->type.nr_fields);
	sample->unreadable = from->unreadable & ((1ULL << sample->nr_values) - 1);
	for (i = 0; i < sample->nr_values; i++) {
		int string;

		values[i] = numbers[i];
		if (event->type.fields[i].type != KSTROBE_VALUE_STRING || sample->unreadable >> i & 1)
			continue;
		string = take_string(profile, (const char *)from + numbers[i], from->truncated >> i & 1);
		if (string < 0)
			return string;
		values[i] = string;
	}
	return 0;
}
