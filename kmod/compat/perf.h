/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every use of perf's private state. perf offers a module no call for any of these.
 *
 * The fields are the same in every supported kernel, and are only read.
 */
#ifndef KSTROBE_COMPAT_PERF_H
#define KSTROBE_COMPAT_PERF_H

#include <linux/perf_event.h>

/* This is perf's MAX_INTERRUPTS, which no header has. */
#define KSTROBE_PERF_THROTTLED U64_MAX

static inline bool kstrobe_perf_is_throttled(const struct perf_event *event)
{
	return event->hw.interrupts == KSTROBE_PERF_THROTTLED;
}

static inline u64 kstrobe_perf_period(const struct perf_event *event)
{
	return event->hw.sample_period;
}

/* Since 6.1, perf leaves the field unset if the address is zero. */
static inline u64 kstrobe_perf_address(const struct perf_sample_data *data)
{
#ifdef KSTROBE_HAS_SAMPLE_FLAGS
	if (!(data->sample_flags & PERF_SAMPLE_ADDR))
		return 0;
#endif
	return data->addr;
}

/*
 * Taking a CPU offline ends its events for good, and their owners are not told. A hotplug callback
 * could not replace them, since creating a software event takes the hotplug lock. So a worker asks
 * this.
 */
static inline bool kstrobe_perf_has_ended(const struct perf_event *event)
{
	return READ_ONCE(event->state) <= PERF_EVENT_STATE_OFF ||
	       !(READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT);
}

#endif
