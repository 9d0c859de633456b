// SPDX-License-Identifier: GPL-2.0-only
/* Counts a software event for the targets alone, and decides which events are sampled. */
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/timekeeping.h>

#include "source/software.h"

/*
 * A window ends after this many samples, or after this many intervals if the events have slowed
 * down.
 */
#define WINDOW_SAMPLES		8
#define WINDOW_INTERVALS	64

void kstrobe_software_counter_init(struct kstrobe_software_counter *counter, u64 period,
				   bool is_frequency)
{
	*counter = (struct kstrobe_software_counter) {
		.period = is_frequency ? 1 : period,
		.interval = is_frequency ? div64_u64(NSEC_PER_SEC, period) : 0,
	};
}

/*
 * Samples are chosen by count and not by time, or the first event after each pause would stand for
 * the burst before it. For the same reason, one short burst can do no more than double the period.
 */
static void adjust_period(struct kstrobe_software_counter *counter)
{
	u64 now = ktime_get_mono_fast_ns(), wanted;
	u64 elapsed = max_t(s64, now - counter->window_start, 1);

	counter->window_events++;
	if (counter->window_samples < WINDOW_SAMPLES && elapsed < WINDOW_INTERVALS * counter->interval)
		return;

	wanted = div64_u64(counter->window_events * counter->interval + elapsed / 2, elapsed);
	counter->period = clamp_t(u64, wanted, 1, 2 * counter->period);
	counter->window_start = now;
	counter->window_events = 0;
	counter->window_samples = 0;
}

u64 kstrobe_software_counter_add(struct kstrobe_software_counter *counter)
{
	u64 events = ++counter->unsampled;

	if (counter->interval)
		adjust_period(counter);
	if (events < counter->period)
		return 0;
	counter->unsampled = 0;
	counter->window_samples++;
	return events;
}
