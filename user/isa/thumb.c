// SPDX-License-Identifier: GPL-2.0-only
/* Decodes Thumb, with the 32-bit instructions of Thumb-2. */
#include "isa/arm_forms.h"

enum { SP = KSTROBE_ARM_SP, PC = KSTROBE_ARM_PC };

static const struct kstrobe_arm_indexing by_offset = { .before = true, .upwards = true };
static const struct kstrobe_arm_indexing pushing = { .before = true, .writes_back = true };
static const struct kstrobe_arm_indexing popping = { .upwards = true, .writes_back = true };

static void access_one(struct kstrobe_arm_insn *insn, bool loads, unsigned int rt, unsigned int rn, uint32_t size,
		       uint32_t offset, struct kstrobe_arm_indexing indexing)
{
	kstrobe_arm_access(insn, loads, rn, size, offset, indexing);
	kstrobe_arm_add_transfer(insn, rt, size);
}

/* 16 bits */

#define LOW(half, bit) FIELD(half, (bit) + 2, bit)

static void add_or_subtract(struct kstrobe_arm_insn *insn, uint32_t half)
{
	int32_t sign = FLAG(half, 9) ? -1 : 1;

	if (FLAG(half, 10))
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, LOW(half, 0), LOW(half, 3), sign * (int32_t)LOW(half, 6));
	else
		kstrobe_arm_combine(insn, KSTROBE_ARM_ADD_REGISTER, LOW(half, 0), LOW(half, 3), LOW(half, 6), sign);
}

static void process_low(struct kstrobe_arm_insn *insn, uint32_t half)
{
	const unsigned int compares = 1U << 8 | 1U << 10 | 1U << 11, unary = 1U << 9 | 1U << 15;
	unsigned int op = 1U << FIELD(half, 9, 6), rd = REG(LOW(half, 0));

	kstrobe_arm_compute(insn, op & compares ? 0 : rd, REG(LOW(half, 3)) | (op & unary ? 0 : rd));
}

static void process_high(struct kstrobe_arm_insn *insn, uint32_t half)
{
	unsigned int rd = FLAG(half, 7) << 3 | LOW(half, 0), rm = FIELD(half, 6, 3), op = FIELD(half, 9, 8);

	if (op == 0)
		kstrobe_arm_combine(insn, KSTROBE_ARM_ADD_REGISTER, rd, rd, rm, 1);
	else if (op == 1)
		insn->reads = REG(rd) | REG(rm);
	else if (op == 2 && rd == rm && rd != PC)
		insn->op = KSTROBE_ARM_NOP;
	else if (op == 2)
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, rd, rm, 0);
	else if (LOW(half, 0))
		insn->op = KSTROBE_ARM_UNDEFINED;
	else if (FLAG(half, 7))
		kstrobe_arm_operate(insn, KSTROBE_ARM_CALL_REGISTER, 0, rm, 0);
	else
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, PC, rm, 0);
}

static void hint(struct kstrobe_arm_insn *insn, uint32_t half)
{
	if (FIELD(half, 3, 0)) {
		insn->op = FIELD(half, 7, 4) > KSTROBE_ARM_ALWAYS ? KSTROBE_ARM_UNDEFINED : KSTROBE_ARM_IF_THEN;
		insn->immediate = (int32_t)FIELD(half, 7, 0);
	} else if (!FIELD(half, 7, 4)) {
		insn->op = KSTROBE_ARM_NOP;
	}
}

