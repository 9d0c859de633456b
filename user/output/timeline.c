// SPDX-License-Identifier: GPL-2.0-only
/* Cuts a profile's time into slots of one width. */
#include "output/timeline.h"
#include "profile/fields.h"

uint64_t kstrobe_timeline_width(const struct kstrobe_profile *profile, uint64_t slots)
{
	static const unsigned int milliseconds[] = {
		1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000, 30000, 60000, 120000,
		300000, 600000, 1800000, 3600000,
	};
	uint64_t least = (profile->end - profile->start) / slots + 1, width;
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(milliseconds) && milliseconds[i] * NSEC_PER_MSEC < least)
		i++;
	width = milliseconds[i] * NSEC_PER_MSEC;
	return roundup(least, width);
}

struct kstrobe_timeline kstrobe_timeline(const struct kstrobe_profile *profile, uint64_t width)
{
	return (struct kstrobe_timeline) {
		.start = profile->start,
		.width = width,
		.nr_slots = (profile->end - profile->start) / width + 1,
	};
}

struct kstrobe_timeline kstrobe_timeline_aligned(const struct kstrobe_profile *profile,
						 uint64_t width, uint64_t zero)
{
	int64_t excess = (int64_t)(profile->start - zero) % (int64_t)width;
	uint64_t start = profile->start - (excess < 0 ? excess + width : (uint64_t)excess);

	return (struct kstrobe_timeline) {
		.start = start, .width = width, .nr_slots = (profile->end - start) / width + 1,
	};
}

bool kstrobe_timeline_next(const struct kstrobe_timeline *timeline, const struct kstrobe_view *view,
			   const struct kstrobe_logged_sample *logged, struct kstrobe_share *share)
{
	const struct kstrobe_profile_sample *sample = &logged->sample;
	const struct kstrobe_event *event = &view->profile->events.at[sample->bucket.event];
	uint64_t whole = kstrobe_view_exact_weight(view, sample->bucket.event,
						   kstrobe_sample_weight(event, sample, logged->values));
	/* Several equal intervals pass through a slot side by side. */
	uint64_t elapsed = share->done / sample->count;
	uint64_t at = MAX((int64_t)(sample->time + elapsed - timeline->start), 0);

	if (share->done >= whole)
		return false;
	share->slot = MIN(at / timeline->width, timeline->nr_slots - 1);
	share->weight = whole - share->done;
	if (kstrobe_event_is(event, KSTROBE_EVENT_INTERVAL) &&
	    share->slot < timeline->nr_slots - 1) {
		uint64_t rest_of_slot = timeline->width - at % timeline->width;

		if (rest_of_slot <= share->weight / sample->count)
			share->weight = rest_of_slot * sample->count;
	}
	share->done += share->weight;
	return true;
}
