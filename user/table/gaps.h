/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the code that no other source covers, and gives it rules by reading it. */
#ifndef KSTROBE_TABLE_GAPS_H
#define KSTROBE_TABLE_GAPS_H

#include "table/builder.h"

/* @debug may be NULL. Adds to @unknown the bytes that are left with no rule. */
int kstrobe_gaps_fill(struct kstrobe_builder *builder, struct kstrobe_image *debug,
		      uint64_t *unknown);

/* Reads one function. What that leaves unknown is closed to every later source. */
int kstrobe_gaps_read_function(struct kstrobe_builder *builder, struct kstrobe_extent function);

#endif
