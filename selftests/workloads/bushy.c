// SPDX-License-Identifier: GPL-2.0-only
/* No two of its stacks are likely to be the same: each is 48 random turns deep. */
#include "work.h"

#define DEPTH 48

static void right(unsigned long turns, int depth);

static LEAF(hot)

#define TURN(name)						\
	static KEEP void name(unsigned long turns, int depth)	\
	{							\
		if (!--depth)					\
			hot();					\
		else if (turns & 1)				\
			left(turns >> 1, depth);		\
		else						\
			right(turns >> 1, depth);		\
		STAY();						\
	}

TURN(left)
TURN(right)

int main(void)
{
	REPEAT()
		left((unsigned long)random() << 31 | random(), DEPTH);
	return 0;
}
