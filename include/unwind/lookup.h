/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the rule for a file offset in a table that has passed validation. */
#ifndef KSTROBE_UNWIND_LOOKUP_H
#define KSTROBE_UNWIND_LOOKUP_H

#include "../uapi/kstrobe_table.h"
#include "port.h"

/* Returns whether the rule computes a CFA, and says where each of the caller's values is. */
static __always_inline bool kstrobe_rule_has_cfa(const struct kstrobe_rule *rule)
{
	return rule->kind >= KSTROBE_RULE_OFFSET && rule->kind != KSTROBE_RULE_CONTEXT;
}

static __always_inline const struct kstrobe_rule *kstrobe_table_rules(const struct kstrobe_table_header *t)
{
	return (const struct kstrobe_rule *)(t + 1);
}

static __always_inline const __u32 *kstrobe_table_index(const struct kstrobe_table_header *t)
{
	return (const __u32 *)(kstrobe_table_rules(t) + t->nr_rules);
}

static __always_inline const __u32 *kstrobe_table_rows(const struct kstrobe_table_header *t)
{
	return kstrobe_table_index(t) + t->nr_pages + 1;
}

static inline __u64 kstrobe_table_size(const struct kstrobe_table_header *t)
{
	return sizeof(*t) + (__u64)t->nr_rules * sizeof(struct kstrobe_rule) +
	       ((__u64)t->nr_pages + 1 + t->nr_rows) * sizeof(__u32);
}

/* This never returns NULL. Code that the table does not cover has a rule of KSTROBE_RULE_NONE. */
static __always_inline const struct kstrobe_rule *
kstrobe_table_lookup(const struct kstrobe_table_header *t, __u32 offset)
{
	static const struct kstrobe_rule none;
	__u32 page = (offset >> KSTROBE_TABLE_PAGE_SHIFT) - t->first_page;
	__u32 key = KSTROBE_ROW(offset, KSTROBE_TABLE_MAX_RULES - 1);
	const __u32 *rows = kstrobe_table_rows(t), *row;
	size_t count, step;

	if (page >= t->nr_pages)
		return &none;

	/* The search starts at the row before the page's first, which lies in an earlier page or does not exist. */
	row = rows + kstrobe_table_index(t)[page] - 1;
	count = kstrobe_table_index(t)[page + 1] - kstrobe_table_index(t)[page];
	if (count) {
		/* No branch depends on a row, since it would be mispredicted half the time. */
		step = (size_t)1 << (31 ^ __builtin_clz((__u32)count));
		row = row[count - step + 1] <= key ? row + count - step + 1 : row;
		while (step /= 2)
			row = row[step] <= key ? row + step : row;
	}
	return row < rows ? &none : kstrobe_table_rules(t) + KSTROBE_ROW_RULE(*row);
}

#endif
