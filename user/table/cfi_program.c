// SPDX-License-Identifier: GPL-2.0-only
/* Runs the instructions of a CIE or an FDE, and makes rules of them. */
#include "base/log.h"
#include "table/cfi_program.h"
#include "table/dwarf.h"

#define MAX_REMEMBERED	65536
/* The runner holds at most this many of a function's rows at a time. */
#define MAX_HELD_ROWS	4096

/* The state of one pass over the instructions of a CIE or an FDE. */
struct run {
	struct kstrobe_cfi_runner *runner;
	const struct kstrobe_machine *machine;
	const struct kstrobe_cie *cie;
	struct kstrobe_bytes program;
	struct kstrobe_cfi_state state;
	uint64_t address;		/* where the function starts */
	struct kstrobe_extent extent;
	uint64_t location;		/* the offset of the current row in the function */

	/* Most instructions change at most the CFA's offset, so the last row's rule is reused. */
	struct kstrobe_rule rule;
	bool rule_is_current;

	uint32_t others_saved;		/* has a bit for each saved register that no rule recovers */
	bool is_unsupported;		/* an instruction was not understood */
	bool is_second_pass;		/* @others_saved was known from the start */
	bool dropped_rows;		/* the function has too many rows for one pass */
};

void kstrobe_cfi_runner_init(struct kstrobe_cfi_runner *runner, struct kstrobe_builder *builder,
			     const struct kstrobe_cfi_section *section)
{
	*runner = (struct kstrobe_cfi_runner) { .builder = builder, .section = section };
}

void kstrobe_cfi_runner_deinit(struct kstrobe_cfi_runner *runner)
{
	free(runner->remembered.at);
	free(runner->rows.at);
}

uint64_t kstrobe_cfi_pointer(const struct kstrobe_cfi_section *section, struct kstrobe_bytes *bytes,
			     uint8_t encoding)
{
	uint64_t base = 0;

	if ((encoding & POINTER_BASE) == POINTER_FROM_HERE)
		base = section->address + (bytes->at - section->bytes.at);
	else if ((encoding & POINTER_BASE) == POINTER_FROM_SECTION)
		base = section->address;
	else if (encoding & POINTER_BASE)
		bytes->bad = true;

	switch (encoding & POINTER_FORMAT) {
	case POINTER_S32:
		return base + kstrobe_read_int(bytes, 4);
	case POINTER_U32:
		return base + kstrobe_read_uint(bytes, 4);
	case POINTER_NATIVE:
		return base + kstrobe_read_uint(bytes, section->word_size);
	case POINTER_U64:
	case POINTER_S64:
		return base + kstrobe_read_uint(bytes, 8);
	case POINTER_S16:
		return base + kstrobe_read_int(bytes, 2);
	case POINTER_U16:
		return base + kstrobe_read_uint(bytes, 2);
	case POINTER_SLEB:
		return base + kstrobe_read_sleb(bytes);
	case POINTER_ULEB:
		return base + kstrobe_read_uleb(bytes);
	default:
		bytes->bad = true;
		return 0;
	}
}

/* Hands the runner's rows to the builder. All of a function's rules have the same flags. */
static int flush_rows(struct run *run)
{
	struct kstrobe_cfi_runner *runner = run->runner;
	size_t nr = runner->rows.nr;
	uint8_t flags = 0;

	if (run->others_saved)
		flags |= KSTROBE_RULE_SAVES_OTHERS;
	if (run->cie->signal)
		flags |= KSTROBE_RULE_INTERRUPTS;
	runner->rows.nr = 0;
	return kstrobe_builder_rows(runner->builder, runner->rows.at, nr, flags);
}

/*
 * A function's flags are known only at its end, so its rows wait in the runner, at 28 bytes each.
 * If they are too many, the first pass drops them and only learns the flags. A second pass then
 * hands them to the builder as they come.
 */
static int make_room(struct run *run)
{
	struct kstrobe_cfi_runner *runner = run->runner;

	if (!runner->rows.room)
		return kstrobe_array_reserve(&runner->rows, MAX_HELD_ROWS);
	if (run->is_second_pass)
		return flush_rows(run);
	run->dropped_rows = true;
	runner->rows.nr = 0;
	return 0;
}

