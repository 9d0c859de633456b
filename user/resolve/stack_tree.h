/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers stacks by their frame words, in a tree from the root to the leaf. A sample mostly shares its
 * outer frames with the sample before it, and those are only compared.
 */
#ifndef KSTROBE_RESOLVE_STACK_TREE_H
#define KSTROBE_RESOLVE_STACK_TREE_H

#include "resolve/symbolizer.h"

/* The node of a stack that has no frames */
#define KSTROBE_NO_NODE		KSTROBE_TRIE_ROOT
/* The module does not use this kind of frame. The node is no frame, but arm64's x30 at an interrupted kernel frame. */
#define KSTROBE_FRAME_LINK	0xc

/*
 * A node's label is its frame word. In the kernel, that is the address of the byte after the location, as a
 * return address is. A caller's node has a lower number than those of its callees.
 */
struct kstrobe_stack_tree {
	struct kstrobe_symbolizer *symbolizer;
	struct kstrobe_trie nodes;
	struct kstrobe_numbers locations;	/* one for each of the nodes */

	/*
	 * The path that was taken last. As in a record, its outermost frame comes last, so these two point
	 * at the ends of their arrays. There, @last_nodes has KSTROBE_NO_NODE.
	 */
	__u64 *last_words;
	uint32_t *last_nodes;
	size_t last_depth, last_room;
};

void kstrobe_stack_tree_init(struct kstrobe_stack_tree *tree, struct kstrobe_symbolizer *symbolizer);
void kstrobe_stack_tree_deinit(struct kstrobe_stack_tree *tree);

/* Returns the node of the sample's stack, or -ENOMEM. */
int kstrobe_stack_tree_add(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample);
/* Gives the items the nodes of @sample and of the records that follow it. Returns @end, or the item that found no memory. */
struct kstrobe_run_item *kstrobe_stack_tree_add_run(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample,
						    struct kstrobe_run_item *item, const struct kstrobe_run_item *end);

/*
 * These two move @leaf on: by a frame that stands for no code, or by the stack of a node of @from, which may be
 * @tree. They return 0 or -ENOMEM.
 */
int kstrobe_stack_tree_mark(struct kstrobe_stack_tree *tree, const char *text, uint32_t *leaf);
int kstrobe_stack_tree_graft(struct kstrobe_stack_tree *tree, uint32_t *leaf, const struct kstrobe_stack_tree *from, uint32_t node);

static inline uint32_t kstrobe_node_caller(const struct kstrobe_stack_tree *tree, uint32_t node)
{
	return tree->nodes.at[node].parent;
}

static inline uint64_t kstrobe_node_label(const struct kstrobe_stack_tree *tree, uint32_t node)
{
	return tree->nodes.at[node].label;
}

static inline unsigned int kstrobe_node_kind(const struct kstrobe_stack_tree *tree, uint32_t node)
{
	return KSTROBE_FRAME_KIND(kstrobe_node_label(tree, node));
}

#endif
