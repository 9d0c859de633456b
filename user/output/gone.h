/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays out the part of a difference that is gone: the stacks that end in a frame which only the baseline has. */
#ifndef KSTROBE_OUTPUT_GONE_H
#define KSTROBE_OUTPUT_GONE_H

#include "output/tree.h"

/* @weight is what is gone at and above the node, and @left is all that is gone to its left. */
typedef void (*kstrobe_gone_fn)(const struct kstrobe_tree_node *node, uint64_t left,
				uint64_t weight, void *context);

/* Calls @visit for each node on such a stack, after its descendants. Returns 0 or a negative errno. */
int kstrobe_gone_walk(const struct kstrobe_tree *tree, kstrobe_gone_fn visit, void *context);

#endif