static void miscellaneous(struct kstrobe_arm_insn *insn, uint32_t half)
{
	int32_t words = (int32_t)FIELD(half, 6, 0);

	switch (FIELD(half, 11, 8)) {
	case 0:
		return kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, SP, SP, FLAG(half, 7) ? -4 * words : 4 * words);
	case 1: case 3: case 9: case 11:	/* cbz and cbnz */
		insn->condition = FLAG(half, 11) ? KSTROBE_ARM_NOT_EQUAL : KSTROBE_ARM_EQUAL;
		insn->reads = REG(LOW(half, 0));
		return kstrobe_arm_go(insn, KSTROBE_ARM_BRANCH, FLAG(half, 9) << 6 | FIELD(half, 7, 3) << 1, 8);
	case 2: case 10:			/* extensions and reversals */
		return kstrobe_arm_compute(insn, REG(LOW(half, 0)), REG(LOW(half, 3)));
	case 4: case 5:
		return kstrobe_arm_multiple(insn, false, SP, FIELD(half, 7, 0) | FLAG(half, 8) << KSTROBE_ARM_LR, pushing);
	case 12: case 13:
		return kstrobe_arm_multiple(insn, true, SP, FIELD(half, 7, 0) | FLAG(half, 8) << PC, popping);
	case 14:
		insn->op = KSTROBE_ARM_TRAP;
		return;
	case 15:
		return hint(insn, half);
	default:
		insn->op = FIELD(half, 11, 4) == 0x65 ? KSTROBE_ARM_OTHER : KSTROBE_ARM_UNDEFINED;
	}
}

static void branch_if(struct kstrobe_arm_insn *insn, uint32_t half)
{
	unsigned int condition = FIELD(half, 11, 8);

	if (condition >= KSTROBE_ARM_ALWAYS) {
		insn->op = condition == KSTROBE_ARM_ALWAYS ? KSTROBE_ARM_TRAP : KSTROBE_ARM_SYSTEM_CALL;
		return;
	}
	insn->condition = condition;
	kstrobe_arm_go(insn, KSTROBE_ARM_BRANCH, FIELD(half, 7, 0) << 1, 9);
}

static void access_list(struct kstrobe_arm_insn *insn, uint32_t half)
{
	struct kstrobe_arm_indexing indexing = popping;

	indexing.writes_back = !FLAG(half, 11) || !FLAG(half, LOW(half, 8));
	kstrobe_arm_multiple(insn, FLAG(half, 11), LOW(half, 8), FIELD(half, 7, 0), indexing);
}

static void decode_narrow(struct kstrobe_arm_insn *insn, uint32_t half)
{
	unsigned int op = FIELD(half, 15, 11), rd = LOW(half, 0), rn = LOW(half, 3), high = LOW(half, 8);
	int32_t byte = (int32_t)FIELD(half, 7, 0);
	uint32_t size = op <= 13 ? 4 : op <= 15 ? 1 : 2;

	switch (op) {
	case 0 ... 2:
		if (!FIELD(half, 12, 6))
			return kstrobe_arm_operate(insn, half ? KSTROBE_ARM_ADD_IMMEDIATE : KSTROBE_ARM_UNDEFINED, rd, rn, 0);
		return kstrobe_arm_compute(insn, REG(rd), REG(rn));
	case 3:
		return add_or_subtract(insn, half);
	case 4:
		return kstrobe_arm_operate(insn, KSTROBE_ARM_SET, high, 0, byte);
	case 5:
		return kstrobe_arm_operate(insn, KSTROBE_ARM_COMPARE, 0, high, byte);
	case 6: case 7:
		return kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, high, high, op == 6 ? byte : -byte);
	case 8:
		return FLAG(half, 10) ? process_high(insn, half) : process_low(insn, half);
	case 9:
		return access_one(insn, true, high, PC, 4, 4 * byte, by_offset);
	case 10: case 11:
		return kstrobe_arm_compute(insn, FIELD(half, 11, 9) >= 3 ? REG(rd) : 0, REG(rn) | REG(LOW(half, 6)));
	case 12 ... 17:
		return access_one(insn, op & 1, rd, rn, size, size * FIELD(half, 10, 6), by_offset);
	case 18: case 19:
		return access_one(insn, op & 1, high, SP, 4, 4 * byte, by_offset);
	case 20: case 21:
		return kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, high, op == 20 ? PC : SP, 4 * byte);
	case 22: case 23:
		return miscellaneous(insn, half);
	case 24: case 25:
		return access_list(insn, half);
	case 26: case 27:
		return branch_if(insn, half);
	default:
		return kstrobe_arm_go(insn, KSTROBE_ARM_BRANCH, FIELD(half, 10, 0) << 1, 12);
	}
}

/* 32 bits. The first halfword is the upper half of @word. */

