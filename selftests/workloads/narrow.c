// SPDX-License-Identifier: GPL-2.0-only
/* A 32-bit program, with no C library. It runs until it is killed. */

__attribute__((noinline)) void narrow_hot(void)
{
	for (;;)
		__asm__ volatile("");
}

void _start(void)
{
	narrow_hot();
}
