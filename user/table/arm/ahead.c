// SPDX-License-Identifier: GPL-2.0-only
/* Glances at AArch32 code in the order of its addresses, without following its frame. */
#include "table/arm/ahead.h"

/* These two are in instructions. */
#define MAX_PREAMBLE	24
#define MAX_NOPS	8

enum { SP = KSTROBE_ARM_SP, LR = KSTROBE_ARM_LR };

enum kstrobe_arm_outlook kstrobe_arm_look_ahead(const struct kstrobe_arm_code *code, uint32_t place)
{
	struct kstrobe_arm_insn insn;
	int nr;

	for (nr = 0; nr < MAX_PREAMBLE; nr++, place += insn.length) {
		insn = kstrobe_arm_peek(code, place);
		if (insn.op == KSTROBE_ARM_STORE && memchr(insn.regs, LR, insn.nr_regs))
			return KSTROBE_ARM_SAVES_LINK;
		if (insn.op >= KSTROBE_ARM_BRANCH || kstrobe_arm_jumps_indirectly(&insn))
			break;
	}
	return insn.op == KSTROBE_ARM_CALL || insn.op == KSTROBE_ARM_CALL_REGISTER ? KSTROBE_ARM_CALLS : KSTROBE_ARM_UNCLEAR;
}

bool kstrobe_arm_loses_sp_somewhere(struct kstrobe_arm_code *code, uint32_t place, uint32_t known)
{
	struct kstrobe_arm_insn insn;

	for (; place < code->size && code->steps_left; place += insn.length, code->steps_left--) {
		insn = kstrobe_arm_peek(code, place);
		if (place > known && (kstrobe_arm_pushes_link(&insn) || kstrobe_arm_cell(code, place)->flags & KSTROBE_ARM_LISTED))
			break;
		if (insn.rd == SP && (insn.op == KSTROBE_ARM_ADD_REGISTER || (insn.op == KSTROBE_ARM_ADD_IMMEDIATE && insn.rn != SP)))
			return true;
	}
	return false;
}

uint32_t kstrobe_arm_skip_nops(const struct kstrobe_arm_code *code, uint32_t place)
{
	int nr;

	for (nr = 0; nr < MAX_NOPS && place < code->size && !kstrobe_arm_cell(code, place)->flags; nr++) {
		struct kstrobe_arm_insn insn = kstrobe_arm_peek(code, place);

		if (insn.op != KSTROBE_ARM_NOP)
			break;
		place += insn.length;
	}
	return place;
}