static inline int push_row(struct run *run, uint64_t location, int32_t cfa_offset)
{
	struct kstrobe_cfi_runner *runner = run->runner;
	struct kstrobe_rule_row *row;

	if (runner->rows.nr == runner->rows.room) {
		int error = make_room(run);

		if (error)
			return error;
	}
	row = &runner->rows.at[runner->rows.nr++];
	row->offset = run->extent.start + location;
	row->rule = run->rule;
	row->rule.cfa_offset = cfa_offset;
	return 0;
}

/* Each stub of the PLT gets two rows, so that the walk needs no rule that reads the pc. */
static int push_plt_rows(struct run *run, uint64_t end, uint8_t step)
{
	uint64_t location = run->location;
	int error = 0;

	while (location < end && !error) {
		unsigned int byte = (run->address + location) % 16;

		error = push_row(run, location, run->rule.cfa_offset + (byte >= step ? run->machine->word_size : 0));
		location += (byte < step ? step : 16) - byte;
	}
	return error;
}

static int push_new_rule(struct run *run, uint64_t end)
{
	const struct kstrobe_cfi_state *state = &run->state;

	if (run->is_unsupported)
		run->rule = (struct kstrobe_rule) { .kind = KSTROBE_RULE_UNSUPPORTED };
	else
		kstrobe_cfi_rule(run->machine, state, &run->rule);
	run->rule_is_current = run->rule.kind == KSTROBE_RULE_OFFSET && !state->cfa.by_expression &&
			  state->column[KSTROBE_CFI_SP].where == KSTROBE_WHERE_SAME;
	if (state->cfa.plt_step && run->rule.kind == KSTROBE_RULE_OFFSET)
		return push_plt_rows(run, end, state->cfa.plt_step);
	return push_row(run, run->location, run->rule.cfa_offset);
}

/* Ends the current row at @location, or at the function's end. */
static inline int move_to(struct run *run, uint64_t location)
{
	int error;

	if (location < run->location)
		return -EBADMSG;
	location = MIN(location, run->extent.end - run->extent.start);
	if (location == run->location)
		return 0;

	if (run->rule_is_current && !run->is_unsupported && kstrobe_cfi_fits(run->state.cfa.offset))
		error = push_row(run, run->location, (int32_t)run->state.cfa.offset);
	else
		error = push_new_rule(run, location);
	run->location = location;
	return error;
}

static inline int advance(struct run *run, uint64_t units)
{
	return move_to(run, run->location + units * run->cie->code_align);
}

/* Returns the index in the state's columns for a DWARF register, or -1 if no walk needs it. */
static int column_of(const struct run *run, uint64_t reg)
{
	if (reg == run->cie->ra_column)
		return KSTROBE_SAVED_RA;
	if (reg == run->machine->fp)
		return KSTROBE_SAVED_FP;
	if (reg == run->machine->sp)
		return KSTROBE_CFI_SP;
	return reg < run->machine->nr_regs && reg == run->machine->bx ? KSTROBE_SAVED_BX : -1;
}

/* A return address that is "the same" is in its column's register. */
static struct kstrobe_cfi_location unchanged(const struct run *run, int column)
{
	uint64_t reg = run->cie->ra_column;

	if (column == KSTROBE_SAVED_RA && reg < run->machine->nr_regs && reg != run->machine->link)
		return (struct kstrobe_cfi_location) {
			.where = KSTROBE_WHERE_REGISTER,
			.offset = (int64_t)reg,
		};
	return (struct kstrobe_cfi_location) { .where = KSTROBE_WHERE_SAME };
}

static inline void set_column(struct run *run, uint64_t reg, uint8_t where, int64_t offset)
{
	int column = column_of(run, reg);

	run->rule_is_current &= column < 0;
	if (column < 0) {
		if (reg < run->machine->nr_regs && where != KSTROBE_WHERE_SAME)
			run->others_saved |= kstrobe_reg_bit(reg);
		return;
	}
	if (where == KSTROBE_WHERE_SAME)
		run->state.column[column] = unchanged(run, column);
	else
		run->state.column[column] = (struct kstrobe_cfi_location) {
			.where = where,
			.offset = offset,
		};
}

static void restore_column(struct run *run, uint64_t reg)
{
	int column = column_of(run, reg);

	run->rule_is_current &= column < 0;
	if (column >= 0)
		run->state.column[column] = run->cie->initial.column[column];
}

