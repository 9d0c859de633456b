/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile as the tree of labels that folded stacks and flame graphs show. A tree can be of any
 * size, so its nodes lie in a spill, and are read one after another: depth first, with siblings in
 * the order of their texts. output/excerpt.h brings the wide ones into memory.
 */
#ifndef KSTROBE_OUTPUT_TREE_H
#define KSTROBE_OUTPUT_TREE_H

#include "output/labels.h"

struct kstrobe_tree_node {
	const struct kstrobe_label *label;
	uint64_t index;		/* Its place in the order of reading. */
	uint64_t self, total;
	uint64_t left;		/* The weight of all that lies to its left in a flame graph. */
	uint64_t self_before, total_before;	/* Its weights in the view's baseline. */
	uint32_t depth;		/* This is 0 for a root, which is a thread unless it is inverted. */
};

struct kstrobe_tree {
	struct kstrobe_labels labels;
	uint64_t total, total_before;
	const char *unit, *unit_before;	/* A unit is "" if the events differ in it. */
	uint32_t height;
	uint64_t nr_nodes;

	/* The nodes are stored in blocks, and the block that is read first lies last. */
	struct kstrobe_spill nodes;
	DECLARE_ARRAY(uint64_t, block_ends);
};

static inline double kstrobe_percent(uint64_t part, uint64_t whole)
{
	return 100 * (double)part / (double)MAX(whole, 1);
}

/* Returns by how much a share has changed since the baseline, in percent of the whole. */
static inline double kstrobe_tree_change(const struct kstrobe_tree *tree, uint64_t before,
					 uint64_t after)
{
	return kstrobe_percent(after, tree->total) - kstrobe_percent(before, tree->total_before);
}

/* Returns 0 or a negative errno. Call kstrobe_tree_deinit() even after an error. */
int kstrobe_tree_init(struct kstrobe_tree *tree, const struct kstrobe_view *view);
void kstrobe_tree_deinit(struct kstrobe_tree *tree);

/*
 * Receives a node, after its ancestors: @path has them by their depths, and then the node itself.
 * Returns 0 to go on, a positive number to stop, or a negative errno.
 */
typedef int (*kstrobe_visit_fn)(const struct kstrobe_tree_node *node,
				const struct kstrobe_tree_node *path, void *context);

/* Calls @visit for each node in turn. Returns 0 or a negative errno. */
int kstrobe_tree_walk(const struct kstrobe_tree *tree, kstrobe_visit_fn visit, void *context);

#endif
