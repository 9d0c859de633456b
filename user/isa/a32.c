// SPDX-License-Identifier: GPL-2.0-only
/* Decodes A32. */
#include "isa/arm_forms.h"

enum { OP_SUB = 2, OP_ADD = 4, OP_TST = 8, OP_CMP = 10, OP_CMN, OP_ORR, OP_MOV, OP_BIC, OP_MVN };

#define RD(word) FIELD(word, 15, 12)
#define RN(word) FIELD(word, 19, 16)
#define RM(word) FIELD(word, 3, 0)

static struct kstrobe_arm_indexing indexing_of(uint32_t word)
{
	return (struct kstrobe_arm_indexing) {
		.before = FLAG(word, 24), .upwards = FLAG(word, 23), .writes_back = FLAG(word, 21) || !FLAG(word, 24),
	};
}

static void process_other(struct kstrobe_arm_insn *insn, uint32_t word, unsigned int reads)
{
	unsigned int op = FIELD(word, 24, 21);

	if (op != OP_MOV && op != OP_MVN)
		reads |= REG(RN(word));
	kstrobe_arm_compute(insn, op >= OP_TST && op <= OP_CMN ? 0 : REG(RD(word)), reads);
}

static void process_immediate(struct kstrobe_arm_insn *insn, uint32_t word)
{
	uint32_t turn = FIELD(word, 11, 8) * 2, byte = FIELD(word, 7, 0);
	uint32_t value = turn ? byte >> turn | byte << (32 - turn) : byte;
	unsigned int op = FIELD(word, 24, 21);

	if (op == OP_ADD || op == OP_SUB)
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, RD(word), RN(word), (int32_t)(op == OP_ADD ? value : -value));
	else if (op == OP_MOV || op == OP_MVN)
		kstrobe_arm_operate(insn, KSTROBE_ARM_SET, RD(word), 0, (int32_t)(op == OP_MOV ? value : ~value));
	else if ((op == OP_ORR || op == OP_BIC) && RD(word) == RN(word) && value < 4)
		kstrobe_arm_operate(insn, KSTROBE_ARM_TAG, RD(word), RN(word), 0);
	else if (op == OP_CMP)
		kstrobe_arm_operate(insn, KSTROBE_ARM_COMPARE, 0, RN(word), (int32_t)value);
	else
		process_other(insn, word, 0);
}

static void process_register(struct kstrobe_arm_insn *insn, uint32_t word)
{
	unsigned int op = FIELD(word, 24, 21), shift = FIELD(word, 11, 7);
	bool is_scaled = !FIELD(word, 6, 4) && shift <= 2;

	if (op == OP_MOV && !FIELD(word, 11, 4) && RD(word) == RM(word) && RD(word) != KSTROBE_ARM_PC && !FLAG(word, 20))
		insn->op = KSTROBE_ARM_NOP;
	else if (op == OP_MOV && !FIELD(word, 11, 4))
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, RD(word), RM(word), 0);
	else if ((op == OP_ADD || op == OP_SUB) && is_scaled)
		kstrobe_arm_combine(insn, KSTROBE_ARM_ADD_REGISTER, RD(word), RN(word), RM(word),
				    op == OP_ADD ? 1 << shift : -(1 << shift));
	else
		process_other(insn, word, REG(RM(word)));
}

/* These take the place of the comparisons that would set no flags. */
static void miscellaneous(struct kstrobe_arm_insn *insn, uint32_t word)
{
	int32_t half = (int32_t)(RN(word) << 12 | FIELD(word, 11, 0));

	if (FLAG(word, 25) && !FLAG(word, 21))
		kstrobe_arm_operate(insn, FLAG(word, 22) ? KSTROBE_ARM_SET_TOP : KSTROBE_ARM_SET, RD(word), 0, half);
	else if (FLAG(word, 25))
		insn->op = FIELD(word, 22, 0) == 0x20f000 ? KSTROBE_ARM_NOP : KSTROBE_ARM_OTHER;
	else if (FIELD(word, 22, 4) == 0x2fff1)
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, KSTROBE_ARM_PC, RM(word), 0);
	else if (FIELD(word, 22, 4) == 0x2fff3)
		kstrobe_arm_operate(insn, KSTROBE_ARM_CALL_REGISTER, 0, RM(word), 0);
	else if (FIELD(word, 7, 4) == 7)
		insn->op = KSTROBE_ARM_TRAP;
	else if (FLAG(word, 7))		/* multiplications of halfwords */
		insn->writes = REG_IF_ANY(RN(word)) | (FIELD(word, 22, 21) == 2 ? REG_IF_ANY(RD(word)) : 0);
	else
		insn->writes = REG_IF_ANY(RD(word));
}

/* The address is not known, but a base that is written back is lost. */
static void access_by_register(struct kstrobe_arm_insn *insn, uint32_t word, unsigned int loaded)
{
	kstrobe_arm_compute(insn, loaded | (indexing_of(word).writes_back ? REG_IF_ANY(RN(word)) : 0),
			    REG(RN(word)) | REG(RM(word)));
}

