// SPDX-License-Identifier: GPL-2.0-only
/* The C side of main.go. */
#include <signal.h>

int c_rounds = 100000;

void callback(void);

void c_stop(void)
{
	raise(SIGSTOP);
}

__attribute__((noipa)) void c_hot(void)
{
	for (int round = 0; round < c_rounds; round++)
		__asm__ volatile("");
}

void c_outer(void)
{
	for (int round = 0; round < 4; round++) {
		callback();
		c_hot();
	}
	__asm__ volatile("");
}
