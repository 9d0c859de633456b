/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Measures how busy the target is. It goes by the samples' own times, so a burst that kept the
 * recorder from running is still seen whole.
 */
#ifndef KSTROBE_RECORD_METER_H
#define KSTROBE_RECORD_METER_H

#include "profile/sample.h"

#define KSTROBE_METER_SLOTS 256

/* A zeroed one is empty. */
struct kstrobe_meter {
	struct {
		uint64_t number, time;
	} slots[KSTROBE_METER_SLOTS];
	uint64_t first_unread;		/* the oldest slot that has grown since the last reading */
	uint64_t newest;

	uint32_t clock;			/* the event whose time counts, plus one */
	uint32_t first_alarm;		/* hits count from this event on, unless it is zero */
	uint64_t alarms;
};

void kstrobe_meter_add(struct kstrobe_meter *meter, const struct kstrobe_profile_sample *sample);
/* In percent of one CPU: the busiest second that has had a sample since the last call. */
uint64_t kstrobe_meter_read(struct kstrobe_meter *meter);

#endif
