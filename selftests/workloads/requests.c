// SPDX-License-Identifier: GPL-2.0-only
/*
 * Serves requests of random kinds and lengths, so that its samples come in bursts and are shared among
 * 257 functions.
 *
 *	requests SEED PERCENT
 *
 * That share of the requests goes to "lookup", and the rest to the handlers, some of which are far
 * more common than others. A request takes from 1 to 5 times REQUEST_STEP instructions.
 */
#include "work.h"

#define NR_REQUESTS	1600
#define REQUEST_STEP	40000
/* A round of spin() is two instructions. */
#define ROUNDS(steps)	((steps) * REQUEST_STEP / 2)

#define FOUR(apply, name)	apply(name##0) apply(name##1) apply(name##2) apply(name##3)
#define SIXTEEN(apply, name)	FOUR(apply, name##0) FOUR(apply, name##1) FOUR(apply, name##2) FOUR(apply, name##3)
#define SIXTY_FOUR(apply, name)	SIXTEEN(apply, name##0) SIXTEEN(apply, name##1) SIXTEEN(apply, name##2) SIXTEEN(apply, name##3)
#define HANDLERS(apply)		SIXTY_FOUR(apply, get_) SIXTY_FOUR(apply, put_) SIXTY_FOUR(apply, scan_) SIXTY_FOUR(apply, drop_)

#define DEFINE(name)	static KEEP void name(long rounds) { spin(rounds); }
#define LIST(name)	name,

DEFINE(lookup)
HANDLERS(DEFINE)

int main(int argc, char **argv)
{
	static void (*const handlers[])(long) = { HANDLERS(LIST) };
	const int nr_handlers = sizeof(handlers) / sizeof(*handlers);

	if (argc != 3)
		return 2;
	srandom(atoi(argv[1]));
	for (int i = 0, percent = atoi(argv[2]); i < NR_REQUESTS; i++) {
		long rounds = ROUNDS(1) + random() % ROUNDS(4);
		long choices = nr_handlers >> random() % 6;

		if (random() % 100 < percent)
			lookup(rounds);
		else
			handlers[random() % choices](rounds);
	}
	return 0;
}
