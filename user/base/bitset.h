/* SPDX-License-Identifier: GPL-2.0-only */
/* A set of small numbers, which finds its next member in a few steps however far off that is. */
#ifndef KSTROBE_BASE_BITSET_H
#define KSTROBE_BASE_BITSET_H

#include <stdint.h>

/* Six levels of 64-bit words cover every 32-bit number. */
#define KSTROBE_BITSET_LEVELS 6

/* Level 0 has a bit for each number. Each level above has a bit for each word that is not zero. */
struct kstrobe_bitset {
	uint64_t *levels[KSTROBE_BITSET_LEVELS];
	uint32_t limit;
};

/* Makes an empty set that can hold the numbers below @limit. Returns 0 or -ENOMEM. */
int kstrobe_bitset_init(struct kstrobe_bitset *set, uint32_t limit);
void kstrobe_bitset_deinit(struct kstrobe_bitset *set);

void kstrobe_bitset_add(struct kstrobe_bitset *set, uint32_t number);
/* Returns the least member that is at least @from, or the set's limit if there is none. */
uint32_t kstrobe_bitset_next(const struct kstrobe_bitset *set, uint32_t from);

#endif
