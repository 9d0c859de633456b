/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A tree whose edges are labelled with words. Its nodes are numbered in the order in which they are added.
 *
 * A branch mostly grows by several nodes at once, so a node that directly follows its parent is found by its
 * position. Any other is found in a hash table.
 */
#ifndef KSTROBE_BASE_TRIE_H
#define KSTROBE_BASE_TRIE_H

#include "base/array.h"

/* The root is nobody's child, so its number also stands for none. */
#define KSTROBE_TRIE_ROOT 0

struct kstrobe_trie_node {
	uint64_t label;
	uint32_t parent;
	uint32_t next;		/* in its chain of the hash table */
};

/* A zeroed trie has no nodes. The first call of kstrobe_trie_reserve() gives it its root. */
struct kstrobe_trie {
	struct kstrobe_trie_node *at;	/* One that is nobody's child lies behind the last. */
	size_t nr, room;
	uint32_t *chains;
	unsigned int shift;		/* turns a hash into the index of a chain */
	uint32_t nr_vacant;		/* So many more nodes can be hashed before the table grows. */
};

void kstrobe_trie_deinit(struct kstrobe_trie *trie);

/* These two are for the functions below. */
int kstrobe_trie_grow(struct kstrobe_trie *trie, size_t more);
int kstrobe_trie_grow_chains(struct kstrobe_trie *trie);

/* Makes room for @more nodes. Returns 0 or -ENOMEM. */
static inline int kstrobe_trie_reserve(struct kstrobe_trie *trie, size_t more)
{
	return likely(trie->nr + more < trie->room) ? 0 : kstrobe_trie_grow(trie, more);
}

static inline uint32_t *kstrobe_trie_chain(const struct kstrobe_trie *trie, uint32_t parent, uint64_t label)
{
	return &trie->chains[(label + parent * 0x61c88647ULL) * 0xd6e8feb86659fd93ULL >> trie->shift];
}

/* Returns the child of @parent that has @label, or zero. */
static inline uint32_t kstrobe_trie_find(const struct kstrobe_trie *trie, uint32_t parent, uint64_t label)
{
	const struct kstrobe_trie_node *nodes = trie->at, *follower = nodes + parent + 1;
	uint32_t node;

	if (follower->label == label && follower->parent == parent)
		return parent + 1;
	node = *kstrobe_trie_chain(trie, parent, label);
	while (node && (nodes[node].label != label || nodes[node].parent != parent))
		node = nodes[node].next;
	return node;
}

/* Adds a child that @parent lacks, in room that has been reserved. Returns the child, or zero without memory. */
static inline uint32_t kstrobe_trie_add(struct kstrobe_trie *trie, uint32_t parent, uint64_t label)
{
	uint32_t node = trie->nr;
	struct kstrobe_trie_node *added = &trie->at[node];

	if (node != parent + 1) {
		uint32_t *chain;

		if (unlikely(!trie->nr_vacant) && kstrobe_trie_grow_chains(trie))
			return 0;
		trie->nr_vacant--;
		chain = kstrobe_trie_chain(trie, parent, label);
		added->next = *chain;
		*chain = node;
	}
	added->label = label;
	added->parent = parent;
	added[1].label = 0;
	added[1].parent = UINT32_MAX;
	trie->nr++;
	return node;
}

#endif
