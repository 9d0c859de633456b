// SPDX-License-Identifier: GPL-2.0-only
/*
 * main > a > b > hot, built in many ways. -DHOT gives the leaf another name. With
 * arguments, it goes on to run them.
 */
#include <unistd.h>

#include "work.h"

#ifndef HOT
#define HOT hot
#endif

/* An exported function, for the static ones behind it to be mistaken for. */
LEAF(exported)
static LEAF(HOT)
static CALLER(b, HOT)
CALLER(a, b)

int main(int argc, char **argv)
{
	REPEAT()
		a();
	return argc > 1 && execv(argv[1], argv + 1);
}
