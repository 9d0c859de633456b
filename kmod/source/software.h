/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts a software event, such as a page fault or a context switch, for the targets alone.
 *
 * perf's own counter is the CPU's, so the period of a sample would take in other tasks' events.
 * perf therefore reports every event, and these functions decide which of the targets' events are
 * sampled.
 */
#ifndef KSTROBE_SOURCE_SOFTWARE_H
#define KSTROBE_SOURCE_SOFTWARE_H

#include <linux/cache.h>
#include <linux/types.h>

/* One event on one CPU. Only that event's handler uses it once the event is enabled. */
struct kstrobe_software_counter {
	u64 period;		/* the events from one sample to the next */
	u64 unsampled;		/* the events since the last sample */

	/*
	 * The rest serves to keep to a frequency. The period is worked out anew after each window.
	 */
	u64 interval;		/* the nanoseconds between samples; 0 for a fixed period */
	u64 window_start;
	u64 window_events, window_samples;
} ____cacheline_aligned;

/* With @is_frequency, @period is in samples a second. */
void kstrobe_software_counter_init(struct kstrobe_software_counter *counter, u64 period,
				   bool is_frequency);
/*
 * Counts one event. Returns the events that its sample stands for, or zero if it is not to be
 * sampled.
 */
u64 kstrobe_software_counter_add(struct kstrobe_software_counter *counter);

#endif
