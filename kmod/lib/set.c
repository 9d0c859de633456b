// SPDX-License-Identifier: GPL-2.0-only
/* A hash set that any context can search and add to, without a lock. */
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "lib/set.h"

/*
 * The cmpxchg() pairs with the dependent loads in kstrobe_set_search(), which must see the node's
 * contents.
 */
static bool push(struct kstrobe_set *set, struct kstrobe_node **bucket, struct kstrobe_node *node)
{
	struct kstrobe_node *first = node->next;

	if (cmpxchg(bucket, first, node) != first)
		return false;
	set_bit(bucket - set->bucket, set->in_use);
	return true;
}

static void note_empty(struct kstrobe_set *set, struct kstrobe_node **bucket)
{
	clear_bit(bucket - set->bucket, set->in_use);
	/* Pairs with the cmpxchg() in push(): either this sees the new node, or its bit is set after the clearing. */
	smp_mb__after_atomic();
	if (READ_ONCE(*bucket))
		set_bit(bucket - set->bucket, set->in_use);
}

void kstrobe_set_add(struct kstrobe_set *set, struct kstrobe_node *node)
{
	struct kstrobe_node **bucket = kstrobe_set_bucket(set, node->key);

	do {
		node->next = READ_ONCE(*bucket);
	} while (!push(set, bucket, node));
}

struct kstrobe_node *kstrobe_set_add_unique(struct kstrobe_set *set, struct kstrobe_node *node)
{
	struct kstrobe_node **bucket = kstrobe_set_bucket(set, node->key), *existing;

	do {
		node->next = READ_ONCE(*bucket);
		existing = kstrobe_set_search(&node->next, node->key);
	} while (!existing && !push(set, bucket, node));
	return existing ?: node;
}

void kstrobe_set_remove(struct kstrobe_set *set, struct kstrobe_node *node)
{
	struct kstrobe_node **bucket = kstrobe_set_bucket(set, node->key), *before = cmpxchg(bucket, node, node->next);

	if (before == node) {
		if (!node->next)
			note_empty(set, bucket);
		return;
	}
	while (before->next != node)
		before = before->next;
	WRITE_ONCE(before->next, node->next);
}

struct kstrobe_node *kstrobe_set_next(struct kstrobe_set *set, struct kstrobe_node *node)
{
	unsigned long index = 0;

	if (node) {
		index = hash_long(node->key, KSTROBE_SET_BITS) + 1;
		node = node->next;
	}
	while (!node && index < ARRAY_SIZE(set->bucket)) {
		unsigned long rest = READ_ONCE(set->in_use[BIT_WORD(index)]) >> index % BITS_PER_LONG;

		if (rest) {
			index += __ffs(rest);
			node = READ_ONCE(set->bucket[index++]);
		} else {
			index = round_up(index + 1, BITS_PER_LONG);
		}
	}
	return node;
}
