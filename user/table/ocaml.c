// SPDX-License-Identifier: GPL-2.0-only
/*
 * Corrects the CFI that OCaml's compiler writes, which is right only at its ordinary calls.
 *
 * A function calls the collector from stubs at its end. Those have the rule of the function's body, even if
 * they are entered from within a "try", which has pushed a handler. The code that raises an exception keeps its
 * rule after it has left its frame. On arm64, two changes of the rule are one instruction off, and OCaml 5
 * leaves out the push by which it saves the frame pointer for a quick call of C.
 */
#include "elf/symtab.h"
#include "isa/isa.h"
#include "table/ocaml.h"
#include "table/window.h"

#define MAX_FUNCTION_SIZE	(1U << 20)
#define MAX_RAISE_LENGTH	4	/* in instructions */
#define A64_PUSH_FP		0xf81f0ffd	/* str x29, [sp, #-16]! */
#define A64_PUSH_SIZE		16

struct corrector {
	struct kstrobe_builder *builder;
	const struct kstrobe_isa *isa;
	struct kstrobe_code_window window;
	struct kstrobe_span function;
	const uint8_t *code;
	struct kstrobe_patches patches;
};

/* A program exports its symbols for the sake of plugins, and those import this one. */
static bool has_ocaml(struct kstrobe_image *image)
{
	return kstrobe_symtab_mentions(image, SHT_DYNSYM, "caml_call_gc") ||
	       (!kstrobe_image_segment(image, PT_DYNAMIC) && kstrobe_symtab_mentions(image, SHT_SYMTAB, "caml_call_gc"));
}

/* From here on, offsets count from the start of the function at hand. */
static struct kstrobe_rule rule_at(const struct corrector *corrector, uint32_t at)
{
	return *kstrobe_builder_rule_at(corrector->builder, &corrector->function, corrector->function.start + at);
}

static struct kstrobe_insn peek(const struct corrector *corrector, uint32_t at)
{
	uint32_t size = corrector->function.end - corrector->function.start;

	return kstrobe_isa_peek(corrector->isa, corrector->code + MIN(at, size), size - MIN(at, size));
}

static bool rests_on_sp(const struct corrector *corrector, const struct kstrobe_rule *rule)
{
	return rule->kind == KSTROBE_RULE_OFFSET && rule->cfa_reg == corrector->isa->machine->sp;
}

static int add_patch(struct corrector *corrector, uint32_t start, uint32_t end, struct kstrobe_rule rule)
{
	return kstrobe_array_push(&corrector->patches, (struct kstrobe_patch) { .start = start, .end = end, .rule = rule });
}

/* A stub is a call, and a jump back unless that raises an exception. It has the frame of the branch at @at. */
static int correct_stub(struct corrector *corrector, uint32_t at, uint32_t stub)
{
	struct kstrobe_rule rule = rule_at(corrector, at), claimed = rule_at(corrector, stub);
	struct kstrobe_insn call = peek(corrector, stub), next = peek(corrector, stub + call.length);

	if (call.flow != KSTROBE_FLOW_CALL || !rests_on_sp(corrector, &rule) || !rests_on_sp(corrector, &claimed) ||
	    rule.cfa_offset <= claimed.cfa_offset)
		return 0;
	return add_patch(corrector, stub, stub + call.length + (next.flow == KSTROBE_FLOW_JUMP ? next.length : 0), rule);
}

/* The instruction before @at has loaded a handler's sp. No rule can say whose frame that is. */
static int correct_raise(struct corrector *corrector, uint32_t at)
{
	struct kstrobe_rule before = rule_at(corrector, at - 1), claimed = rule_at(corrector, at);
	struct kstrobe_insn insn = { .flow = KSTROBE_FLOW_NEXT };
	uint32_t nr, end = at;

	for (nr = 0; nr < MAX_RAISE_LENGTH && insn.flow == KSTROBE_FLOW_NEXT; nr++, end += insn.length)
		insn = peek(corrector, end);
	if (!rests_on_sp(corrector, &claimed) || memcmp(&before, &claimed, sizeof(before)) != 0 ||
	    (insn.flow != KSTROBE_FLOW_SWITCH && insn.flow != KSTROBE_FLOW_RETURN))
		return 0;
	return add_patch(corrector, at, end, (struct kstrobe_rule) { .kind = KSTROBE_RULE_UNSUPPORTED });
}

