/* SPDX-License-Identifier: GPL-2.0-only */
/* A table that is filled row by row, and written as a JSON object with an array for each column. The rows wait in a spill. */
#ifndef KSTROBE_OUTPUT_COLUMNS_H
#define KSTROBE_OUTPUT_COLUMNS_H

#include <stdio.h>

#include "os/spill.h"

enum kstrobe_cell_type {
	KSTROBE_CELL_NUMBER,
	KSTROBE_CELL_OPTIONAL,		/* The cell holds a number plus one, or 0 for null. */
	KSTROBE_CELL_INDEX,		/* The cell holds a number plus one, or 0 for -1. */
	KSTROBE_CELL_BOOL,
	KSTROBE_CELL_MILLISECONDS,	/* The cell holds nanoseconds. */
};

struct kstrobe_column {
	const char *name;
	enum kstrobe_cell_type type;
	unsigned int cell;	/* its place in a row */
	const char *constant;	/* If set, the column has no cell, and this JSON is in every row. */
};

struct kstrobe_rows {
	struct kstrobe_spill cells;
	unsigned int width;
	uint64_t nr;
};

void kstrobe_rows_init(struct kstrobe_rows *rows, unsigned int width, size_t memory_limit);
void kstrobe_rows_deinit(struct kstrobe_rows *rows);

/* These return 0 or a negative errno. */
int kstrobe_rows_add(struct kstrobe_rows *rows, const uint64_t *cells);
/* Writes the object's members, without its braces. The last column has no name. */
int kstrobe_rows_write(const struct kstrobe_rows *rows, const struct kstrobe_column *columns, FILE *to);

#endif
