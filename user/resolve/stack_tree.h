/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers stacks by their frame words, in a tree from the root to the leaf. A sample mostly shares its
 * outer frames with the sample before it, and those cost one comparison each.
 */
#ifndef KSTROBE_RESOLVE_STACK_TREE_H
#define KSTROBE_RESOLVE_STACK_TREE_H

#include "resolve/symbolizer.h"

/* The node of a stack that has no frames */
#define KSTROBE_NO_NODE		UINT32_MAX
/* This flag goes beside a node's caller. The node is no frame, but arm64's x30 at an interrupted kernel frame. */
#define KSTROBE_NODE_IS_LINK	(1ULL << 32)

struct kstrobe_tree_step {
	uint64_t word;
	uint32_t node;
	bool is_link;
};

/* A caller's node has a lower number than those of its callees. */
struct kstrobe_stack_tree {
	struct kstrobe_symbolizer *symbolizer;
	struct kstrobe_pairs nodes;		/* Each is its caller's node and a word. */
	struct kstrobe_numbers locations;	/* one for each of the nodes */
	DECLARE_ARRAY(struct kstrobe_tree_step, last);	/* the path that was taken last, root first */
};

void kstrobe_stack_tree_init(struct kstrobe_stack_tree *tree, struct kstrobe_symbolizer *symbolizer);
void kstrobe_stack_tree_deinit(struct kstrobe_stack_tree *tree);

/* These store the stack's node in @leaf, and return 0 or a negative errno. */

int kstrobe_stack_tree_add(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *sample, uint32_t *leaf);
/* These two go on from @leaf: with a frame that stands for no code, or with the stack of a node of @from, which may be @tree. */
int kstrobe_stack_tree_mark(struct kstrobe_stack_tree *tree, const char *text, uint32_t *leaf);
int kstrobe_stack_tree_graft(struct kstrobe_stack_tree *tree, uint32_t *leaf, const struct kstrobe_stack_tree *from, uint32_t node);

static inline uint32_t kstrobe_node_caller(const struct kstrobe_stack_tree *tree, uint32_t node)
{
	return (uint32_t)tree->nodes.at[node].a;
}

static inline bool kstrobe_node_is_link(const struct kstrobe_stack_tree *tree, uint32_t node)
{
	return tree->nodes.at[node].a & KSTROBE_NODE_IS_LINK;
}

static inline uint64_t kstrobe_node_word(const struct kstrobe_stack_tree *tree, uint32_t node)
{
	return tree->nodes.at[node].b;
}

#endif
