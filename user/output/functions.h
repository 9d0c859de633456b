/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds up a tree by function, and writes tables of the functions in plain text. */
#ifndef KSTROBE_OUTPUT_FUNCTIONS_H
#define KSTROBE_OUTPUT_FUNCTIONS_H

#include "output/tree.h"

struct kstrobe_function {
	const struct kstrobe_label *label;
	uint64_t self, total;
	uint64_t self_before, total_before;
	double self_change, total_change;	/* Only a list of changes has these, in points. */
};

/* A zeroed list is empty, and free(functions.at) ends it. */
struct kstrobe_functions {
	struct kstrobe_function *at;
	size_t nr, room;
};

/* Returns how a share has changed, or else how a weight has, in percent of the baseline's total. */
static inline double kstrobe_change_in_points(const struct kstrobe_tree *tree, bool is_absolute, uint64_t before,
					      uint64_t after)
{
	return kstrobe_percent(after, is_absolute ? tree->total_before : tree->total) -
	       kstrobe_percent(before, tree->total_before);
}

/* These return 0 or a negative errno. */

/*
 * Lists the functions in the subtree of @focus, or in the whole tree if it is NULL, heaviest first.
 */
int kstrobe_functions_list(struct kstrobe_functions *functions, const struct kstrobe_tree *tree,
			   const struct kstrobe_tree_node *focus, bool by_total);
/* Lists the functions of both profiles of a difference. The one that has changed most comes first. */
int kstrobe_functions_list_changes(struct kstrobe_functions *functions, const struct kstrobe_tree *tree,
				   const struct kstrobe_view *view);
/* Checks that the view and its baseline can be compared in the way that it asks for. */
int kstrobe_functions_check_changes(const struct kstrobe_view *view);

int kstrobe_functions_write_top(const struct kstrobe_tree *tree, const struct kstrobe_view *view,
				FILE *to);
/* Writes the functions that differ most from the baseline. */
int kstrobe_functions_write_changes(const struct kstrobe_tree *tree, const struct kstrobe_view *view,
				    FILE *to);

#endif
