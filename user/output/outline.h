/* SPDX-License-Identifier: GPL-2.0-only */
/* A tree as indented text. */
#ifndef KSTROBE_OUTPUT_OUTLINE_H
#define KSTROBE_OUTPUT_OUTLINE_H

#include "output/tree.h"

/* Returns 0 or -ENOMEM. */
int kstrobe_outline_write(const struct kstrobe_tree *tree, FILE *to);
/* Its first @rows roots, if it has several. */
void kstrobe_outline_write_roots(const struct kstrobe_tree *tree, const char *title, size_t rows,
				 FILE *to);

#endif
