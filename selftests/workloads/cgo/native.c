// SPDX-License-Identifier: GPL-2.0-only
/* The C side of main.go. */
void callback(void);

__attribute__((noipa)) void c_hot(void)
{
	for (int round = 0; round < 100000; round++)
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
