/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Measures how busy the target is. It goes by the samples' own times, so a burst that kept the
 * recorder from running is still seen whole.
 */
#ifndef KSTROBE_SINK_METER_H
#define KSTROBE_SINK_METER_H

#include "base/util.h"

#define KSTROBE_METER_SLOTS 256

/* A zeroed one is empty. */
struct kstrobe_meter {
	struct {
		uint64_t number, time;
	} slots[KSTROBE_METER_SLOTS];
	uint64_t first_unread;		/* the oldest slot that has grown since the last reading */
	uint64_t newest;
};

void kstrobe_meter_add(struct kstrobe_meter *meter, uint64_t time, uint64_t cpu_time);
/* Returns the percentage of one CPU in the busiest second that has had a sample since the last call. */
uint64_t kstrobe_meter_read(struct kstrobe_meter *meter);

#endif
