/* SPDX-License-Identifier: GPL-2.0-only */
/* One of a profile's events, and the durations and values that it has seen. */
#ifndef KSTROBE_PROFILE_EVENT_H
#define KSTROBE_PROFILE_EVENT_H

#include "base/pairs.h"

/* What a sample of it stands for. Off-CPU time is two events with one name. */
enum kstrobe_measure {
	KSTROBE_MEASURE_COUNTER,	/* a period of a counter */
	KSTROBE_MEASURE_CLOCK,		/* a period of CPU time */
	KSTROBE_MEASURE_HITS,
	KSTROBE_MEASURE_CALLS,		/* with a duration and a value */
	KSTROBE_MEASURE_SLEEPS,
	KSTROBE_MEASURE_WAITS,		/* for a CPU */
	KSTROBE_MEASURE_FOLDED,		/* unknown; no capture has such an event */
};

/* A call's sample has no room for a period, so the name of its event ends with that. */
#define KSTROBE_PERIOD_TERM "/period="

/* Bin N holds durations of N bits: from 2^(N-1) up to 2^N nanoseconds. */
#define KSTROBE_NR_BINS		65
#define KSTROBE_MAX_VALUES	256

struct kstrobe_latencies {
	uint64_t count, sum, least, most;
	uint64_t bin[KSTROBE_NR_BINS];
	struct kstrobe_tally values;	/* the first distinct ones that calls returned */
};

struct kstrobe_event {
	uint32_t name;
	enum kstrobe_measure measure;
	uint64_t period;	/* of a clock's or a probe's first sample; zero if unknown */
	bool has_mixed_periods;
	struct kstrobe_latencies *latencies;	/* NULL until it has any */
	uint64_t unfinished;	/* calls that never returned; only a recorder's last profile has them */
};

void kstrobe_event_deinit(struct kstrobe_event *event);

/* These return 0 or -ENOMEM. */
int kstrobe_event_add_duration(struct kstrobe_event *event, uint64_t nanoseconds);
int kstrobe_event_add_value(struct kstrobe_event *event, uint64_t value);

static inline bool kstrobe_event_is_off_cpu(const struct kstrobe_event *event)
{
	return event->measure == KSTROBE_MEASURE_SLEEPS || event->measure == KSTROBE_MEASURE_WAITS;
}

#endif
