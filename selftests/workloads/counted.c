// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two functions that take equal times, in one of which an event happens forty times as often.
 * The thread takes each function's name, so that a profiler with no stacks can tell them apart.
 */
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "work.h"

#define RATIO	40
#define ROUNDS	1000

static long now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void fault(void)
{
	static char *page;

	page = mmap(page, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | (page ? MAP_FIXED : 0), -1, 0);
	*(volatile char *)page = 1;
}

static void nap(void)
{
	usleep(20);
}

KEEP void often(void (*event)(void))
{
	prctl(PR_SET_NAME, "often");
	for (int i = 0; i < ROUNDS * RATIO; i++) {
		event();
		spin(4000);
	}
}

KEEP void seldom(void (*event)(void), long length)
{
	long start = now();

	prctl(PR_SET_NAME, "seldom");
	for (int i = 1; i <= ROUNDS; i++) {
		event();
		while (now() < start + length / ROUNDS * i)
			spin(1000);
	}
}

INLINE void both(void (*event)(void))
{
	long start = now();

	often(event);
	seldom(event, now() - start);
	STAY();
}

KEEP void faults(void)
{
	both(fault);
}

KEEP void switches(void)
{
	both(nap);
}

MAIN(MODE(faults), MODE(switches))
