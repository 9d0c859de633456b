// SPDX-License-Identifier: GPL-2.0-only
/* A table that is filled row by row, and written as a JSON object with an array for each column. */
#include <inttypes.h>

#include "base/log.h"
#include "output/columns.h"

void kstrobe_rows_init(struct kstrobe_rows *rows, unsigned int width, size_t memory_limit)
{
	*rows = (struct kstrobe_rows) { .width = width };
	kstrobe_spill_init(&rows->cells, memory_limit);
}

void kstrobe_rows_deinit(struct kstrobe_rows *rows)
{
	kstrobe_spill_deinit(&rows->cells);
}

int kstrobe_rows_add(struct kstrobe_rows *rows, const uint64_t *cells)
{
	uint8_t *to = kstrobe_spill_reserve(&rows->cells, rows->width);
	unsigned int i;

	if (!to)
		return -ENOMEM;
	for (i = 0; i < rows->width; i++)
		to = kstrobe_put_leb(to, cells[i]);
	kstrobe_spill_commit(&rows->cells, to);
	rows->nr++;
	return kstrobe_spill_flush_if_full(&rows->cells);
}

static void write_cell(enum kstrobe_cell_type type, uint64_t cell, FILE *to)
{
	switch (type) {
	case KSTROBE_CELL_NUMBER:
		fprintf(to, "%" PRIu64, cell);
		break;
	case KSTROBE_CELL_OPTIONAL:
	case KSTROBE_CELL_INDEX:
		if (cell)
			fprintf(to, "%" PRIu64, cell - 1);
		else
			fputs(type == KSTROBE_CELL_INDEX ? "-1" : "null", to);
		break;
	case KSTROBE_CELL_BOOL:
		fputs(cell ? "true" : "false", to);
		break;
	case KSTROBE_CELL_MILLISECONDS:
		fprintf(to, "%llu.%06llu", cell / NSEC_PER_MSEC, cell % NSEC_PER_MSEC);
		break;
	}
}

static int write_column(const struct kstrobe_rows *rows, const struct kstrobe_column *column, FILE *to)
{
	struct kstrobe_spill_reader reader;
	uint64_t row;

	kstrobe_spill_reader_init(&reader, &rows->cells, 0, kstrobe_spill_size(&rows->cells));
	fprintf(to, "\"%s\":[", column->name);
	for (row = 0; row < rows->nr; row++) {
		unsigned int i;

		if (row)
			putc_unlocked(',', to);
		if (column->constant) {
			fputs(column->constant, to);
			continue;
		}
		for (i = 0; i < rows->width; i++) {
			uint64_t cell = kstrobe_spill_reader_get(&reader);

			if (i == column->cell)
				write_cell(column->type, cell, to);
		}
	}
	fputs("],", to);
	return reader.error;
}

int kstrobe_rows_write(const struct kstrobe_rows *rows, const struct kstrobe_column *columns, FILE *to)
{
	int error = 0;

	for (; columns->name && !error; columns++)
		error = write_column(rows, columns, to);
	fprintf(to, "\"length\":%" PRIu64, rows->nr);
	return error;
}
