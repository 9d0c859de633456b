/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out how many events each overflow of a counter stands for. */
#ifndef KSTROBE_SOURCE_COUNTER_H
#define KSTROBE_SOURCE_COUNTER_H

#include <linux/cache.h>
#include <linux/perf_event.h>

/* perf's mark in hw.interrupts, which it does not export */
#define KSTROBE_THROTTLED U64_MAX

/* One event on one CPU. Only its overflow handler writes it while the event is enabled. */
struct kstrobe_counter {
	u64 last_count;
	u64 last_overflow;	/* a time */
	u64 last_length;	/* how long the counter ran for the period that ended then */
	u64 time_waiting;	/* for a place on the PMU, in all, as of then */
	bool was_throttled;	/* by that overflow */
	u64 overflows, scaled;
} ____cacheline_aligned;

/* Call it before the event is enabled. */
void kstrobe_counter_start(struct kstrobe_counter *counter, struct perf_event *event);

/*
 * For the overflow handler. Returns the events since the last overflow. To keep to a frequency,
 * perf cuts periods short, and still reports their full length.
 */
static __always_inline u64 kstrobe_counter_period(struct kstrobe_counter *counter,
						  struct perf_event *event, u64 reported)
{
	u64 last = counter->last_count;

	counter->last_count = local64_read(&event->count);
	return event->attr.freq ? counter->last_count - last : reported;
}

/* Likewise, for a hardware event. Returns @period, scaled up for any gap in the counting. */
u64 kstrobe_counter_overflow(struct kstrobe_counter *counter, const struct perf_event *event,
			     u64 period);
/* Whether the event has counted several periods with no overflow. It may sleep. */
bool kstrobe_counter_is_silent(const struct kstrobe_counter *counter, struct perf_event *event);

#endif
