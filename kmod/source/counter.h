/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out how many events each overflow of a hardware counter stands for. */
#ifndef KSTROBE_SOURCE_COUNTER_H
#define KSTROBE_SOURCE_COUNTER_H

#include <linux/cache.h>
#include <linux/perf_event.h>

/*
 * One hardware event on one CPU. Only its overflow handler writes this while the event is enabled.
 */
struct kstrobe_counter {
	u64 last_count;		/* the event's count at the last overflow */
	u64 last_overflow;	/* the time of that overflow */
	u64 last_length;	/* how long the counter ran in the period that ended then */
	u64 last_period;	/* how many events that had */
	u64 time_waiting;	/* how long the event had waited for the PMU by then, in all */
	bool was_throttled;	/* perf stopped the counter at that overflow */
	u64 overflows;
	u64 scaled;		/* the overflows whose period included a gap */
} ____cacheline_aligned;

/* Call this before the event is enabled. */
void kstrobe_counter_start(struct kstrobe_counter *counter, struct perf_event *event);

/*
 * Returns the events since the last overflow, for the handler. To keep to a frequency,
 * perf cuts periods short, and still reports their full length.
 */
static __always_inline u64 kstrobe_counter_period(struct kstrobe_counter *counter,
						  struct perf_event *event, u64 reported)
{
	u64 last = counter->last_count;

	counter->last_count = local64_read(&event->count);
	return event->attr.freq ? counter->last_count - last : reported;
}

/* Notes an overflow, and returns @period, scaled up for any gap in the counting. */
u64 kstrobe_counter_overflow(struct kstrobe_counter *counter, const struct perf_event *event,
			     u64 period);
/* Returns whether the event has counted several periods with no overflow. This may sleep. */
bool kstrobe_counter_is_silent(const struct kstrobe_counter *counter, struct perf_event *event);

#endif
