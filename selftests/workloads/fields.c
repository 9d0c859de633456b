// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes calls with known arguments.
 *
 *	fields orders		passes 30 orders to place(), and then a null pointer
 *	fields text TEXT	passes one order with that name
 *	fields writes		writes 1 to 300 bytes, to descriptors 210, 211 and 212 in turn
 *	fields usdt		fires shop:sold 20 times, but only while its semaphore is raised
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define STEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))

struct order {
	long amount;
	const char *name;
};

static unsigned short sold_semaphore __attribute__((section(".probes"), used));

static STEP long place(const struct order *order, int discount)
{
	return order ? order->amount + discount : -1;
}

/* This is the note of version 3 by which SystemTap describes a probe. */
static STEP void sell(int number, const char *name)
{
	asm volatile("1: nop\n"
		     ".pushsection .note.stapsdt, \"\", \"note\"\n"
		     ".balign 4\n"
		     ".4byte 8, 3f - 2f, 3\n"
		     ".asciz \"stapsdt\"\n"
		     "2: .8byte 1b, 0, sold_semaphore\n"
		     ".asciz \"shop\", \"sold\", \"-4@%0 8@%1\"\n"
		     "3: .balign 4\n"
		     ".popsection" : : "r"(number), "r"(name));
}

static STEP int write_some(void)
{
	static const char bytes[300];
	int i, null = open("/dev/null", O_WRONLY);

	for (i = 1; i <= sizeof(bytes); i++) {
		if (write(dup2(null, 210 + i % 3), bytes, i) != i)
			return 1;
	}
	return 0;
}

int main(int argc, char **argv)
{
	static char names[][8] = { "apple", "apricot", "banana" };
	int i;

	/* A value in a page that has not been touched yet cannot be read. */
	if (argc < 2 || !strlen(names[argc % 3]))
		return 2;
	if (!strcmp(argv[1], "writes"))
		return write_some();
	if (!strcmp(argv[1], "text"))
		return place(&(struct order) { 0, argv[2] }, 0);
	if (!strcmp(argv[1], "usdt")) {
		for (i = 0; i < 20 && __atomic_load_n(&sold_semaphore, __ATOMIC_RELAXED); i++)
			sell(-(i % 2), names[i % 2]);
		return 0;
	}
	for (i = 0; i < 30; i++)
		place(&(struct order) { 100 + i, names[i % 3] }, -(i % 2));
	place(NULL, 0);
	return 0;
}
