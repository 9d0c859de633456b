// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks the CFI of small hand-written functions against their code, and replaces it if it is wrong.
 *
 * Two kinds of CFI are suspect. One says nothing, as if the function never touched its stack:
 * assembler macros open and close an FDE for every function, whether or not its author fills it in.
 * The other describes a jump buffer, and only part of the way to it. glibc's swapcontext(),
 * setcontext() and longjmp() are of these kinds. On i386, any function that makes no call is suspect too.
 */
#include <errno.h>

#include "table/fiber.h"
#include "table/infer/ahead.h"
#include "table/infer/audit.h"
#include "table/infer/contradiction.h"
#include "table/window.h"

#define MAX_FUNCTION_SIZE	1024
#define MAX_STRING_FUNCTION_SIZE (32U << 10)
#define PROLOGUE_LENGTH		20	/* in instructions */
/* A function's last instructions may have an FDE of their own, so this much more is read. */
#define TAIL_SIZE		32
/*
 * Reading all of a large file from disk would take too long. A program's own code comes first in
 * it, and a static C library last, so this much is checked at each end.
 */
#define THOROUGH_SIZE		(4U << 20)
/* This bounds the reading ahead in one file. */
#define MAX_STEPS_AHEAD		(1U << 20)

static const struct kstrobe_rule root = { .kind = KSTROBE_RULE_ROOT };

struct audit {
	struct kstrobe_builder *builder;
	const struct kstrobe_isa *isa;
	struct kstrobe_rule entry_rule;
	struct kstrobe_code_window window;
	uint64_t steps_ahead;		/* what is left of MAX_STEPS_AHEAD */

	/* These are about the function at hand. */
	size_t index;
	struct kstrobe_extent function;
	const uint8_t *code;
	uint32_t size_with_tail;
};

static bool says_nothing(const struct audit *audit, const struct kstrobe_span *span)
{
	return span->nr_rows == 1 && !memcmp(kstrobe_builder_rule(audit->builder, span->first_row),
					     &audit->entry_rule, sizeof(audit->entry_rule));
}

/* A frame lies below its CFA, and holds the return address unless the machine has a register for that. */
static bool is_outside_frame(const struct kstrobe_machine *machine, const struct kstrobe_rule *rule)
{
	switch (rule->where[KSTROBE_SAVED_RA]) {
	case KSTROBE_WHERE_CFA:
		return rule->offset[KSTROBE_SAVED_RA] >= 0;
	case KSTROBE_WHERE_REGISTER:
		return machine->link == KSTROBE_NO_REG;
	default:
		return rule->where[KSTROBE_SAVED_RA] >= KSTROBE_WHERE_BASED;
	}
}

/* A function that goes on to use its frame pointer has only borrowed memory for its frame, as libffi does. */
static bool describes_jump_buffer(const struct audit *audit, const struct kstrobe_span *span)
{
	const struct kstrobe_machine *machine = audit->isa->machine;
	bool has_buffer = false;
	size_t row;

	for (row = span->first_row; row < span->first_row + span->nr_rows; row++) {
		const struct kstrobe_rule *rule = kstrobe_builder_rule(audit->builder, row);

		if (has_buffer && rule->cfa_reg == machine->fp)
			return false;
		has_buffer |= rule->cfa_reg != machine->sp && rule->cfa_reg != machine->fp && is_outside_frame(machine, rule);
	}
	return has_buffer;
}

static bool uses_sp(const struct kstrobe_machine *machine, const struct kstrobe_insn *insn)
{
	const struct kstrobe_move *move = &insn->moves[0];

	return insn->nr_moves && move->kind != KSTROBE_MOVE_OVERWRITE &&
	       (move->reg == machine->sp || move->base == machine->sp);
}

/*
 * This is only a quick test, and may be misled by data among the instructions. Most functions with
 * empty CFI are true leaves, so it gives up on one that has no use for sp near its start.
 */