static int64_t scale(const struct run *run, uint64_t factor)
{
	return (int64_t)(factor * (uint64_t)run->cie->data_align);
}

static struct kstrobe_bytes read_block(struct kstrobe_bytes *bytes)
{
	return kstrobe_bytes_take(bytes, kstrobe_read_uleb(bytes));
}

/* Runs one of the instructions whose first operand is the register that they describe. */
static void describe_register(struct run *run, uint8_t op)
{
	struct kstrobe_bytes *in = &run->program;
	uint64_t reg = kstrobe_read_uleb(in), factor;
	struct kstrobe_cfi_location location;

	switch (op) {
	case CFA_OFFSET_EXTENDED:
		return set_column(run, reg, KSTROBE_WHERE_CFA, scale(run, kstrobe_read_uleb(in)));
	case CFA_OFFSET_EXTENDED_SF:
		return set_column(run, reg, KSTROBE_WHERE_CFA, scale(run, kstrobe_read_sleb(in)));
	case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
		return set_column(run, reg, KSTROBE_WHERE_CFA, scale(run, -kstrobe_read_uleb(in)));
	case CFA_RESTORE_EXTENDED:
		return restore_column(run, reg);
	case CFA_UNDEFINED:
		return set_column(run, reg, KSTROBE_WHERE_UNDEFINED, 0);
	case CFA_SAME_VALUE:
		return set_column(run, reg, KSTROBE_WHERE_SAME, 0);
	case CFA_REGISTER:
		return set_column(run, reg, KSTROBE_WHERE_REGISTER, (int64_t)kstrobe_read_uleb(in));
	case CFA_EXPRESSION:
		location = kstrobe_cfi_match_location(run->machine, read_block(in));
		return set_column(run, reg, location.where, location.offset);
	case CFA_VAL_EXPRESSION:
		read_block(in);
		return set_column(run, reg, KSTROBE_WHERE_LOST, 0);
	default:
		/* Of the values that are offsets from the CFA, only "sp is the CFA" is known. */
		factor = kstrobe_read_uleb(in);
		return set_column(run, reg, reg == run->machine->sp && !factor ?
				  KSTROBE_WHERE_SAME : KSTROBE_WHERE_LOST, 0);
	}
}

static void define_cfa(struct run *run, uint8_t op)
{
	struct kstrobe_cfa *cfa = &run->state.cfa;
	struct kstrobe_bytes *in = &run->program;

	run->rule_is_current = false;
	if (op == CFA_DEF_CFA_EXPRESSION) {
		*cfa = kstrobe_cfi_match_cfa(run->machine, read_block(in));
		cfa->by_expression = true;
		return;
	}
	/* DWARF gives no meaning to changing one half of an expression. */
	if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_SF)
		*cfa = (struct kstrobe_cfa) { .kind = KSTROBE_RULE_OFFSET };
	else if (cfa->by_expression)
		cfa->kind = KSTROBE_RULE_UNSUPPORTED;

	if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_SF || op == CFA_DEF_CFA_REGISTER)
		cfa->reg = kstrobe_read_uleb(in);
	if (op == CFA_DEF_CFA || op == CFA_DEF_CFA_OFFSET)
		cfa->offset = (int64_t)kstrobe_read_uleb(in);
	if (op == CFA_DEF_CFA_SF || op == CFA_DEF_CFA_OFFSET_SF)
		cfa->offset = scale(run, kstrobe_read_sleb(in));
}

