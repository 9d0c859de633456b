// SPDX-License-Identifier: GPL-2.0-only
/* A set of small numbers, which finds its next member in a few steps however far off that is. */
#include <stdlib.h>

#include "base/bitset.h"
#include "base/log.h"

#define WORD_BITS 64

/* Each level has a spare word, into which a search may step. */
int kstrobe_bitset_init(struct kstrobe_bitset *set, uint32_t limit)
{
	size_t nr_words = limit;
	int level;

	*set = (struct kstrobe_bitset) { .limit = limit };
	for (level = 0; level < KSTROBE_BITSET_LEVELS; level++) {
		nr_words = nr_words / WORD_BITS + 1;
		set->levels[level] = calloc(nr_words + 1, sizeof(uint64_t));
		if (!set->levels[level])
			return kstrobe_no_memory();
	}
	return 0;
}

void kstrobe_bitset_deinit(struct kstrobe_bitset *set)
{
	int level;

	for (level = 0; level < KSTROBE_BITSET_LEVELS; level++)
		free(set->levels[level]);
}

void kstrobe_bitset_add(struct kstrobe_bitset *set, uint32_t number)
{
	int level;

	for (level = 0; level < KSTROBE_BITSET_LEVELS; level++, number /= WORD_BITS)
		set->levels[level][number / WORD_BITS] |= 1ULL << number % WORD_BITS;
}

uint32_t kstrobe_bitset_next(const struct kstrobe_bitset *set, uint32_t from)
{
	uint64_t bit = from, rest;
	int level = 0;

	if (from >= set->limit)
		return set->limit;
	while (!(rest = set->levels[level][bit / WORD_BITS] >> bit % WORD_BITS)) {
		if (++level == KSTROBE_BITSET_LEVELS)
			return set->limit;
		bit = bit / WORD_BITS + 1;
	}
	bit += __builtin_ctzll(rest);
	while (level--)
		bit = bit * WORD_BITS + __builtin_ctzll(set->levels[level][bit]);
	return bit;
}