enum { OP_BIC = 1, OP_ORR, OP_ORN, OP_ADD = 8, OP_SUB = 13 };

#define RN(word) FIELD(word, 19, 16)
#define RT(word) FIELD(word, 15, 12)
#define RD(word) FIELD(word, 11, 8)
#define RM(word) FIELD(word, 3, 0)

static void exclusive_or_table(struct kstrobe_arm_insn *insn, uint32_t word)
{
	bool loads = FLAG(word, 20), is_word = !FLAG(word, 23);

	if (loads && !is_word && FIELD(word, 7, 4) <= 1) {
		kstrobe_arm_combine(insn, KSTROBE_ARM_TABLE_BRANCH, 0, RN(word), RM(word), 0);
		insn->size = 1 + FLAG(word, 4);
	} else if (loads) {
		kstrobe_arm_compute(insn, REG_IF_ANY(RT(word)) | REG_IF_ANY(RD(word)), REG(RN(word)));
	} else {
		kstrobe_arm_compute(insn, REG_IF_ANY(is_word ? RD(word) : RM(word)), REG(RN(word)));
	}
}

static void access_several(struct kstrobe_arm_insn *insn, uint32_t word)
{
	const struct kstrobe_arm_indexing indexing = { FLAG(word, 24), FLAG(word, 23), FLAG(word, 21) };

	if (!FLAG(word, 22)) {
		bool is_valid = indexing.before != indexing.upwards && !FLAG(word, SP) && (FLAG(word, 20) || !FLAG(word, PC));

		kstrobe_arm_multiple(insn, FLAG(word, 20), RN(word), is_valid ? FIELD(word, 15, 0) : 0, indexing);
	} else if (!indexing.before && !indexing.writes_back) {
		exclusive_or_table(insn, word);
	} else if (RT(word) == PC || RD(word) == PC) {
		insn->op = KSTROBE_ARM_UNDEFINED;
	} else {
		kstrobe_arm_access(insn, FLAG(word, 20), RN(word), 8, FIELD(word, 7, 0) * 4, indexing);
		kstrobe_arm_add_transfer(insn, RT(word), 4);
		kstrobe_arm_add_transfer(insn, RD(word), 4);
	}
}

static void process_register(struct kstrobe_arm_insn *insn, uint32_t word)
{
	unsigned int op = FIELD(word, 24, 21), shift = FIELD(word, 14, 12) << 2 | FIELD(word, 7, 6);
	bool is_scaled = !FIELD(word, 5, 4) && shift <= 2 && RD(word) != PC;

	if (FLAG(word, 15) || RM(word) == PC)
		insn->op = KSTROBE_ARM_UNDEFINED;
	else if (op == OP_ORR && RN(word) == PC && is_scaled && !shift)
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, RD(word), RM(word), 0);
	else if ((op == OP_ADD || op == OP_SUB) && is_scaled)
		kstrobe_arm_combine(insn, KSTROBE_ARM_ADD_REGISTER, RD(word), RN(word), RM(word),
				    op == OP_ADD ? 1 << shift : -(1 << shift));
	else
		kstrobe_arm_compute(insn, REG_IF_ANY(RD(word)), REG_IF_ANY(RN(word)) | REG(RM(word)));
}

static uint32_t twelve_bits(uint32_t word)
{
	return FLAG(word, 26) << 11 | FIELD(word, 14, 12) << 8 | FIELD(word, 7, 0);
}

/* The twelve bits are a byte that is either repeated or rotated. */
static uint32_t expand(uint32_t bits)
{
	static const uint32_t patterns[] = { 1, 0x00010001, 0x01000100, 0x01010101 };

	if (!FIELD(bits, 11, 10))
		return FIELD(bits, 7, 0) * patterns[FIELD(bits, 9, 8)];
	return (0x80 | FIELD(bits, 6, 0)) << (32 - FIELD(bits, 11, 7));
}

