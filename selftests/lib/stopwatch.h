/* SPDX-License-Identifier: GPL-2.0-only */
/* The least CPU time of several tries, for benchmarks. A zeroed one has seen none. */
#ifndef KSTROBE_TEST_STOPWATCH_H
#define KSTROBE_TEST_STOPWATCH_H

#include "base/util.h"

struct stopwatch {
	uint64_t started, spent, least;
};

static inline uint64_t cpu_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline void stopwatch_start(struct stopwatch *watch)
{
	watch->started = cpu_time();
}

static inline void stopwatch_pause(struct stopwatch *watch)
{
	watch->spent += cpu_time() - watch->started;
}

static inline void stopwatch_end_try(struct stopwatch *watch)
{
	watch->least = MIN(watch->least ?: watch->spent, watch->spent);
	watch->spent = 0;
}

#endif
