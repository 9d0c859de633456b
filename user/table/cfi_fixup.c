// SPDX-License-Identifier: GPL-2.0-only
/* Corrects CFI that is wrong in a known way. */
#include "isa/isa.h"
#include "table/cfi_fixup.h"
#include "table/infer/audit.h"
#include "table/infer/body.h"
#include "table/landing.h"
#include "table/ocaml.h"

/* A landing pad for indirect branches has this size on both machines, and so has a nop in its place. */
#define PAD_SIZE 4
/* An epilogue loads its frame record within this many bytes. */
#define MAX_WAY_TO_LOAD 32

/*
 * glibc's lazy-binding resolver for arm64 is entered with x30 already pushed by the PLT. Its rule
 * then finds x30 above an sp that has not moved.
 */
static bool is_resolvers(const struct kstrobe_machine *machine, const struct kstrobe_rule *rule)
{
	return rule->kind == KSTROBE_RULE_OFFSET && rule->cfa_reg == machine->sp &&
	       !rule->cfa_offset && rule->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_CFA &&
	       rule->offset[KSTROBE_SAVED_RA] >= 0;
}

/*
 * The macro that opens a function in assembly emits the landing pad, so what the author says of the
 * entry holds only from the second instruction on. That matters where the entry is no ordinary one,
 * as in _start.
 */
static void correct_entry(struct kstrobe_builder *builder, const struct kstrobe_span *function)
{
	struct kstrobe_draft_row *rows = &builder->rows.at[function->first_row];
	const struct kstrobe_rule *second;

	if (function->nr_rows < 2 || rows[1].offset != rows[0].offset + PAD_SIZE)
		return;
	second = kstrobe_builder_rule(builder, function->first_row + 1);
	if (second->kind == KSTROBE_RULE_ROOT || is_resolvers(builder->machine, second))
		rows[0].rule = rows[1].rule;
}

/*
 * _start's FDE may take in a small function after its last call. In a static program for arm64, that is the stub by
 * which libc calls main(): a landing pad and a jump. On i386, it is the thunk by which _start finds its own address.
 */
static uint32_t size_of_guest(const struct kstrobe_isa *isa, uint8_t end[3][PAD_SIZE])
{
	/* mov (%esp), %ebx; ret */
	if (isa->machine->isa == KSTROBE_ISA_I386)
		return memcmp(end[2], "\x8b\x1c\x24\xc3", PAD_SIZE) ? 0 : PAD_SIZE;
	return kstrobe_isa_peek(isa, end[0], PAD_SIZE).flow == KSTROBE_FLOW_CALL && !kstrobe_isa_peek(isa, end[1], PAD_SIZE).nr_moves &&
	       kstrobe_isa_peek(isa, end[2], PAD_SIZE).flow == KSTROBE_FLOW_JUMP ? 2 * PAD_SIZE : 0;
}

static int correct_guest_of_root(struct kstrobe_builder *builder, size_t index)
{
	const struct kstrobe_isa *isa = kstrobe_isa_find(builder->machine);
	const struct kstrobe_span function = builder->spans.at[index];
	const struct kstrobe_rule root = *kstrobe_builder_rule(builder, function.first_row);
	const struct kstrobe_rule entry = kstrobe_frame_rule(builder->machine, &isa->entry_frame);
	uint8_t end[3][PAD_SIZE];
	int error;

	if ((isa != &kstrobe_isa_a64 && isa != &kstrobe_isa_i386) || function.end - function.start < sizeof(end))
		return 0;
	error = kstrobe_image_read(builder->image, function.end - sizeof(end), end, sizeof(end));
	if (error || !size_of_guest(isa, end))
		return error;

	error = kstrobe_builder_row(builder, function.start, &root);
	if (!error)
		error = kstrobe_builder_row(builder, function.end - size_of_guest(isa, end), &entry);
	if (!error)
		kstrobe_builder_replace(builder, index);
	return error;
}

static bool rests_on_record(const struct kstrobe_machine *machine, const struct kstrobe_rule *rule)
{
	return rule->kind == KSTROBE_RULE_OFFSET && rule->cfa_reg == machine->fp &&
	       rule->where[KSTROBE_SAVED_FP] == KSTROBE_WHERE_CFA && rule->offset[KSTROBE_SAVED_FP] == -rule->cfa_offset;
}

/*
 * Assembly may note a push as if the CFA were based on sp, when it is based on a frame record that has not moved.
 * glibc's vector sincos() does so.
 */
