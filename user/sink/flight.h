/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides when a flight recorder saves its window. */
#ifndef KSTROBE_SINK_FLIGHT_H
#define KSTROBE_SINK_FLIGHT_H

#include "kstrobe/kstrobe.h"
#include "sink/meter.h"

struct kstrobe_flight {
	uint64_t length;	/* of the window */
	uint64_t percent;
	struct kstrobe_meter meter;
	uint32_t clock;		/* the event whose samples the meter gets */
	uint32_t first_probe;	/* This event and those after it are triggers. */
	bool was_hit;

	const char *reason;	/* for a save that is yet to come */
	uint64_t triggered, earliest;
	uint64_t last_busy;
};

/* Adds the triggers' events to the recorder, and watches its samples until the deinit. */
int kstrobe_flight_init(struct kstrobe_flight *flight, struct kstrobe_recorder *recorder,
			const struct kstrobe_sink_opts *opts);
void kstrobe_flight_deinit(struct kstrobe_recorder *recorder);

/* Returns why the window is to be saved now, or NULL. */
const char *kstrobe_flight_check(struct kstrobe_flight *flight, uint64_t now);

#endif
