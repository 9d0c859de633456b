/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A hash set that any context can search and add to, without a lock.
 *
 * Additions swap a bucket's head. Removals and iteration are serialized by the
 * owner's lock, so nothing else changes a link within a chain. Anyone else must
 * be in an RCU-sched read section, and a removed node is freed by RCU.
 */
#ifndef KSTROBE_LIB_SET_H
#define KSTROBE_LIB_SET_H

#include <linux/hash.h>
#include <linux/types.h>

#define KSTROBE_SET_BITS 10

struct kstrobe_node {
	struct kstrobe_node *next;
	unsigned long key;
};

struct kstrobe_set {
	struct kstrobe_node *bucket[1 << KSTROBE_SET_BITS];
	DECLARE_BITMAP(in_use, 1 << KSTROBE_SET_BITS);	/* lets an iteration skip the empty buckets */
};

static inline struct kstrobe_node **kstrobe_set_bucket(struct kstrobe_set *set, unsigned long key)
{
	return &set->bucket[hash_long(key, KSTROBE_SET_BITS)];
}

/* Searches the chain behind @link, which is a bucket or a node's next. */
static inline struct kstrobe_node *kstrobe_set_search(struct kstrobe_node **link, unsigned long key)
{
	struct kstrobe_node *node = READ_ONCE(*link);

	while (node && node->key != key)
		node = READ_ONCE(node->next);
	return node;
}

static inline struct kstrobe_node *kstrobe_set_find(struct kstrobe_set *set, unsigned long key)
{
	return kstrobe_set_search(kstrobe_set_bucket(set, key), key);
}

/* Adds @node, even if another node has its key. */
void kstrobe_set_add(struct kstrobe_set *set, struct kstrobe_node *node);
/* Returns @node, or the node that already has its key. */
struct kstrobe_node *kstrobe_set_add_unique(struct kstrobe_set *set, struct kstrobe_node *node);
void kstrobe_set_remove(struct kstrobe_set *set, struct kstrobe_node *node);
/* Returns the node after @node, or the first if that is NULL. */
struct kstrobe_node *kstrobe_set_next(struct kstrobe_set *set, struct kstrobe_node *node);

/* The body may remove and free @node. */
#define kstrobe_set_for_each(set, node, ahead) \
	for (node = kstrobe_set_next(set, NULL); \
	     node && (ahead = kstrobe_set_next(set, node), true); node = ahead)

#endif
