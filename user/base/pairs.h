/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers distinct pairs of words 0, 1, 2 and so on, in the order first seen. What
 * belongs to a pair goes in an array beside it. A zeroed set is empty.
 */
#ifndef KSTROBE_BASE_PAIRS_H
#define KSTROBE_BASE_PAIRS_H

#include "base/array.h"
#include "base/log.h"

#define KSTROBE_MAX_PAIRS (1U << 30)

struct kstrobe_pair {
	uint64_t a, b;
};

struct kstrobe_pairs {
	struct kstrobe_pair *at;
	size_t nr, room;
	uint32_t *slots;	/* the hash table: a pair's number plus one, or 0 for a free slot */
	size_t mask, nr_slotted;
};

void kstrobe_pairs_deinit(struct kstrobe_pairs *pairs);

static inline uint64_t kstrobe_hash(uint64_t a, uint64_t b)
{
	uint64_t hash = (a * 0x9e3779b97f4a7c15ULL + b) * 0xd6e8feb86659fd93ULL;

	return hash ^ hash >> 32;
}

/* Returns the pair's number, or -1. */
static inline int kstrobe_pairs_find(const struct kstrobe_pairs *pairs, uint64_t a, uint64_t b)
{
	size_t slot = kstrobe_hash(a, b) & pairs->mask;

	for (; pairs->slots && pairs->slots[slot]; slot = (slot + 1) & pairs->mask) {
		const struct kstrobe_pair *pair = &pairs->at[pairs->slots[slot] - 1];

		if (pair->a == a && pair->b == b)
			return (int)pairs->slots[slot] - 1;
	}
	return -1;
}

/* Adds a pair that is not in the set yet. Returns its number, or -ENOMEM. */
int kstrobe_pairs_add(struct kstrobe_pairs *pairs, uint64_t a, uint64_t b);

/* Adds a pair without hashing it, so kstrobe_pairs_find() misses it. Returns as above. */
static inline int kstrobe_pairs_append(struct kstrobe_pairs *pairs, uint64_t a, uint64_t b)
{
	const struct kstrobe_pair pair = { .a = a, .b = b };

	if (pairs->nr >= KSTROBE_MAX_PAIRS)
		return kstrobe_no_memory();
	if (kstrobe_array_push(pairs, pair))
		return -ENOMEM;
	return (int)pairs->nr - 1;
}

/* Returns the pair's number, or -ENOMEM. */
static inline int kstrobe_pairs_intern(struct kstrobe_pairs *pairs, uint64_t a, uint64_t b)
{
	int number = kstrobe_pairs_find(pairs, a, b);

	return number >= 0 ? number : kstrobe_pairs_add(pairs, a, b);
}

/*
 * The next two functions keep a tree in a set of pairs. The low half of @parent is the number of
 * the parent's pair, or all ones for the root. A branch mostly grows by several nodes at once, so a
 * node that directly follows its parent is found by its position, and is not hashed.
 */
static inline int kstrobe_pairs_find_child(const struct kstrobe_pairs *pairs, uint64_t parent,
					   uint64_t label)
{
	uint32_t next = (uint32_t)parent + 1;

	if (next >= pairs->nr)
		return -1;
	if (pairs->at[next].a == parent && pairs->at[next].b == label)
		return (int)next;
	return kstrobe_pairs_find(pairs, parent, label);
}

static inline int kstrobe_pairs_add_child(struct kstrobe_pairs *pairs, uint64_t parent,
					  uint64_t label)
{
	if ((uint32_t)parent + 1 == pairs->nr)
		return kstrobe_pairs_append(pairs, parent, label);
	return kstrobe_pairs_add(pairs, parent, label);
}

/* A tally keeps a count for each pair. A zeroed tally is empty. */
struct kstrobe_tally {
	struct kstrobe_pairs keys;
	DECLARE_ARRAY(uint64_t, counts);
};

void kstrobe_tally_deinit(struct kstrobe_tally *tally);
/* Adds @count to the pair's count. Returns the pair's number, or -ENOMEM. */
int kstrobe_tally_add(struct kstrobe_tally *tally, uint64_t a, uint64_t b, uint64_t count);

/*
 * Stores @value in place of the pair's count, so that the tally serves as a cache. A negative
 * @value is an error, and is not stored. Returns @value, or -ENOMEM.
 */
int kstrobe_tally_remember(struct kstrobe_tally *tally, uint64_t a, uint64_t b, int value);

/* Returns the value that was stored for the pair, or -1 if there is none. */
static inline int kstrobe_tally_recall(const struct kstrobe_tally *tally, uint64_t a, uint64_t b)
{
	int index = kstrobe_pairs_find(&tally->keys, a, b);

	return index < 0 ? index : (int)tally->counts.at[index];
}

#endif