static bool may_touch_frame(const struct audit *audit, bool is_thorough)
{
	const struct kstrobe_machine *machine = audit->isa->machine;
	uint32_t nr, at = 0, size = audit->function.end - audit->function.start;

	for (nr = 0; at < size && (is_thorough || nr < PROLOGUE_LENGTH); nr++) {
		struct kstrobe_insn insn = kstrobe_isa_peek(audit->isa, audit->code + at, size - at);

		if (insn.nr_moves &&
		    (kstrobe_insn_writes(&insn, machine->sp) || kstrobe_insn_writes(&insn, machine->link)))
			return true;
		is_thorough |= uses_sp(machine, &insn);
		at += insn.length;
	}
	return false;
}

static bool touches_frame(const struct kstrobe_region *region, uint32_t size)
{
	const struct kstrobe_frame *entry = &region->isa->entry_frame;
	uint32_t at;

	for (at = 0; at < size; at += kstrobe_isa_alignment(region->isa)) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
		const struct kstrobe_frame *frame = cell->frame ? kstrobe_region_frame(region, cell) : entry;

		if (frame->sp != entry->sp ||
		    frame->saved[KSTROBE_SAVED_RA] != entry->saved[KSTROBE_SAVED_RA])
			return true;
	}
	return false;
}

/*
 * setcontext() never comes back, and on arm64 its usual caller has nothing left by which to go on.
 * So it belongs to the context that it resumes, from its first move on. A probe at its entry still
 * sees the caller.
 */
static bool only_resumes(struct kstrobe_region *region)
{
	struct kstrobe_outlook outlook = kstrobe_read_ahead(region, 0, false);

	return outlook.rule.kind == KSTROBE_RULE_CONTEXT && !outlook.saves_sp;
}

static struct kstrobe_rule rule_at(struct kstrobe_region *region, uint32_t at)
{
	struct kstrobe_rule rule = { .kind = KSTROBE_RULE_NONE };

	if (kstrobe_region_cell(region, at)->frame)
		rule = kstrobe_region_rule(region, at);
	if (rule.kind == KSTROBE_RULE_NONE)
		rule = kstrobe_read_ahead(region, at, false).rule;
	/* The function does have unwind info, so advice to build it with some would mislead. */
	if (rule.kind == KSTROBE_RULE_NONE)
		rule.kind = KSTROBE_RULE_UNSUPPORTED;
	return rule;
}

/* Gives new rules to the builder's function @index, which lies in the region. */
static int replace_rules(struct audit *audit, struct kstrobe_region *region, size_t index)
{
	const struct kstrobe_span *span = &audit->builder->spans.at[index];
	uint32_t at = span->start - audit->function.start, size = span->end - audit->function.start;
	bool is_one_way = only_resumes(region), has_moved = at;
	struct kstrobe_rule context = { .kind = KSTROBE_RULE_NONE };

	while (at < size) {
		struct kstrobe_insn insn = kstrobe_isa_peek(audit->isa, audit->code + at, size - at);
		struct kstrobe_rule rule;
		int error;

		/* Once a register is known to point at the context, it serves until it changes. */
		if (is_one_way && has_moved && context.kind != KSTROBE_RULE_CONTEXT)
			context = kstrobe_read_ahead(region, at, false).rule;
		if (context.kind == KSTROBE_RULE_CONTEXT && insn.flow != KSTROBE_FLOW_JUMP)
			rule = context;
		else
			rule = rule_at(region, at);
		error = kstrobe_builder_row(audit->builder, audit->function.start + at, &rule);
		if (error)
			return error;

		if (kstrobe_insn_writes(&insn, context.cfa_reg))
			context.kind = KSTROBE_RULE_NONE;
		has_moved |= insn.nr_moves;
		at += insn.length;
	}
	kstrobe_builder_replace(audit->builder, index);
	return 0;
}

/* Returns true if the function runs on, on another stack, into one that lies within its tail. */
static bool has_tail(const struct audit *audit, const struct kstrobe_region *region)
{
	const struct kstrobe_span *next = &audit->builder->spans.at[audit->index + 1];
	const struct kstrobe_cell *cell;

	if (audit->index + 1 == audit->builder->nr_sorted || next->start != audit->function.end ||
	    next->end - audit->function.start > region->size)
		return false;
	cell = kstrobe_region_cell(region, next->start - audit->function.start);
	return cell->frame && kstrobe_region_frame(region, cell)->flags & KSTROBE_FRAME_OTHER_STACK;
}

