// SPDX-License-Identifier: GPL-2.0-only
/* Code for the tests of DWARF, which name each of its addresses and never run it. */
#include <vector>

#include "work.h"

volatile long sink;

#define TEN(statement) statement statement statement statement statement \
	statement statement statement statement statement

/* Nothing calls it. It is long enough to cover the live code from address zero. */
extern "C" KEEP void discarded(long n)
{
	TEN(TEN(TEN(sink = sink + n;))) // dead line
	TEN(TEN(TEN(sink = sink - n;)))
}

INLINE void inner(long n)
{
	for (long i = 0; i < n; i++)
		sink = sink + i;
}

INLINE void middle(std::vector<long> &all, long n)
{
	inner(n);
	all.push_back(n);
}

extern "C" KEEP void outer(long n)
{
	std::vector<long> all;

	middle(all, n); // live line
	sink = all.back();
}

extern "C" KEEP void audit(long n)
{
	inner(7 * n);
}

extern "C" KEEP void checksum(long n)
{
	inner(7 * n);
}

static KEEP void hidden_audit(long n)
{
	inner(9 * n);
}

static KEEP void hidden_checksum(long n)
{
	inner(9 * n);
}

static inline long step(long x) { sink = x; return x * 13 ^ (x >> 5); } // whole function

extern "C" KEEP long loop(long n)
{
	long sum = 1;

	for (long i = 0; i < n; i++)
		sum = step(sum + i);
	return sum;
}

int main(int argc, char **)
{
	outer(argc);
	audit(argc);
	checksum(argc);
	hidden_audit(argc);
	hidden_checksum(argc);
	sink = loop(argc);
}
