// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs one unit's DWARF line program.
 *
 * libdw has the rows too, but sorts those of all sequences together. A function that the linker has
 * discarded keeps its sequence, at address zero, so its rows would be mixed with those of the live
 * code at the start of the file.
 */
#include <errno.h>

#include "symbol/line_table.h"

enum {
	LINE_EXTENDED, LINE_COPY, LINE_ADVANCE_PC, LINE_ADVANCE_LINE, LINE_SET_FILE,
	LINE_NEGATE_STMT = 6, LINE_CONST_ADD_PC = 8, LINE_FIXED_ADVANCE_PC,
};

enum { LINE_END_SEQUENCE = 1, LINE_SET_ADDRESS };

struct header {
	uint8_t instruction_size, default_is_statement, line_range, opcode_base;
	int line_base;
	struct kstrobe_bytes operand_counts;
};

struct machine {
	struct kstrobe_line_table *table;
	struct header header;
	struct kstrobe_line_row row;
	size_t first_row;	/* the first row of the sequence that is being read */
};

/* Returns the unit's program, which is empty if the header is unusable. */
static struct kstrobe_bytes read_header(struct header *header, struct kstrobe_bytes unit)
{
	uint64_t length = kstrobe_read_u32(&unit);
	size_t offset_size = length == UINT32_MAX ? 8 : 4;
	struct kstrobe_bytes fields;
	unsigned int version;

	unit = kstrobe_bytes_take(&unit, offset_size == 8 ? kstrobe_read_uint(&unit, 8) : length);
	version = kstrobe_read_uint(&unit, 2);
	/* Version 5 has the sizes of an address and of a segment selector here. */
	kstrobe_bytes_take(&unit, version >= 5 ? 2 : 0);
	fields = kstrobe_bytes_take(&unit, kstrobe_read_uint(&unit, offset_size));

	header->instruction_size = kstrobe_read_u8(&fields);
	/* This is the number of operations in an instruction, which only VLIW machines need. */
	kstrobe_bytes_take(&fields, version >= 4);
	header->default_is_statement = kstrobe_read_u8(&fields);
	header->line_base = (int)kstrobe_read_int(&fields, 1);
	header->line_range = kstrobe_read_u8(&fields);
	header->opcode_base = kstrobe_read_u8(&fields);
	header->operand_counts = kstrobe_bytes_take(&fields, header->opcode_base - 1UL);
	if (fields.bad || version < 2 || version > 5 || !header->line_range)
		return kstrobe_bytes(NULL, 0);
	return unit;
}

static void start_sequence(struct machine *machine)
{
	machine->first_row = machine->table->rows.nr;
	machine->row = (struct kstrobe_line_row) {
		.file = 1, .line = 1, .is_statement = !!machine->header.default_is_statement,
	};
}

static int end_sequence(struct machine *machine)
{
	struct kstrobe_line_table *table = machine->table;
	struct kstrobe_line_sequence sequence = {
		.end = machine->row.address,
		.first_row = machine->first_row,
		.nr_rows = table->rows.nr - machine->first_row,
	};
	int error = 0;

	if (sequence.nr_rows)
		sequence.start = table->rows.at[sequence.first_row].address;
	if (kstrobe_is_discarded(sequence.start) || sequence.start >= sequence.end)
		table->rows.nr = sequence.first_row;
	else
		error = kstrobe_array_push(&table->sequences, sequence);
	start_sequence(machine);
	return error;
}

static int run_extended(struct machine *machine, struct kstrobe_bytes *program)
{
	struct kstrobe_bytes operands = kstrobe_bytes_take(program, kstrobe_read_uleb(program));
	uint8_t opcode = kstrobe_read_u8(&operands);

	if (opcode == LINE_SET_ADDRESS)
		machine->row.address = kstrobe_read_uint(&operands,
							 MIN(kstrobe_bytes_left(&operands), 8));
	return opcode == LINE_END_SEQUENCE ? end_sequence(machine) : 0;
}

static void advance(struct machine *machine, uint64_t instructions)
{
	machine->row.address += instructions * machine->header.instruction_size;
}

static int run_opcode(struct machine *machine, struct kstrobe_bytes *program)
{
	const struct header *header = &machine->header;
	struct kstrobe_line_row *row = &machine->row;
	uint8_t count, opcode = kstrobe_read_u8(program);

	if (opcode >= header->opcode_base) {
		opcode -= header->opcode_base;
		advance(machine, opcode / header->line_range);
		row->line += (uint32_t)(header->line_base + opcode % header->line_range);
		return kstrobe_array_push(&machine->table->rows, *row);
	}
	switch (opcode) {
	case LINE_EXTENDED:
		return run_extended(machine, program);
	case LINE_COPY:
		return kstrobe_array_push(&machine->table->rows, *row);
	case LINE_ADVANCE_PC:
		advance(machine, kstrobe_read_uleb(program));
		break;
	case LINE_ADVANCE_LINE:
		row->line += (uint32_t)kstrobe_read_sleb(program);
		break;
	case LINE_SET_FILE:
		row->file = kstrobe_read_uleb(program);
		break;
	case LINE_NEGATE_STMT:
		row->is_statement = !row->is_statement;
		break;
	case LINE_CONST_ADD_PC:
		advance(machine, (UINT8_MAX - header->opcode_base) / header->line_range);
		break;
	case LINE_FIXED_ADVANCE_PC:
		row->address += kstrobe_read_uint(program, 2);
		break;
	default:
		for (count = header->operand_counts.at[opcode - 1]; count; count--)
			kstrobe_read_uleb(program);
	}
	return 0;
}

static int by_start(const void *a, const void *b)
{
	const struct kstrobe_line_sequence *left = a, *right = b;

	if (left->start != right->start)
		return COMPARE(left->start, right->start);
	return COMPARE(right->first_row, left->first_row);
}

int kstrobe_line_table_read(struct kstrobe_line_table *table, struct kstrobe_bytes unit)
{
	struct machine machine = { .table = table };
	struct kstrobe_bytes program = read_header(&machine.header, unit);
	int error = 0;

	start_sequence(&machine);
	while (!error && kstrobe_bytes_left(&program))
		error = run_opcode(&machine, &program);
	table->rows.nr = machine.first_row;
	kstrobe_array_sort(&table->sequences, by_start);
	return error;
}

void kstrobe_line_table_deinit(struct kstrobe_line_table *table)
{
	free(table->rows.at);
	free(table->sequences.at);
}

const struct kstrobe_line_row *kstrobe_line_table_find(const struct kstrobe_line_table *table,
						       uint64_t address)
{
	size_t rank = kstrobe_array_rank(&table->sequences, start, address);
	struct {
		const struct kstrobe_line_row *at;
		size_t nr;
	} rows;

	if (!rank || address >= table->sequences.at[rank - 1].end)
		return NULL;
	rows.at = table->rows.at + table->sequences.at[rank - 1].first_row;
	rows.nr = table->sequences.at[rank - 1].nr_rows;
	rank = kstrobe_array_rank(&rows, address, address);
	return rank ? &rows.at[rank - 1] : NULL;
}
