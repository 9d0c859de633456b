/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the gaps, which are the code that no other source covers, and infers rules from that code.
 */
#ifndef KSTROBE_TABLE_INFER_GAPS_H
#define KSTROBE_TABLE_INFER_GAPS_H

#include "table/builder.h"

/* A rule for a part of a function that reading the code would not find. */
struct kstrobe_known_rule {
	struct kstrobe_extent extent;	/* may be empty */
	struct kstrobe_rule rule;
	bool is_fallback;		/* it holds only where the code gives no rule */
};

#define KSTROBE_NR_KNOWN_RULES 2

/*
 * Infers rules for all the gaps. @debug is the debug file, whose symbols help, or NULL. This adds
 * to @unknown the number of bytes that are left with no rule.
 */
int kstrobe_gaps_fill(struct kstrobe_builder *builder, struct kstrobe_image *debug,
		      uint64_t *unknown);

/* Infers the rules of one of Go's functions. No later source may cover what this leaves unknown in it. */
int kstrobe_gaps_read_function(struct kstrobe_builder *builder, struct kstrobe_extent function,
			       const struct kstrobe_known_rule known[KSTROBE_NR_KNOWN_RULES]);

#endif