static int read_function(struct audit *audit)
{
	struct kstrobe_region region;
	int error = kstrobe_region_init(&region, audit->isa, audit->code, audit->size_with_tail);

	if (!error)
		error = kstrobe_region_add_function(&region, 0, 0);
	if (!error)
		error = kstrobe_region_solve(&region, -1);
	if (!error && touches_frame(&region, audit->function.end - audit->function.start)) {
		region.steps_left = audit->steps_ahead;
		error = replace_rules(audit, &region, audit->index);
		if (!error && has_tail(audit, &region))
			error = replace_rules(audit, &region, ++audit->index);
		audit->steps_ahead = region.steps_left;
	}
	kstrobe_region_deinit(&region);
	return error;
}

/* A return address is looked up less one, so the byte before the function has to stand for it. */
static int make_fiber_exit(struct audit *audit)
{
	static const struct kstrobe_rule planted = {
		.kind = KSTROBE_RULE_ROOT,
		.flags = KSTROBE_RULE_PLANTED,
	};
	uint32_t start = audit->function.start;
	const struct kstrobe_extent before = { .start = start - 1, .end = start };
	int error = kstrobe_builder_row(audit->builder, start, &root);

	if (error)
		return error;
	kstrobe_builder_replace(audit->builder, audit->index);
	return kstrobe_builder_add_uniform(audit->builder, before, &planted, KSTROBE_FROM_CODE);
}

static bool lacks_description(const struct audit *audit, const struct kstrobe_span *span)
{
	return span->end - span->start <= MAX_FUNCTION_SIZE && (says_nothing(audit, span) || describes_jump_buffer(audit, span));
}

static int check_function(struct audit *audit)
{
	const struct kstrobe_span *span = &audit->builder->spans.at[audit->index];
	struct kstrobe_extent wanted = audit->function, found;
	const struct kstrobe_machine *machine = audit->isa->machine;
	uint32_t size = wanted.end - wanted.start;
	int error;

	wanted.end += MIN(TAIL_SIZE, MIN(audit->builder->image->size, UINT32_MAX) - wanted.end);
	audit->size_with_tail = wanted.end - wanted.start;
	error = kstrobe_code_window_read(&audit->window, wanted, &audit->code);
	if (error)
		return error;

	if (!lacks_description(audit, span))
		return kstrobe_code_contradicts_cfi(audit->builder, span, audit->code) ? read_function(audit) : 0;
	if (wanted.start && kstrobe_fiber_is_exit_function(machine, audit->code, size))
		return make_fiber_exit(audit);
	if (!may_touch_frame(audit, !says_nothing(audit, span)))
		return 0;
	if (!kstrobe_fiber_find_exit(machine, audit->code, size, &found))
		return read_function(audit);
	found.start += wanted.start;
	found.end += wanted.start;
	return kstrobe_builder_add_uniform(audit->builder, found, &root, KSTROBE_FROM_CODE);
}

static bool is_suspect(const struct audit *audit, const struct kstrobe_span *span)
{
	const struct kstrobe_builder *builder = audit->builder;

	if (span->origin != KSTROBE_FROM_EH_FRAME && span->origin != KSTROBE_FROM_DEBUG_FRAME)
		return false;
	if (span->start - builder->spans.at[0].start > THOROUGH_SIZE &&
	    builder->spans.at[builder->nr_sorted - 1].start - span->start > THOROUGH_SIZE)
		return false;
	return lacks_description(audit, span) ||
	       (audit->isa == &kstrobe_isa_i386 && span->end - span->start <= MAX_STRING_FUNCTION_SIZE);
}

int kstrobe_audit_cfi(struct kstrobe_builder *builder)
{
	struct audit audit = {
		.builder = builder,
		.isa = kstrobe_isa_find(builder->machine),
		.window.image = builder->image,
		.steps_ahead = MAX_STEPS_AHEAD,
	};
	int error = 0;

	audit.entry_rule = kstrobe_frame_rule(builder->machine, &audit.isa->entry_frame);
	for (; audit.index < builder->nr_sorted && !error; audit.index++) {
		const struct kstrobe_span *span = &builder->spans.at[audit.index];

		if (!is_suspect(&audit, span))
			continue;
		audit.function = (struct kstrobe_extent) { .start = span->start, .end = span->end };
		error = check_function(&audit);
	}
	free(audit.window.bytes.at);
	return error;
}