static void process_expanded(struct kstrobe_arm_insn *insn, uint32_t word)
{
	unsigned int op = FIELD(word, 24, 21);
	uint32_t value = expand(twelve_bits(word));

	if (RD(word) == PC && op == OP_SUB)
		kstrobe_arm_operate(insn, KSTROBE_ARM_COMPARE, 0, RN(word), (int32_t)value);
	else if (RD(word) != PC && RN(word) != PC && (op == OP_ADD || op == OP_SUB))
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, RD(word), RN(word), (int32_t)(op == OP_ADD ? value : -value));
	else if (RD(word) != PC && RN(word) == PC && (op == OP_ORR || op == OP_ORN))
		kstrobe_arm_operate(insn, KSTROBE_ARM_SET, RD(word), 0, (int32_t)(op == OP_ORR ? value : ~value));
	else if (RD(word) != PC && RD(word) == RN(word) && (op == OP_ORR || op == OP_BIC) && value < 4)
		kstrobe_arm_operate(insn, KSTROBE_ARM_TAG, RD(word), RN(word), 0);
	else
		kstrobe_arm_compute(insn, REG_IF_ANY(RD(word)), REG_IF_ANY(RN(word)));
}

static void process_plain(struct kstrobe_arm_insn *insn, uint32_t word)
{
	int32_t value = (int32_t)twelve_bits(word);
	unsigned int op = FIELD(word, 24, 20);

	if (RD(word) == PC || op & 1)
		insn->op = KSTROBE_ARM_UNDEFINED;
	else if (op == 0 || op == 10)
		kstrobe_arm_operate(insn, KSTROBE_ARM_ADD_IMMEDIATE, RD(word), RN(word), op ? -value : value);
	else if (op == 4 || op == 12)
		kstrobe_arm_operate(insn, op == 4 ? KSTROBE_ARM_SET : KSTROBE_ARM_SET_TOP, RD(word), 0,
				    (int32_t)RN(word) << 12 | value);
	else
		kstrobe_arm_compute(insn, REG(RD(word)), REG_IF_ANY(RN(word)));
}

static void control(struct kstrobe_arm_insn *insn, uint32_t word)
{
	unsigned int op = FIELD(word, 26, 20);

	if (op == 0x7f)
		insn->op = KSTROBE_ARM_TRAP;
	else if (op > 0x3f)
		insn->op = KSTROBE_ARM_UNDEFINED;
	else if (op >= 0x3e)	/* mrs */
		insn->writes = REG_IF_ANY(RD(word));
	else if (op == 0x3a && !FIELD(word, 10, 0))
		insn->op = KSTROBE_ARM_NOP;
}

static void branch(struct kstrobe_arm_insn *insn, uint32_t word)
{
	uint32_t sign = FLAG(word, 26), first = FLAG(word, 13), second = FLAG(word, 11), low = FIELD(word, 10, 0) << 1;

	if (FLAG(word, 14) || FLAG(word, 12)) {
		kstrobe_arm_go(insn, FLAG(word, 14) ? KSTROBE_ARM_CALL : KSTROBE_ARM_BRANCH, sign << 24 |
			       (first == sign) << 23 | (second == sign) << 22 | FIELD(word, 25, 16) << 12 | low, 25);
		insn->exchanges = !FLAG(word, 12);
		if (insn->exchanges && FLAG(word, 0))
			insn->op = KSTROBE_ARM_UNDEFINED;
	} else if (FIELD(word, 25, 22) < KSTROBE_ARM_ALWAYS) {
		insn->condition = FIELD(word, 25, 22);
		kstrobe_arm_go(insn, KSTROBE_ARM_BRANCH, sign << 20 | second << 19 | first << 18 | FIELD(word, 21, 16) << 12 | low, 21);
	} else {
		control(insn, word);
	}
}