static void correct_pushes(struct kstrobe_builder *builder, const struct kstrobe_span *function)
{
	const struct kstrobe_machine *machine = builder->machine;
	size_t row, last = function->first_row + function->nr_rows - 1;

	for (row = function->first_row; row < last; row++) {
		const struct kstrobe_rule *rule = kstrobe_builder_rule(builder, row), *next;

		if (!rests_on_record(machine, rule))
			continue;
		next = kstrobe_builder_rule(builder, row + 1);
		if (next->kind == rule->kind && next->cfa_reg == rule->cfa_reg && next->cfa_offset > rule->cfa_offset &&
		    next->offset[KSTROBE_SAVED_FP] == rule->offset[KSTROBE_SAVED_FP])
			builder->rows.at[row + 1].rule = builder->rows.at[row].rule;
	}
}

/* The function bases its CFA on an argument, then on its frame record, and at last on sp with the record still saved. */
static bool borrows_frame(const struct kstrobe_builder *builder, const struct kstrobe_span *function)
{
	const struct kstrobe_machine *machine = builder->machine;
	size_t last = function->first_row + function->nr_rows - 1;
	const struct kstrobe_rule *by_argument, *by_sp;

	if (machine->isa != KSTROBE_ISA_A64 || function->nr_rows < 3)
		return false;
	by_argument = kstrobe_builder_rule(builder, last - 2);
	by_sp = kstrobe_builder_rule(builder, last);
	return by_argument->cfa_reg != machine->sp && by_argument->cfa_reg != machine->fp &&
	       rests_on_record(machine, kstrobe_builder_rule(builder, last - 1)) && by_sp->cfa_reg == machine->sp &&
	       by_sp->where[KSTROBE_SAVED_FP] == KSTROBE_WHERE_CFA;
}

/*
 * libffi's ffi_call() for arm64 keeps its frame record in memory that its caller has passed. On the way out, its CFI
 * looks for that record at sp, where it never was. The record serves until it has been loaded.
 */
static int correct_borrowed_frame(struct kstrobe_builder *builder, size_t index)
{
	const struct kstrobe_isa *isa = kstrobe_isa_find(builder->machine);
	const struct kstrobe_span *function = &builder->spans.at[index];
	size_t last = function->first_row + function->nr_rows - 1;
	struct kstrobe_patch framed = {
		.start = builder->rows.at[last].offset - function->start, .rule = *kstrobe_builder_rule(builder, last - 1),
	};
	struct kstrobe_patch bare = {
		.end = function->end - function->start, .rule = kstrobe_frame_rule(builder->machine, &isa->entry_frame),
	};
	struct kstrobe_patches patches = { 0 };
	struct kstrobe_insn insn = { 0 };
	uint8_t code[PAD_SIZE];
	int error = 0;

	for (framed.end = framed.start; !kstrobe_insn_writes(&insn, builder->machine->fp); framed.end += sizeof(code)) {
		if (framed.end + sizeof(code) >= MIN(bare.end, framed.start + MAX_WAY_TO_LOAD))
			return 0;
		error = kstrobe_image_read(builder->image, function->start + framed.end, code, sizeof(code));
		if (error)
			return error;
		insn = kstrobe_isa_peek(isa, code, sizeof(code));
	}
	bare.start = framed.end;
	error = kstrobe_array_push(&patches, framed) ?: kstrobe_array_push(&patches, bare);
	if (!error)
		error = kstrobe_builder_patch(builder, index, &patches);
	free(patches.at);
	return error;
}

static int correct_by_code(struct kstrobe_builder *builder, size_t index)
{
	const struct kstrobe_span *function = &builder->spans.at[index];

	if (function->saves_results)
		return kstrobe_landing_correct(builder, index);
	if (function->origin == KSTROBE_FROM_EH_FRAME &&
	    kstrobe_builder_rule(builder, function->first_row)->kind == KSTROBE_RULE_ROOT)
		return correct_guest_of_root(builder, index);
	return borrows_frame(builder, function) ? correct_borrowed_frame(builder, index) : 0;
}

int kstrobe_cfi_fix_up(struct kstrobe_builder *builder)
{
	size_t i;
	int error;

	for (i = 0; i < builder->spans.nr; i++) {
		correct_entry(builder, &builder->spans.at[i]);
		correct_pushes(builder, &builder->spans.at[i]);
	}
	if (builder->image->lacks_code)
		return 0;

	error = kstrobe_complete_cfi(builder);
	for (i = 0; i < builder->spans.nr && !error; i++)
		error = correct_by_code(builder, i);
	if (!error)
		error = kstrobe_ocaml_correct(builder);
	if (!error)
		error = kstrobe_audit_cfi(builder);
	if (error)
		return error;
	return kstrobe_builder_sort(builder);
}
