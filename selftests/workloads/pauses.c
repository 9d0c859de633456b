// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watches the clock for a fifth of a second, at the bottom of a stack in which no return address
 * repeats for 1,024 frames. Prints the longest that it was kept from running, in nanoseconds.
 * usage: pauses DEPTH
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static volatile long sink;

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000L + time.tv_nsec;
}

/* The recorder must not get the CPU meanwhile. */
static void watch(void)
{
	long start, last, longest = 0;

	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 50 }))
		err(1, "SCHED_FIFO");
	for (start = now(), last = start; last < start + 200000000;) {
		long pause = now() - last;

		longest = pause > longest ? pause : longest;
		last += pause;
	}
	printf("ns %ld\n", longest);
}

/* One call in each of 1,024 places, of which the depth chooses one. */
#define SITE(n)		(site == (n) ? sink += descend(depth - 1) + (n) : 0)
#define SITES_4(n)	(SITE(n), SITE((n) + 1), SITE((n) + 2), SITE((n) + 3))
#define SITES_16(n)	(SITES_4(n), SITES_4((n) + 4), SITES_4((n) + 8), SITES_4((n) + 12))
#define SITES_64(n)	(SITES_16(n), SITES_16((n) + 16), SITES_16((n) + 32), SITES_16((n) + 48))
#define SITES_256(n)	(SITES_64(n), SITES_64((n) + 64), SITES_64((n) + 128), SITES_64((n) + 192))

static __attribute__((noinline)) int descend(int depth)
{
	int site = depth ? depth % 1024 : -1;

	if (!depth)
		watch();
	SITES_256(0);
	SITES_256(256);
	SITES_256(512);
	SITES_256(768);
	return depth;
}

int main(int argc, char **argv)
{
	descend(argc > 1 ? atoi(argv[1]) : 0);
	return 0;
}
