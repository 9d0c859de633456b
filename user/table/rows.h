/* SPDX-License-Identifier: GPL-2.0-only */
/* Steps through the rows of a valid table, in order. */
#ifndef KSTROBE_TABLE_ROWS_H
#define KSTROBE_TABLE_ROWS_H

#include "base/util.h"
#include "unwind/lookup.h"

/* A zeroed cursor stands before the first row. */
struct kstrobe_cursor {
	uint32_t next;		/* the index of the row after this one */
	uint32_t page;		/* this row's entry in the page index */
	uint32_t offset;
	const struct kstrobe_rule *rule;
};

static inline bool kstrobe_next_row(const struct kstrobe_table_header *table,
				    struct kstrobe_cursor *cursor)
{
	uint32_t row;

	if (cursor->next == table->nr_rows)
		return false;
	while (kstrobe_table_index(table)[cursor->page + 1] <= cursor->next)
		cursor->page++;
	row = kstrobe_table_rows(table)[cursor->next++];
	cursor->offset = (table->first_page + cursor->page) << KSTROBE_TABLE_PAGE_SHIFT |
			 KSTROBE_ROW_OFFSET(row);
	cursor->rule = &kstrobe_table_rules(table)[KSTROBE_ROW_RULE(row)];
	return true;
}

#endif
