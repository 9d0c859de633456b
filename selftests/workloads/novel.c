// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes page faults, each under a new stack of 64 random turns. Meanwhile a second thread sleeps.
 * usage: novel FAULTS
 */
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#define DEPTH 64

static void r(unsigned long turns, int depth);

static KEEP void leaf(void)
{
	volatile char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*page = 1;
	munmap((void *)page, 1);
	STAY();
}

#define TURN(name)						\
	static KEEP void name(unsigned long turns, int depth)	\
	{							\
		if (!--depth)					\
			leaf();					\
		else if (turns & 1)				\
			l(turns >> 1, depth);			\
		else						\
			r(turns >> 1, depth);			\
		STAY();						\
	}

TURN(l)
TURN(r)

static KEEP void *sleeper(void *unused)
{
	pause();
	STAY();
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	pthread_create(&thread, NULL, sleeper, NULL);
	for (long faults = atol(argv[1]); faults; faults--)
		l((unsigned long)random() << 33 ^ random() << 16 ^ random(), DEPTH);
	return 0;
}
