/* SPDX-License-Identifier: GPL-2.0-only */
/* The wide nodes of a tree, in memory, for views that need them in another order or at random. */
#ifndef KSTROBE_OUTPUT_EXCERPT_H
#define KSTROBE_OUTPUT_EXCERPT_H

#include "output/tree.h"

/* Its nodes are in depth-first order. A zeroed excerpt is empty, and free(excerpt.at) ends it. */
struct kstrobe_excerpt {
	struct kstrobe_tree_node *at;
	size_t nr, room;
};

/* These return 0 or a negative errno. */

/* Replaces the excerpt by the tree's roots, and the other nodes whose total is at least @least. */
int kstrobe_excerpt_take(struct kstrobe_excerpt *excerpt, const struct kstrobe_tree *tree,
			 uint64_t least);
/* Puts the heaviest of any siblings first. */
int kstrobe_excerpt_sort_by_weight(struct kstrobe_excerpt *excerpt);
/* Sets @least to 0, or to the smallest power of two that at most @max_nodes nodes reach. */
int kstrobe_excerpt_choose_least(const struct kstrobe_tree *tree, size_t max_nodes,
				 uint64_t *least);

#endif
