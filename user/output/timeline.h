/* SPDX-License-Identifier: GPL-2.0-only */
/* Cuts a profile's time into slots of one width. */
#ifndef KSTROBE_OUTPUT_TIMELINE_H
#define KSTROBE_OUTPUT_TIMELINE_H

#include "output/view.h"

struct kstrobe_timeline {
	uint64_t start, width;
	uint64_t nr_slots;
};

/* The part of a sample that falls in one slot. A zeroed share comes before the first. */
struct kstrobe_share {
	uint64_t slot;
	uint64_t weight;	/* This is in nanoseconds if the view shows the event's time. */
	uint64_t done;		/* The weight of this share and of those before it. */
};

/* Returns a round width by which the profile has at most @slots slots. */
uint64_t kstrobe_timeline_width(const struct kstrobe_profile *profile, uint64_t slots);
struct kstrobe_timeline kstrobe_timeline(const struct kstrobe_profile *profile, uint64_t width);
/* Likewise, but each slot starts a whole number of widths from @zero. Times may wrap round. */
struct kstrobe_timeline kstrobe_timeline_aligned(const struct kstrobe_profile *profile,
						 uint64_t width, uint64_t zero);

/* Steps through a sample's shares. An interval off the CPU has one in each slot that it touches. */
bool kstrobe_timeline_next(const struct kstrobe_timeline *timeline, const struct kstrobe_view *view,
			   const struct kstrobe_logged_sample *logged,
			   struct kstrobe_share *share);

#endif