/* On arm64, the store at @at follows an instruction that has lowered sp, to make a frame or to push a handler. */
static int correct_store(struct corrector *corrector, uint32_t at, const struct kstrobe_insn *store)
{
	struct kstrobe_rule rule = rule_at(corrector, at + store->length);

	if (!rests_on_sp(corrector, &rule))
		return 0;
	if (store->moves[0].reg == corrector->isa->machine->link) {
		rule.where[KSTROBE_SAVED_RA] = KSTROBE_WHERE_SAME;
		rule.offset[KSTROBE_SAVED_RA] = 0;
	} else if (rule_at(corrector, at - 1).where[KSTROBE_SAVED_RA] != KSTROBE_WHERE_CFA) {
		return 0;
	}
	return add_patch(corrector, at, at + store->length, rule);
}

static bool pushes_fp(const struct corrector *corrector, uint32_t at, const struct kstrobe_insn *insn)
{
	struct kstrobe_bytes bytes = kstrobe_bytes(corrector->code + at, insn->length);

	return corrector->isa->machine->isa == KSTROBE_ISA_A64 && kstrobe_read_u32(&bytes) == A64_PUSH_FP;
}

/* The instruction at @at follows that push, and points the frame pointer at it. The rule then rests on that until the pop. */
static int correct_call_of_c(struct corrector *corrector, uint32_t at)
{
	uint32_t step = kstrobe_isa_alignment(corrector->isa), size = corrector->function.end - corrector->function.start;
	struct kstrobe_rule rule = rule_at(corrector, at), claimed;
	uint32_t end = at + step;
	int error;

	if (end >= size || !rests_on_sp(corrector, &rule))
		return 0;
	claimed = rule_at(corrector, end);
	if (claimed.cfa_reg != corrector->isa->machine->fp || claimed.cfa_offset != rule.cfa_offset ||
	    rule_at(corrector, at - step).cfa_offset != rule.cfa_offset)
		return 0;
	while (end < size && rule_at(corrector, end).cfa_reg == claimed.cfa_reg)
		end += step;

	rule.cfa_offset += A64_PUSH_SIZE;
	rule.where[KSTROBE_SAVED_FP] = KSTROBE_WHERE_CFA;
	rule.offset[KSTROBE_SAVED_FP] = -rule.cfa_offset;
	error = add_patch(corrector, at, at + step, rule);
	rule.cfa_reg = claimed.cfa_reg;
	return error ?: add_patch(corrector, at + step, end, rule);
}

/* Returns how @insn sets sp, or NULL if it does not. */
static const struct kstrobe_move *find_move_of_sp(const struct kstrobe_machine *machine, const struct kstrobe_insn *insn)
{
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if (move->reg == machine->sp && (move->kind == KSTROBE_MOVE_COPY || move->kind == KSTROBE_MOVE_LOAD))
			return move;
	}
	return NULL;
}

static int find_patches(struct corrector *corrector)
{
	const struct kstrobe_machine *machine = corrector->isa->machine;
	uint32_t at, size = corrector->function.end - corrector->function.start;
	struct kstrobe_insn insn, last = { .flow = KSTROBE_FLOW_NEXT };
	int error = 0;

	for (at = 0; at < size && !error; at += insn.length, last = insn) {
		const struct kstrobe_move *of_sp = find_move_of_sp(machine, &last);

		insn = peek(corrector, at);
		if (insn.flow == KSTROBE_FLOW_BRANCH && insn.target > 0 && insn.target < size - at)
			error = correct_stub(corrector, at, at + insn.target);
		else if (pushes_fp(corrector, at, &insn))
			error = correct_call_of_c(corrector, at + insn.length);
		else if (of_sp && of_sp->base != machine->sp)
			error = correct_raise(corrector, at);
		else if (of_sp && of_sp->offset < 0 && machine->link != KSTROBE_NO_REG && insn.nr_moves == 1 &&
			 insn.moves[0].kind == KSTROBE_MOVE_STORE)
			error = correct_store(corrector, at, &insn);
	}
	return error;
}

int kstrobe_ocaml_correct(struct kstrobe_builder *builder)
{
	struct corrector corrector = {
		.builder = builder, .isa = kstrobe_isa_find(builder->machine), .window.image = builder->image,
	};
	size_t i, nr = !kstrobe_is_32_bit(builder->machine) && has_ocaml(builder->image) ? builder->nr_sorted : 0;
	int error = 0;

	for (i = 0; i < nr && !error; i++) {
		const struct kstrobe_extent extent = { .start = builder->spans.at[i].start, .end = builder->spans.at[i].end };

		if (extent.end - extent.start > MAX_FUNCTION_SIZE)
			continue;
		corrector.function = builder->spans.at[i];
		error = kstrobe_code_window_read(&corrector.window, extent, &corrector.code);
		if (!error)
			error = find_patches(&corrector);
		if (!error)
			error = kstrobe_builder_patch(builder, i, &corrector.patches);
	}
	free(corrector.window.bytes.at);
	free(corrector.patches.at);
	return error;
}
