// SPDX-License-Identifier: GPL-2.0-only
/* Lays out the part of a difference that is gone. */
#include "output/gone.h"

struct walk {
	kstrobe_gone_fn visit;
	void *context;
	uint64_t gone;		/* The weight that has been passed so far. */
	/* The nodes on the current path. The "left" of each is what @gone was before it. */
	DECLARE_ARRAY(struct kstrobe_tree_node, open);
};

static void close_nodes(struct walk *walk, size_t depth)
{
	while (walk->open.nr > depth) {
		const struct kstrobe_tree_node *node = &walk->open.at[--walk->open.nr];

		if (walk->gone > node->left)
			walk->visit(node, node->left, walk->gone - node->left, walk->context);
	}
}

static int open_node(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
		     void *context)
{
	struct walk *walk = context;
	struct kstrobe_tree_node copy = *node;

	close_nodes(walk, node->depth);
	copy.left = walk->gone;
	if (!node->total)
		walk->gone += node->self_before;
	return kstrobe_array_push(&walk->open, copy);
}

int kstrobe_gone_walk(const struct kstrobe_tree *tree, kstrobe_gone_fn visit, void *context)
{
	struct walk walk = { .visit = visit, .context = context };
	int error = kstrobe_tree_walk(tree, open_node, &walk);

	if (!error)
		close_nodes(&walk, 0);
	free(walk.open.at);
	return error;
}
