// SPDX-License-Identifier: GPL-2.0-only
/*
 * Accounts for the time in which a hardware counter was not counting.
 *
 * perf stops a counter in two cases. It multiplexes events when there are more of them than
 * counters, and it throttles one that overflows too often, until the next tick. The sample that
 * follows such a gap stands for the gap too, at the rate of its own period and the one before. Its
 * own would not do: perf notes the time a little before it starts a counter, so the length of one
 * period can come out as next to nothing, and its rate as a thousand times too high.
 */
#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "compat/perf.h"
#include "source/counter.h"

#define SCALE_SHIFT	10
/* A length below this is more the clocks' error than a measurement. */
#define LEAST_LENGTH	NSEC_PER_USEC
#define SILENT_PERIODS	4
#define SILENT_EVENTS	100000

void kstrobe_counter_start(struct kstrobe_counter *counter, struct perf_event *event)
{
	counter->last_count = local64_read(&event->count);
	counter->last_overflow = ktime_get_mono_fast_ns();
	counter->last_length = 0;
	counter->last_period = 0;
	counter->time_waiting = 0;
	counter->was_throttled = false;
}

u64 kstrobe_counter_overflow(struct kstrobe_counter *counter, const struct perf_event *event,
			     u64 period)
{
	u64 now = ktime_get_mono_fast_ns();
	u64 waiting = event->total_time_enabled - event->total_time_running;
	s64 elapsed = now - counter->last_overflow;
	s64 gap = max_t(s64, waiting - counter->time_waiting, 0);
	u64 events = period + counter->last_period;
	s64 length;

	if (counter->was_throttled)
		gap += clamp_t(s64, elapsed - gap - counter->last_length, 0, TICK_NSEC);
	length = elapsed - gap + counter->last_length;
	counter->last_overflow = now;
	counter->last_period = period;
	counter->last_length = max_t(s64, elapsed - gap, LEAST_LENGTH);
	counter->time_waiting = waiting;
	counter->was_throttled = kstrobe_perf_is_throttled(event);
	counter->overflows++;
	if (likely(!gap) || length < LEAST_LENGTH)
		return period;

	counter->scaled++;
	return period + (events * div64_u64(gap << SCALE_SHIFT, length) >> SCALE_SHIFT);
}

bool kstrobe_counter_is_silent(const struct kstrobe_counter *counter, struct perf_event *event)
{
	u64 enabled, running, count;

	if (READ_ONCE(counter->overflows))
		return false;
	count = perf_event_read_value(event, &enabled, &running);
	return count > SILENT_EVENTS && count / SILENT_PERIODS > kstrobe_perf_period(event);
}
