/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts and checks folded stacks by extended regular expressions. Failure is fatal. */
#ifndef KSTROBE_TEST_FOLDED_H
#define KSTROBE_TEST_FOLDED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a pattern is matched against. Both start with the thread's name. */
enum part { USER_PART, WITH_KERNEL };

struct folded_line {
	char *stack;
	char *user;	/* without the kernel's frames */
	uint64_t count;
};

struct folded {
	struct folded_line *lines;	/* the heaviest first */
	size_t nr_lines;
};

struct folded folded_read(const char *path);

/* Returns the number of samples whose stacks match. */
uint64_t folded_count(const struct folded *folded, enum part part, const char *pattern);
/* Prints the heaviest stacks that match, or the heaviest of all if none does. */
void folded_show(const struct folded *folded, enum part part, const char *pattern);
/*
 * Returns whether at least 20 samples match @chosen, and @per_mille of those match @expected too.
 * It prints what is amiss.
 */
bool folded_check(const struct folded *folded, enum part part, const char *chosen,
		  const char *expected, unsigned int per_mille);

#endif
