// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program with a rare slow call, which the how-to page on slow calls profiles.
 *
 * It looks up 500 keys. One in a hundred is not in its cache, and then it waits 200 ms for a
 * server. Between the lookups it waits for far longer than that in all.
 */
#include <unistd.h>

/* Each step stays a function of its own, as it would in a program of several files. */
#define STEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static STEP unsigned int hash_key(unsigned int key)
{
	for (int round = 0; round < 300000; round++)
		key = key * 31 + (key >> 7);
	return key;
}

static STEP void ask_origin(void)
{
	usleep(200000);
}

static STEP unsigned int look_up(unsigned int key)
{
	if (key % 100 == 42)
		ask_origin();
	return hash_key(key);
}

static STEP void await_request(void)
{
	usleep(5000);
}

int main(void)
{
	for (unsigned int key = 0; key < 500; key++) {
		await_request();
		look_up(key);
	}
	return 0;
}
