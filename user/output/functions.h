/* SPDX-License-Identifier: GPL-2.0-only */
/* Tables of a tree's functions, in plain text. */
#ifndef KSTROBE_OUTPUT_FUNCTIONS_H
#define KSTROBE_OUTPUT_FUNCTIONS_H

#include "output/tree.h"

/* These return 0 or -ENOMEM. */
int kstrobe_functions_write_top(const struct kstrobe_tree *tree, FILE *to);
/* Those whose shares differ most from the baseline's. */
int kstrobe_functions_write_changes(const struct kstrobe_tree *tree, FILE *to);

#endif
