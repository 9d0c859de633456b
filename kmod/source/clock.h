/* SPDX-License-Identifier: GPL-2.0-only */
/* What perf's clock and the module's own timer have in common. */
#ifndef KSTROBE_SOURCE_CLOCK_H
#define KSTROBE_SOURCE_CLOCK_H

#include <linux/math64.h>
#include <uapi/linux/perf_event.h>

#include "uapi/kstrobe.h"

/* A clock whose budget is used up ticks more slowly than this, in hertz. */
#define KSTROBE_RESTING_RATE 1000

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

/* Returns the nanoseconds between two ticks. */
static inline u64 kstrobe_clock_period(const struct kstrobe_ioc_source *request)
{
	return request->flags & KSTROBE_SOURCE_FREQUENCY ? div64_u64(NSEC_PER_SEC, request->period) : request->period;
}

/* Returns the ticks that a resting clock leaves out between two. */
static inline u8 kstrobe_clock_skips(u64 period)
{
	return min_t(u64, div64_u64(NSEC_PER_SEC / KSTROBE_RESTING_RATE, period), U8_MAX);
}

#endif