static int run_extended(struct run *run, uint8_t op)
{
	struct kstrobe_cfi_runner *runner = run->runner;
	struct kstrobe_bytes *in = &run->program;

	switch (op) {
	/* The walk strips every return address, signed or not. */
	case CFA_NEGATE_RA_STATE:
	case CFA_NEGATE_RA_STATE_WITH_PC:
		return 0;
	case CFA_GNU_ARGS_SIZE:
		kstrobe_read_uleb(in);
		return 0;
	case CFA_SET_LOC:
		return move_to(run, kstrobe_cfi_pointer(runner->section, in, run->cie->encoding) -
				    run->address);
	case CFA_ADVANCE_LOC1 ... CFA_ADVANCE_LOC4:
		return advance(run, kstrobe_read_uint(in, 1U << (op - CFA_ADVANCE_LOC1)));
	case CFA_REMEMBER_STATE:
		if (runner->remembered.nr == MAX_REMEMBERED)
			return -EBADMSG;
		return kstrobe_array_push(&runner->remembered, run->state);
	case CFA_RESTORE_STATE:
		run->rule_is_current = false;
		if (runner->remembered.nr)
			run->state = runner->remembered.at[--runner->remembered.nr];
		else
			run->is_unsupported = true;
		return 0;
	case CFA_DEF_CFA ... CFA_DEF_CFA_EXPRESSION:
	case CFA_DEF_CFA_SF ... CFA_DEF_CFA_OFFSET_SF:
		define_cfa(run, op);
		return 0;
	case CFA_OFFSET_EXTENDED ... CFA_REGISTER:
	case CFA_EXPRESSION ... CFA_OFFSET_EXTENDED_SF:
	case CFA_VAL_OFFSET ... CFA_VAL_EXPRESSION:
	case CFA_GNU_NEGATIVE_OFFSET_EXTENDED:
		describe_register(run, op);
		return 0;
	default:
		run->is_unsupported = true;
		return 0;
	}
}

static int run_program(struct run *run)
{
	struct kstrobe_bytes *in = &run->program;
	int error = 0;

	run->runner->remembered.nr = 0;
	while (kstrobe_bytes_left(in) && !error && !run->is_unsupported) {
		uint8_t op = kstrobe_read_u8(in), operand = op & 0x3f;

		if (op >= CFA_RESTORE)
			restore_column(run, operand);
		else if (op >= CFA_OFFSET)
			set_column(run, operand, KSTROBE_WHERE_CFA,
				   scale(run, kstrobe_read_uleb(in)));
		else if (op >= CFA_ADVANCE_LOC)
			error = advance(run, operand);
		else if (op == CFA_DEF_CFA_OFFSET && !run->state.cfa.by_expression)
			run->state.cfa.offset = (int64_t)kstrobe_read_uleb(in);
		else if (op != CFA_NOP)
			error = run_extended(run, op);
	}
	return in->bad ? -EBADMSG : error;
}

int kstrobe_cfi_run_cie(struct kstrobe_cfi_runner *runner, struct kstrobe_cie *cie,
			struct kstrobe_bytes program)
{
	struct run run = {
		.runner = runner, .machine = runner->builder->machine, .cie = cie,
		.program = program,
	};
	int error;

	run.state.column[KSTROBE_SAVED_RA] = unchanged(&run, KSTROBE_SAVED_RA);
	cie->initial = run.state;
	error = run_program(&run);
	cie->initial = run.state;
	cie->unsupported |= run.is_unsupported;
	return error;
}

static int run_to_end(struct run *run)
{
	int error;

	run->runner->rows.nr = 0;
	error = run_program(run);
	if (error)
		return error;
	return move_to(run, run->extent.end - run->extent.start);
}

int kstrobe_cfi_run_fde(struct kstrobe_cfi_runner *runner, const struct kstrobe_cie *cie,
			struct kstrobe_bytes program, uint64_t address,
			struct kstrobe_extent extent)
{
	struct kstrobe_builder *builder = runner->builder;
	/* A function returns its values in these two of DWARF's registers. */
	uint32_t results = 1U << 0 | 1U << (builder->machine->isa == KSTROBE_ISA_I386 ? 2 : 1);
	size_t nr_functions = builder->spans.nr;
	bool is_second_pass = false;
	uint32_t others_saved = 0;
	struct run run;
	int error;

	do {
		run = (struct run) {
			.runner = runner,
			.machine = builder->machine,
			.cie = cie,
			.program = program,
			.state = cie->initial,
			.address = address,
			.extent = extent,
			.is_unsupported = cie->unsupported,
			.others_saved = others_saved,
			.is_second_pass = is_second_pass,
		};
		error = run_to_end(&run);
		if (error)
			return error;
		others_saved = run.others_saved;
		is_second_pass = true;
	} while (run.dropped_rows);

	error = flush_rows(&run);
	if (!error)
		error = kstrobe_builder_close(builder, extent.end, runner->section->origin);
	if (builder->spans.nr > nr_functions)
		builder->spans.at[nr_functions].saves_results = (others_saved & results) == results;
	return error;
}
