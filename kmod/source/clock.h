/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a clock from a counter, and checks the rate of either. */
#ifndef KSTROBE_SOURCE_CLOCK_H
#define KSTROBE_SOURCE_CLOCK_H

#include <linux/time64.h>
#include <uapi/linux/perf_event.h>

#include "uapi/kstrobe.h"

/* The task clock is the CPU's clock while the task runs, and only that works per CPU. */
static inline bool kstrobe_is_clock(const struct kstrobe_ioc_source *request)
{
	return request->type == PERF_TYPE_SOFTWARE &&
	       (request->config == PERF_COUNT_SW_CPU_CLOCK || request->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Checks the flags and the rate of a clock or a counter. */
static inline int kstrobe_check_rate(const struct kstrobe_ioc_source *request, u32 max_rate)
{
	const u32 nothing = KSTROBE_SOURCE_EXCLUDE_USER | KSTROBE_SOURCE_EXCLUDE_KERNEL;

	if ((request->flags & nothing) == nothing)
		return -EINVAL;
	if (request->flags & KSTROBE_SOURCE_FREQUENCY)
		return request->period > max_rate ? -ERANGE : 0;
	return kstrobe_is_clock(request) && request->period < NSEC_PER_SEC / max_rate ? -ERANGE : 0;
}

#endif
