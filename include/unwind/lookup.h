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

/* Has what a lookup needs of a table's header, worked out once for many. */
struct kstrobe_table_parts {
	const struct kstrobe_rule *rules;
	const __u32 *index, *rows;
	__u32 first_page, nr_pages;
};

static __always_inline struct kstrobe_table_parts kstrobe_table_parts(const struct kstrobe_table_header *t)
{
	return (struct kstrobe_table_parts) {
		.rules = kstrobe_table_rules(t), .index = kstrobe_table_index(t), .rows = kstrobe_table_rows(t),
		.first_page = t->first_page, .nr_pages = t->nr_pages,
	};
}

/* This never returns NULL. Code that the table does not cover has a rule of KSTROBE_RULE_NONE. */
static __always_inline const struct kstrobe_rule *kstrobe_table_search(const struct kstrobe_table_parts *table, __u32 offset)
{
	static const struct kstrobe_rule none;
	size_t page = (offset >> KSTROBE_TABLE_PAGE_SHIFT) - table->first_page;
	__u32 key = KSTROBE_ROW(offset, KSTROBE_TABLE_MAX_RULES - 1);
	size_t count, step;
	const __u32 *row;

	if (page >= table->nr_pages)
		return &none;

	/* The search starts at the row before the page's first, which lies in an earlier page or does not exist. */
	row = table->rows + table->index[page] - 1;
	count = table->index[page + 1] - table->index[page];
	if (count) {
		/* No branch depends on a row, since it would be mispredicted half the time. */
		step = (size_t)1 << (31 ^ __builtin_clz((__u32)count));
		row = row[count - step + 1] <= key ? row + count - step + 1 : row;
		while (step > 1) {
			step /= 2;
			row = row[step] <= key ? row + step : row;
		}
	}
	return row < table->rows ? &none : table->rules + KSTROBE_ROW_RULE(*row);
}

static __always_inline const struct kstrobe_rule *kstrobe_table_lookup(const struct kstrobe_table_header *t, __u32 offset)
{
	const struct kstrobe_table_parts table = kstrobe_table_parts(t);

	return kstrobe_table_search(&table, offset);
}

#endif
