/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables of a tree's functions, in plain text. */
#ifndef KSTROBE_OUTPUT_FUNCTIONS_H
#define KSTROBE_OUTPUT_FUNCTIONS_H

#include "output/tree.h"

struct kstrobe_function {
	const struct kstrobe_label *label;
	uint64_t self, total;
	uint64_t self_before, total_before;
	double self_change, total_change;	/* of their shares, in percent */

	bool is_open;				/* it is on the path to the current node */
};

/* The heaviest first, and then one with no label. For free(); NULL without memory. */
struct kstrobe_function *kstrobe_functions_list(const struct kstrobe_tree *tree, bool by_total);

/* These return 0 or -ENOMEM. */
int kstrobe_functions_write_top(const struct kstrobe_tree *tree, const struct kstrobe_view *view,
				FILE *to);
/* Those whose shares differ most from the baseline's. */
int kstrobe_functions_write_changes(const struct kstrobe_tree *tree, size_t rows, FILE *to);

#endif