/* These are the accesses of halfwords, signed bytes and pairs. */
static void access_extra(struct kstrobe_arm_insn *insn, uint32_t word)
{
	unsigned int kind = FIELD(word, 6, 5), rt = RD(word);
	bool is_pair = !FLAG(word, 20) && kind != 1, loads = is_pair ? kind == 2 : FLAG(word, 20);
	uint32_t size = is_pair ? 4 : 1 + (kind != 2);

	if (rt == KSTROBE_ARM_PC || (is_pair && (rt & 1 || rt == KSTROBE_ARM_LR))) {
		insn->op = KSTROBE_ARM_UNDEFINED;
	} else if (!FLAG(word, 22)) {
		access_by_register(insn, word, loads ? REG(rt) | REG(rt + is_pair) : 0);
	} else {
		kstrobe_arm_access(insn, loads, RN(word), size << is_pair, FIELD(word, 11, 8) << 4 | RM(word), indexing_of(word));
		kstrobe_arm_add_transfer(insn, rt, size);
		if (is_pair)
			kstrobe_arm_add_transfer(insn, rt + 1, size);
	}
}

static void multiply_or_synchronize(struct kstrobe_arm_insn *insn, uint32_t word)
{
	bool is_long = FLAG(word, 23) || FIELD(word, 23, 21) == 2, loads_pair = FIELD(word, 23, 20) == 0xb;

	if (FLAG(word, 24))
		kstrobe_arm_compute(insn, (REG(RD(word)) | (loads_pair ? REG(RD(word) + 1) : 0)) & (REG(KSTROBE_ARM_PC) - 1),
				    REG(RN(word)));
	else
		kstrobe_arm_compute(insn, REG_IF_ANY(RN(word)) | (is_long ? REG_IF_ANY(RD(word)) : 0), REG(RM(word)));
}

static void process(struct kstrobe_arm_insn *insn, uint32_t word)
{
	bool is_immediate = FLAG(word, 25);

	if (!is_immediate && FIELD(word, 7, 4) == 9)
		multiply_or_synchronize(insn, word);
	else if (!is_immediate && FLAG(word, 7) && FLAG(word, 4))
		access_extra(insn, word);
	else if (FIELD(word, 24, 23) == 2 && !FLAG(word, 20))
		miscellaneous(insn, word);
	else if (is_immediate)
		process_immediate(insn, word);
	else
		process_register(insn, word);
}

static void media(struct kstrobe_arm_insn *insn, uint32_t word)
{
	unsigned int op = FIELD(word, 24, 20);

	if (op == 0x1f && FIELD(word, 7, 5) == 7)
		insn->op = KSTROBE_ARM_TRAP;
	else if (op >= 0x10 && op <= 0x18)	/* multiplications, divisions and sums of differences */
		insn->writes = REG_IF_ANY(RN(word)) | (op == 0x14 ? REG_IF_ANY(RD(word)) : 0);
	else
		insn->writes = REG_IF_ANY(RD(word));
}

static void access_single(struct kstrobe_arm_insn *insn, uint32_t word)
{
	uint32_t size = FLAG(word, 22) ? 1 : 4;
	bool loads = FLAG(word, 20);

	if (!FLAG(word, 25)) {
		kstrobe_arm_access(insn, loads, RN(word), size, FIELD(word, 11, 0), indexing_of(word));
		kstrobe_arm_add_transfer(insn, RD(word), size);
	} else if (FIELD(word, 24, 20) == 0x19 && FIELD(word, 11, 4) == 0x10) {
		kstrobe_arm_combine(insn, KSTROBE_ARM_LOAD_INDEXED, RD(word), RN(word), RM(word), 0);
	} else {
		access_by_register(insn, word, loads ? REG(RD(word)) : 0);
	}
}

static void unconditional(struct kstrobe_arm_insn *insn, uint32_t word)
{
	unsigned int class = FIELD(word, 27, 25);

	insn->condition = KSTROBE_ARM_ALWAYS;
	if (class == 5) {
		kstrobe_arm_go(insn, KSTROBE_ARM_CALL, FIELD(word, 23, 0) << 2 | FLAG(word, 24) << 1, 26);
		insn->exchanges = true;
	} else if (FIELD(word, 27, 24) == 4 && !FLAG(word, 20)) {
		kstrobe_arm_vector_access(insn, word);
	} else if (class == 4 || FIELD(word, 27, 24) == 15 || (!class && FIELD(word, 24, 20) != 0x10)) {
		insn->op = KSTROBE_ARM_UNDEFINED;
	}
}

struct kstrobe_arm_insn kstrobe_a32_decode(uint32_t word)
{
	const struct kstrobe_arm_indexing of_list = { FLAG(word, 24), FLAG(word, 23), FLAG(word, 21) };
	struct kstrobe_arm_insn insn = { .length = sizeof(word), .condition = FIELD(word, 31, 28) };
	unsigned int class = FIELD(word, 27, 25);

	/* Zeros would decode as an and. */
	if (!word)
		insn.op = KSTROBE_ARM_UNDEFINED;
	else if (insn.condition > KSTROBE_ARM_ALWAYS)
		unconditional(&insn, word);
	else if (class <= 1)
		process(&insn, word);
	else if (class == 3 && FLAG(word, 4))
		media(&insn, word);
	else if (class <= 3)
		access_single(&insn, word);
	else if (class == 4)
		kstrobe_arm_multiple(&insn, FLAG(word, 20), RN(word), FLAG(word, 22) ? 0 : FIELD(word, 15, 0), of_list);
	else if (class == 5)
		kstrobe_arm_go(&insn, FLAG(word, 24) ? KSTROBE_ARM_CALL : KSTROBE_ARM_BRANCH, FIELD(word, 23, 0) << 2, 26);
	else if (FIELD(word, 27, 24) == 15)
		insn.op = KSTROBE_ARM_SYSTEM_CALL;
	else
		kstrobe_arm_coprocessor(&insn, word);
	return insn;
}
