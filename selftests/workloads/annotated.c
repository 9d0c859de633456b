// SPDX-License-Identifier: GPL-2.0-only
/* A program whose samples lie on lines that the tests of annotate know. Built with -DBARE, it needs no library. */
#define KEEP __attribute__((noipa))

volatile long sink;

static inline __attribute__((always_inline)) void blend(long n)
{
	sink ^= n; // inlined line
}

KEEP void helper(long n)
{
	while (n--)
		sink--;
}

KEEP void hot(long n)
{
	for (long i = 0; i < n; i++)
		sink += i * i * 77; // busy line
	helper(n / 2); // calling line
	blend(n); // blending line
}

KEEP void other(long n)
{
	blend(3 * n);
}

#ifdef BARE
void _start(void)
{
	for (;;)
		hot(1000000);
}
#else
int main(void)
{
	for (int i = 0; i < 30; i++)
		hot(1000000);
	return 0;
}
#endif