static void access_single(struct kstrobe_arm_insn *insn, uint32_t word)
{
	const struct kstrobe_arm_indexing indexing = { FLAG(word, 10), FLAG(word, 9), FLAG(word, 8) };
	const struct kstrobe_arm_indexing by_literal = { .before = true, .upwards = FLAG(word, 23) };
	uint32_t size = 1U << FIELD(word, 22, 21);
	bool loads = FLAG(word, 20);
	bool is_by_register = RN(word) != PC && !FLAG(word, 23) && !FLAG(word, 11);

	if (FLAG(word, 24) && !loads)
		kstrobe_arm_vector_access(insn, word);
	else if (size > 4 || (size == 4 && FLAG(word, 24)) || (!loads && (RN(word) == PC || RT(word) == PC)) ||
		 (is_by_register && FIELD(word, 10, 6)))
		insn->op = KSTROBE_ARM_UNDEFINED;
	else if (RN(word) == PC || FLAG(word, 23))
		access_one(insn, loads, RT(word), RN(word), size, FIELD(word, 11, 0), by_literal);
	else if (FLAG(word, 11))
		access_one(insn, loads, RT(word), RN(word), size, FIELD(word, 7, 0), indexing);
	else if (loads && size == 4 && FIELD(word, 5, 4) == 2)
		kstrobe_arm_combine(insn, KSTROBE_ARM_LOAD_INDEXED, RT(word), RN(word), RM(word), 0);
	else
		kstrobe_arm_compute(insn, !loads ? 0 : size == 4 ? REG(RT(word)) : REG_IF_ANY(RT(word)),
				    REG(RN(word)) | REG(RM(word)));
}

/* These are shifts by a register, extensions, multiplications and divisions. */
static void process_other(struct kstrobe_arm_insn *insn, uint32_t word)
{
	if (RD(word) == PC || (!FLAG(word, 24) && RT(word) != PC))
		insn->op = KSTROBE_ARM_UNDEFINED;
	else
		kstrobe_arm_compute(insn, REG(RD(word)) | (FIELD(word, 24, 23) == 3 ? REG_IF_ANY(RT(word)) : 0),
				    REG_IF_ANY(RN(word)) | REG(RM(word)));
}

static void decode_wide(struct kstrobe_arm_insn *insn, uint32_t word)
{
	switch (FIELD(word, 28, 25)) {
	case 4:
		return access_several(insn, word);
	case 5:
		return process_register(insn, word);
	case 6: case 7:
		/* What is left of these, and all of the last two cases, work on vector registers alone. */
		if (FIELD(word, 25, 24) != 3)
			kstrobe_arm_coprocessor(insn, word);
		return;
	case 8 ... 11:
		if (FLAG(word, 15))
			return branch(insn, word);
		return FLAG(word, 25) ? process_plain(insn, word) : process_expanded(insn, word);
	case 12:
		return access_single(insn, word);
	case 13:
		return process_other(insn, word);
	default:
		return;
	}
}

/* These count from the word that the pc lies in. */
static bool aligns_pc(const struct kstrobe_arm_insn *insn, uint32_t first)
{
	if (insn->op == KSTROBE_ARM_ADD_IMMEDIATE)
		return insn->rn == KSTROBE_ARM_PC && FIELD(first, 15, 10) != 0x11;
	return insn->exchanges || (insn->op == KSTROBE_ARM_LOAD && insn->rn == KSTROBE_ARM_PC);
}

struct kstrobe_arm_insn kstrobe_thumb_decode(struct kstrobe_bytes code, uint32_t address, uint8_t *it_state)
{
	uint32_t first = kstrobe_read_uint(&code, 2);
	struct kstrobe_arm_insn insn = {
		.length = FIELD(first, 15, 11) >= 29 ? 4 : 2,
		.condition = *it_state ? MIN(*it_state >> 4, KSTROBE_ARM_ALWAYS) : KSTROBE_ARM_ALWAYS,
	};

	if (insn.length == 4)
		decode_wide(&insn, first << 16 | kstrobe_read_uint(&code, 2));
	else
		decode_narrow(&insn, first);
	if (code.bad || (insn.op == KSTROBE_ARM_IF_THEN && *it_state))
		insn.op = KSTROBE_ARM_UNDEFINED;
	if (aligns_pc(&insn, first))
		insn.immediate -= (int32_t)(address & 2);

	if (insn.op == KSTROBE_ARM_IF_THEN)
		*it_state = insn.immediate;
	else
		*it_state = *it_state & 7 ? (*it_state & 0xe0) | (*it_state << 1 & 0x1f) : 0;
	return insn;
}
