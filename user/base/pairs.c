// SPDX-License-Identifier: GPL-2.0-only
/* Numbers distinct pairs of words, by open addressing. */
#include "base/log.h"
#include "base/pairs.h"

#define MAX_PAIRS (1U << 30)

void kstrobe_pairs_deinit(struct kstrobe_pairs *pairs)
{
	free(pairs->at);
	free(pairs->slots);
}

static void place(struct kstrobe_pairs *pairs, size_t number)
{
	size_t slot = kstrobe_hash(pairs->at[number].a, pairs->at[number].b) & pairs->mask;

	while (pairs->slots[slot])
		slot = (slot + 1) & pairs->mask;
	pairs->slots[slot] = number + 1;
}

static int double_slots(struct kstrobe_pairs *pairs)
{
	size_t number, size = pairs->slots ? 2 * (pairs->mask + 1) : 64;
	uint32_t *slots = pairs->nr < MAX_PAIRS ? calloc(size, sizeof(*slots)) : NULL;

	if (!slots)
		return kstrobe_no_memory();
	free(pairs->slots);
	pairs->slots = slots;
	pairs->mask = size - 1;
	for (number = 0; number < pairs->nr; number++)
		place(pairs, number);
	return 0;
}

int kstrobe_pairs_add(struct kstrobe_pairs *pairs, uint64_t a, uint64_t b)
{
	if (((!pairs->slots || 2 * pairs->nr > pairs->mask) && double_slots(pairs)) ||
	    kstrobe_array_push(pairs, (struct kstrobe_pair) { a, b }))
		return -ENOMEM;
	place(pairs, pairs->nr - 1);
	return (int)pairs->nr - 1;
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
