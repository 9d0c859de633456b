// SPDX-License-Identifier: GPL-2.0-only
/* Each of its samples has a new stack, of 64 random turns. Meanwhile a second thread sleeps. */
#include <pthread.h>
#include <unistd.h>

#include "work.h"

#define DEPTH 64

static void r(unsigned long turns, int depth);

static KEEP void leaf(void)
{
	spin(10000);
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

int main(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, sleeper, NULL);
	REPEAT() {
		for (int i = 0; i < 100; i++)
			l((unsigned long)random() << 33 ^ random() << 16 ^ random(), DEPTH);
	}
	return 0;
}
