/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes parts of a tree as text, the heaviest first. */
#ifndef KSTROBE_OUTPUT_OUTLINE_H
#define KSTROBE_OUTPUT_OUTLINE_H

#include "output/tree.h"

/* These return 0 or a negative errno. */

/* Writes the nodes that have at least 0.5% of the total, indented. */
int kstrobe_outline_write(const struct kstrobe_tree *tree, FILE *to);
/* Writes the @rows heaviest roots, if the tree has several. */
int kstrobe_outline_write_roots(const struct kstrobe_tree *tree, const char *title, size_t rows,
				FILE *to);
/* Writes the few heaviest stacks in full. */
int kstrobe_outline_write_stacks(const struct kstrobe_tree *tree, FILE *to);

#endif
