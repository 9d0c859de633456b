/* SPDX-License-Identifier: GPL-2.0-only */
/* What the workloads share: functions that keep their frames, and loops that run by CPU time. */
#ifndef KSTROBE_WORK_H
#define KSTROBE_WORK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef __clang__
#define KEEP __attribute__((noinline))
#else
#define KEEP __attribute__((noipa))
#endif
#define INLINE static inline __attribute__((always_inline))

/* After a call, this keeps it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

INLINE void spin(long rounds)
{
	while (rounds--)
		STAY();
}

/* A leaf with no frame, and a function that only calls another. */
#define LEAF(name)		KEEP void name(void) { spin(100000); }
#define CALLER(name, callee)	KEEP void name(void) { callee(); STAY(); }

INLINE long cpu_milliseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Repeats a statement for $WORK_MS of the thread's CPU time, and at least once. */
#define REPEAT() REPEAT_FOR(atol(getenv("WORK_MS") ?: "300"))
#define REPEAT_FOR(milliseconds) \
	for (long end = cpu_milliseconds() + (milliseconds), goes_on = 1; goes_on; \
	     goes_on = cpu_milliseconds() < end)

struct mode {
	const char *name;
	void (*run)(void);
};

#define MODE(name) { #name, name }

/* The first argument chooses a function, which main calls. */
#define MAIN(...)							\
	static char **arguments;					\
	int main(int argc, char **argv)					\
	{								\
		static const struct mode modes[] = { __VA_ARGS__, { 0 } }; \
		const struct mode *mode = modes;			\
									\
		while (mode->name && (argc < 2 || strcmp(mode->name, argv[1]))) \
			mode++;						\
		arguments = argv + 2;					\
		if (mode->name)						\
			mode->run();					\
		return !mode->name;					\
	}

#endif
