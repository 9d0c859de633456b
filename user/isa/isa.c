// SPDX-License-Identifier: GPL-2.0-only
/* Finds a machine's instruction set, and has the helpers that work for any instruction set. */
#include "isa/isa.h"

const struct kstrobe_isa *kstrobe_isa_find(const struct kstrobe_machine *machine)
{
	static const struct kstrobe_isa *const isas[] = {
		[KSTROBE_ISA_X86_64] = &kstrobe_isa_x86_64,
		[KSTROBE_ISA_A64] = &kstrobe_isa_a64,
		[KSTROBE_ISA_I386] = &kstrobe_isa_i386,
		[KSTROBE_ISA_AARCH32] = &kstrobe_isa_aarch32,
	};

	return isas[machine->isa];
}

bool kstrobe_insn_writes(const struct kstrobe_insn *insn, unsigned int reg)
{
	size_t i;

	for (i = 0; i < insn->nr_moves; i++) {
		if (insn->moves[i].reg == reg && insn->moves[i].kind != KSTROBE_MOVE_STORE)
			return true;
	}
	return false;
}

int32_t kstrobe_insn_moves_by(const struct kstrobe_insn *insn, unsigned int reg)
{
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if (move->kind == KSTROBE_MOVE_COPY && move->reg == reg && move->base == reg)
			return move->offset;
	}
	return 0;
}

bool kstrobe_insn_uses_callee_saved(const struct kstrobe_isa *isa, const struct kstrobe_insn *insn, bool counts_reads)
{
	uint32_t used = counts_reads && insn->jump.kind ? kstrobe_reg_bit(insn->jump.base) : 0;
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if (move->kind != KSTROBE_MOVE_STORE)
			used |= kstrobe_reg_bit(move->reg);
		if (counts_reads && move->kind != KSTROBE_MOVE_OVERWRITE)
			used |= kstrobe_reg_bit(move->base);
	}
	return used & isa->callee_saved & ~kstrobe_reg_bit(isa->machine->sp);
}

bool kstrobe_insn_reaches_through(const struct kstrobe_insn *insn, unsigned int base)
{
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if ((move->kind == KSTROBE_MOVE_LOAD || move->kind == KSTROBE_MOVE_STORE) && move->base == base)
			return true;
	}
	return false;
}

bool kstrobe_insn_leaves_record(const struct kstrobe_machine *machine, const struct kstrobe_insn *insn)
{
	const struct kstrobe_move *move = insn->moves;

	return insn->nr_moves && move->kind == KSTROBE_MOVE_COPY && move->reg == machine->sp &&
	       move->base == machine->fp;
}

bool kstrobe_insn_saves_register(const struct kstrobe_isa *isa, const struct kstrobe_insn *insn)
{
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if (move->kind == KSTROBE_MOVE_STORE && move->base == isa->machine->sp &&
		    isa->callee_saved & kstrobe_reg_bit(move->reg))
			return true;
	}
	return false;
}

void kstrobe_isa_start_run(const struct kstrobe_isa *isa, const struct kstrobe_frame *frame,
			   struct kstrobe_run *run)
{
	run->constants = (struct kstrobe_constants) { 0 };
	kstrobe_frame_start_run(isa->machine, frame, &run->values);
}

struct kstrobe_insn kstrobe_isa_step(const struct kstrobe_isa *isa, struct kstrobe_bytes code,
				     struct kstrobe_frame *frame, struct kstrobe_run *run)
{
	struct kstrobe_insn insn = isa->decode(code, &run->constants);

	kstrobe_frame_apply(isa->machine, frame, &run->values, insn.moves, insn.nr_moves);
	if (isa->realigns_by_drap && insn.nr_moves &&
	    kstrobe_frame_follow_drap(isa->machine, frame, insn.moves, insn.pushes_word_below ? insn.jump.base : KSTROBE_NO_REG))
		kstrobe_isa_start_run(isa, frame, run);
	if (insn.is_system_call)
		frame->flags |= KSTROBE_FRAME_AFTER_SYSCALL;
	if (frame->flags & KSTROBE_FRAME_AFTER_SYSCALL && isa->starts_thread(frame, &insn))
		frame->flags |= KSTROBE_FRAME_ROOT;
	return insn;
}

struct kstrobe_insn kstrobe_isa_peek(const struct kstrobe_isa *isa, const uint8_t *code,
				     size_t size)
{
	struct kstrobe_constants constants = { 0 };

	return isa->decode(kstrobe_bytes(code, size), &constants);
}

size_t kstrobe_isa_padding(const struct kstrobe_isa *isa, const uint8_t *code, size_t size)
{
	size_t length = 0;

	while (length < size) {
		struct kstrobe_insn insn = kstrobe_isa_peek(isa, code + length, size - length);

		if (insn.flow == KSTROBE_FLOW_PADDING || insn.flow == KSTROBE_FLOW_FILLER)
			length += insn.length;
		/* The last of a run of zeros would take the next function's first byte as its operand. */
		else if (!code[length] && kstrobe_isa_alignment(isa) == 1)
			length++;
		else
			break;
	}
	return length;
}
