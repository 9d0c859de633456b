// SPDX-License-Identifier: GPL-2.0-only
/* A tree whose edges are labelled with words. */
#include "base/log.h"
#include "base/trie.h"

#define MAX_NODES	(1U << 30)
#define FIRST_BITS	8
/* The table has a chain for each node at the least, and grows by this many bits of index at a time. */
#define GROWTH_BITS	2

void kstrobe_trie_deinit(struct kstrobe_trie *trie)
{
	free(trie->at);
	free(trie->chains);
}

int kstrobe_trie_grow_chains(struct kstrobe_trie *trie)
{
	size_t i, old_size = trie->chains ? 1UL << (64 - trie->shift) : 0;
	size_t size = old_size ? old_size << GROWTH_BITS : 1UL << FIRST_BITS;
	struct kstrobe_trie grown = { .chains = calloc(size, sizeof(uint32_t)), .shift = 64 - __builtin_ctzl(size) };
	const uint32_t *old = trie->chains;
	struct kstrobe_trie_node *nodes = trie->at;

	if (!grown.chains)
		return kstrobe_no_memory();
	for (i = 0; i < old_size; i++) {
		uint32_t node, next;

		for (node = old[i]; node; node = next) {
			uint32_t *chain = kstrobe_trie_chain(&grown, nodes[node].parent, nodes[node].label);

			next = nodes[node].next;
			nodes[node].next = *chain;
			*chain = node;
		}
	}
	free(trie->chains);
	trie->chains = grown.chains;
	trie->shift = grown.shift;
	trie->nr_vacant = size - old_size;
	return 0;
}

int kstrobe_trie_grow(struct kstrobe_trie *trie, size_t more)
{
	if (trie->nr + more > MAX_NODES)
		return kstrobe_no_memory();
	if ((!trie->chains && kstrobe_trie_grow_chains(trie)) || kstrobe_array_reserve(trie, trie->nr + more + 2))
		return -ENOMEM;
	if (!trie->nr) {
		trie->at[KSTROBE_TRIE_ROOT] = (struct kstrobe_trie_node) { 0 };
		trie->at[KSTROBE_TRIE_ROOT + 1] = (struct kstrobe_trie_node) { .parent = UINT32_MAX };
		trie->nr = 1;
	}
	return 0;
}
