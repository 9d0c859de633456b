// SPDX-License-Identifier: GPL-2.0-only
/* Numbers distinct pairs of words, by open addressing. */
#include "base/log.h"
#include "base/pairs.h"

#define FIRST_SLOTS 64

void kstrobe_pairs_deinit(struct kstrobe_pairs *pairs)
{
	free(pairs->at);
	free(pairs->slots);
}

static inline void insert(uint32_t *slots, size_t mask, const struct kstrobe_pair *pair,
			  uint32_t number_plus_one)
{
	size_t slot = kstrobe_hash(pair->a, pair->b) & mask;

	while (slots[slot])
		slot = (slot + 1) & mask;
	slots[slot] = number_plus_one;
}

static int double_slots(struct kstrobe_pairs *pairs)
{
	size_t i, old_size = pairs->slots ? pairs->mask + 1 : 0;
	size_t size = old_size ? 2 * old_size : FIRST_SLOTS;
	uint32_t *old = pairs->slots, *slots = calloc(size, sizeof(*slots));

	if (!slots)
		return kstrobe_no_memory();
	/* In their own order, the pairs miss the CPU's caches far less. */
	if (pairs->nr_slotted == pairs->nr) {
		for (i = 0; i < pairs->nr; i++)
			insert(slots, size - 1, &pairs->at[i], i + 1);
	} else {
		for (i = 0; i < old_size; i++) {
			if (old[i])
				insert(slots, size - 1, &pairs->at[old[i] - 1], old[i]);
		}
	}
	free(old);
	pairs->slots = slots;
	pairs->mask = size - 1;
	return 0;
}

static inline int add_with_room(struct kstrobe_pairs *pairs, struct kstrobe_pair pair)
{
	size_t number = pairs->nr++;

	pairs->nr_slotted++;
	pairs->at[number] = pair;
	insert(pairs->slots, pairs->mask, &pair, number + 1);
	return (int)number;
}

static bool is_half_full(const struct kstrobe_pairs *pairs)
{
	return 2 * pairs->nr_slotted >= pairs->mask;
}

static noinline int grow_and_add(struct kstrobe_pairs *pairs, uint64_t a, uint64_t b)
{
	if (pairs->nr >= KSTROBE_MAX_PAIRS)
		return kstrobe_no_memory();
	if ((is_half_full(pairs) && double_slots(pairs)) || kstrobe_array_reserve(pairs, pairs->nr + 1))
		return -ENOMEM;
	return add_with_room(pairs, (struct kstrobe_pair) { .a = a, .b = b });
}

int kstrobe_pairs_add(struct kstrobe_pairs *pairs, uint64_t a, uint64_t b)
{
	if (pairs->nr >= MIN(pairs->room, KSTROBE_MAX_PAIRS) || is_half_full(pairs))
		return grow_and_add(pairs, a, b);
	return add_with_room(pairs, (struct kstrobe_pair) { .a = a, .b = b });
}

void kstrobe_tally_deinit(struct kstrobe_tally *tally)
{
	kstrobe_pairs_deinit(&tally->keys);
	free(tally->counts.at);
}

int kstrobe_tally_add(struct kstrobe_tally *tally, uint64_t a, uint64_t b, uint64_t count)
{
	int number = kstrobe_pairs_find(&tally->keys, a, b);

	if (number >= 0) {
		tally->counts.at[number] += count;
		return number;
	}
	if (kstrobe_array_push(&tally->counts, count))
		return -ENOMEM;
	number = kstrobe_pairs_add(&tally->keys, a, b);
	tally->counts.nr = tally->keys.nr;
	return number;
}

int kstrobe_tally_remember(struct kstrobe_tally *tally, uint64_t a, uint64_t b, int value)
{
	int index;

	if (value < 0)
		return value;
	index = kstrobe_tally_add(tally, a, b, 0);
	if (index < 0)
		return index;
	tally->counts.at[index] = value;
	return value;
}
