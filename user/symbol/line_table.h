/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs one unit's DWARF line program. */
#ifndef KSTROBE_SYMBOL_LINE_TABLE_H
#define KSTROBE_SYMBOL_LINE_TABLE_H

#include "base/array.h"
#include "base/bytes.h"

struct kstrobe_line_row {
	uint64_t address;
	uint32_t file;		/* an index in the unit's files */
	uint32_t line : 31;
	uint32_t is_statement : 1;
};

/* The rows of one stretch of code, in the order of their addresses. */
struct kstrobe_line_sequence {
	uint64_t start, end;
	size_t first_row, nr_rows;
};

/* A zeroed table is empty. */
struct kstrobe_line_table {
	DECLARE_ARRAY(struct kstrobe_line_row, rows);
	DECLARE_ARRAY(struct kstrobe_line_sequence, sequences);	/* sorted by start */
};

/* A linker leaves the code that it has discarded at one of these addresses. */
static inline bool kstrobe_is_discarded(uint64_t address)
{
	return address <= 1 || address >= UINT64_MAX - 1;
}

/* Reads the program whose header @unit starts with, up to any damage. Returns 0 or -ENOMEM. */
int kstrobe_line_table_read(struct kstrobe_line_table *table, struct kstrobe_bytes unit);
void kstrobe_line_table_deinit(struct kstrobe_line_table *table);

/* Returns NULL if no sequence holds @address. */
const struct kstrobe_line_row *kstrobe_line_table_find(const struct kstrobe_line_table *table,
						       uint64_t address);

#endif
