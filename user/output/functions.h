/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up a tree by function, and writes tables of the functions in plain text. */
#ifndef KSTROBE_OUTPUT_FUNCTIONS_H
#define KSTROBE_OUTPUT_FUNCTIONS_H

#include "output/tree.h"

struct kstrobe_function {
	const struct kstrobe_label *label;
	uint64_t self, total;
	uint64_t self_before, total_before;
	double self_change, total_change;	/* The changes in its shares, in percent. */
};

/* A zeroed list is empty, and free(functions.at) ends it. */
struct kstrobe_functions {
	struct kstrobe_function *at;
	size_t nr, room;
};

/* These return 0 or a negative errno. */

/*
 * Lists the functions in the subtree of @focus, or in the whole tree if it is NULL, heaviest first.
 */
int kstrobe_functions_list(struct kstrobe_functions *functions, const struct kstrobe_tree *tree,
			   const struct kstrobe_tree_node *focus, bool by_total);

int kstrobe_functions_write_top(const struct kstrobe_tree *tree, const struct kstrobe_view *view,
				FILE *to);
/* Writes the functions whose shares differ most from the baseline's. */
int kstrobe_functions_write_changes(const struct kstrobe_tree *tree, const struct kstrobe_view *view,
				    FILE *to);

#endif
