// SPDX-License-Identifier: GPL-2.0-only
/* A hash set that any context can search and add to, without a lock. */
#include <linux/atomic.h>
#include <linux/kernel.h>

#include "lib/set.h"

/*
 * The cmpxchg() pairs with the dependent loads in kstrobe_set_search(), which must see the node's
 * contents.
 */
static bool push(struct kstrobe_node **bucket, struct kstrobe_node *node)
{
	struct kstrobe_node *first = node->next;

	return cmpxchg(bucket, first, node) == first;
}

void kstrobe_set_add(struct kstrobe_set *set, struct kstrobe_node *node)
{
	struct kstrobe_node **bucket = kstrobe_set_bucket(set, node->key);

	do {
		node->next = READ_ONCE(*bucket);
	} while (!push(bucket, node));
}

struct kstrobe_node *kstrobe_set_add_unique(struct kstrobe_set *set, struct kstrobe_node *node)
{
	struct kstrobe_node **bucket = kstrobe_set_bucket(set, node->key), *existing;

	do {
		node->next = READ_ONCE(*bucket);
		existing = kstrobe_set_search(&node->next, node->key);
	} while (!existing && !push(bucket, node));
	return existing ?: node;
}

void kstrobe_set_remove(struct kstrobe_set *set, struct kstrobe_node *node)
{
	struct kstrobe_node *before = cmpxchg(kstrobe_set_bucket(set, node->key), node, node->next);

	if (before == node)
		return;
	while (before->next != node)
		before = before->next;
	WRITE_ONCE(before->next, node->next);
}

struct kstrobe_node *kstrobe_set_next(struct kstrobe_set *set, struct kstrobe_node *node)
{
	struct kstrobe_node **bucket = set->bucket;

	if (node) {
		bucket = kstrobe_set_bucket(set, node->key) + 1;
		node = node->next;
	}
	while (!node && bucket < set->bucket + ARRAY_SIZE(set->bucket))
		node = READ_ONCE(*bucket++);
	return node;
}
