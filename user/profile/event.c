// SPDX-License-Identifier: GPL-2.0-only
/* One of a profile's events, and the durations and values that it has seen. */
#include "base/log.h"
#include "profile/event.h"

void kstrobe_event_deinit(struct kstrobe_event *event)
{
	if (event->latencies)
		kstrobe_tally_deinit(&event->latencies->values);
	free(event->latencies);
}

static struct kstrobe_latencies *latencies_of(struct kstrobe_event *event)
{
	event->latencies = event->latencies ?: calloc(1, sizeof(*event->latencies));
	return event->latencies;
}

int kstrobe_event_add_duration(struct kstrobe_event *event, uint64_t nanoseconds)
{
	struct kstrobe_latencies *latencies = latencies_of(event);

	if (!latencies)
		return kstrobe_no_memory();
	latencies->least = latencies->count++ ? MIN(latencies->least, nanoseconds) : nanoseconds;
	latencies->most = MAX(latencies->most, nanoseconds);
	latencies->sum += nanoseconds;
	latencies->bin[nanoseconds ? 64 - __builtin_clzll(nanoseconds) : 0]++;
	return 0;
}

int kstrobe_event_add_value(struct kstrobe_event *event, uint64_t value)
{
	struct kstrobe_latencies *latencies = latencies_of(event);

	if (!latencies)
		return kstrobe_no_memory();
	if (latencies->values.keys.nr == KSTROBE_MAX_VALUES &&
	    kstrobe_pairs_find(&latencies->values.keys, value, 0) < 0)
		return 0;
	return kstrobe_tally_add(&latencies->values, value, 0, 1) < 0 ? -ENOMEM : 0;
}
