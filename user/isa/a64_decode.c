// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decodes A64 instructions. The encodings and their groups are those of the Arm ARM, section C4.1.
 */
#include "base/bytes.h"
#include "isa/a64_decode.h"

/* In each table the first row that fits holds, and the last row fits any instruction. */
struct encoding {
	uint32_t mask, value;
	enum kstrobe_a64_class class;
	enum kstrobe_a64_op op;
};

#define ROW(row_mask, row_value, class_name, op_name) {				\
	.mask = (row_mask), .value = (row_value),				\
	.class = KSTROBE_A64_##class_name, .op = KSTROBE_A64_OP_##op_name,	\
}

static const struct encoding data_encodings[] = {
	ROW(0xbf800000, 0x91000000, DATA, ADD_IMMEDIATE),
	ROW(0xffe0ffe0, 0xaa0003e0, DATA, COPY),		/* orr with the zero register */
	ROW(0xbfe0fc00, 0x8b206000, DATA, ADD_REGISTER),	/* with uxtx, and no shift */
	ROW(0xbfe00000, 0x8b200000, DATA, COMPUTE_SP),		/* with other extensions */
	ROW(0xff800000, 0x92000000, DATA, COMPUTE_SP),		/* and, with an immediate */
	ROW(0x7f800000, 0x52800000, DATA, MOVE_ZERO),
	ROW(0x7f800000, 0x72800000, DATA, MOVE_KEEP),
	ROW(0x1f000000, 0x10000000, ADDRESS, COMPUTE),
	ROW(0x1fe00000, 0x1a400000, DATA, OTHER),		/* ccmp, ccmn */
	ROW(0x00000000, 0x00000000, DATA, COMPUTE),
};

static const struct encoding control_encodings[] = {
	ROW(0xfc000000, 0x14000000, BRANCH, JUMP),
	ROW(0xfc000000, 0x94000000, BRANCH, CALL),
	ROW(0xff000000, 0x54000000, BRANCH_ON_FLAGS, JUMP_IF),
	ROW(0x7e000000, 0x34000000, BRANCH_ON_ZERO, JUMP_IF),
	ROW(0x7e000000, 0x36000000, BRANCH_ON_BIT, JUMP_IF),
	ROW(0xfffffc1f, 0xd61f0000, BRANCH_TO_REGISTER, JUMP_REGISTER),
	ROW(0xfffffc1f, 0xd63f0000, BRANCH_TO_REGISTER, CALL_REGISTER),
	ROW(0xfffffc1f, 0xd65f0000, BRANCH_TO_REGISTER, RETURN),
	ROW(0xfee00000, 0xd6000000, OTHER_BRANCH, JUMP_REGISTER),	/* braa and the like */
	ROW(0xfee00000, 0xd6200000, OTHER_BRANCH, CALL_REGISTER),	/* blraa and the like */
	ROW(0xfee00000, 0xd6400000, OTHER_BRANCH, RETURN),		/* retaa, retab */
	ROW(0xfe000000, 0xd6000000, OTHER_BRANCH, UNDEFINED),		/* undefined in user mode */
	ROW(0xffe0001f, 0xd4000001, EXCEPTION, SYSTEM_CALL),
	ROW(0xff000000, 0xd4000000, EXCEPTION, TRAP),

	ROW(0xffffffff, 0xd503201f, NOP, OTHER),
	ROW(0xffffffbf, 0xd503233f, MARK, SIGN_RETURN),
	ROW(0xffffffff, 0xd503245f, MARK, CALL_TARGET),
	ROW(0xffffffff, 0xd50320ff, MARK, OTHER),			/* xpaclri */
	ROW(0xffffffbf, 0xd503211f, MARK, OTHER),			/* pacia1716, pacib1716 */
	ROW(0xffffffbf, 0xd503231f, MARK, OTHER),			/* paciaz, pacibz */
	ROW(0xffffff3f, 0xd503241f, MARK, OTHER),			/* the other forms of bti */
	ROW(0xfffff01f, 0xd503201f, OTHER_HINT, OTHER),
	ROW(0xfff8f01f, 0xd500401f, WRITE_SYSTEM, OTHER),		/* to a field of PSTATE */
	ROW(0xfff00000, 0xd5100000, WRITE_SYSTEM, OTHER),
	ROW(0xffffffe0, 0xd53b4220, READ_MASKS, OTHER),
	ROW(0xffc00000, 0xd5000000, SYSTEM, OTHER),
	ROW(0x00000000, 0x00000000, DATA, UNDEFINED),
};

/* decode_transfer() goes on to find the operation of a plain load or store. */
static const struct encoding memory_encodings[] = {
	ROW(0xff000000, 0xd8000000, OTHER_LITERAL, OTHER),		/* prfm */
	ROW(0x3f000000, 0x18000000, LOAD_LITERAL, COMPUTE),
	ROW(0x3f000000, 0x1c000000, OTHER_LITERAL, OTHER),
	ROW(0xbfa00000, 0x08200000, PAIR_SWAP, OTHER),
	ROW(0x3fc00000, 0x08400000, LOAD_EXCLUSIVE, OTHER),
	ROW(0x3fc00000, 0x08000000, STORE_EXCLUSIVE, OTHER),
	ROW(0x3fc00000, 0x08c00000, ORDERED_LOAD, OTHER),
	ROW(0x3b200c00, 0x19000400, COPY_OR_SET, OTHER),
	ROW(0x00000000, 0x00000000, MEMORY, OTHER),
};

static const struct encoding reserved_encodings[] = {
	ROW(0xffffffff, 0x00000000, DATA, ZERO_WORD),
	ROW(0x00000000, 0x00000000, DATA, UNDEFINED),
};

static const struct encoding vector_encodings[] = {
	ROW(0xffa0f800, 0x04205000, DATA, COMPUTE_SP),			/* SVE's addvl and addpl */
	ROW(0x00000000, 0x00000000, DATA, OTHER),
};

/* Bits 25 to 28 of an instruction choose its group. */
static const struct encoding *const groups[16] = {
	reserved_encodings, reserved_encodings, vector_encodings, reserved_encodings,
	memory_encodings, data_encodings, memory_encodings, vector_encodings,
	data_encodings, data_encodings, control_encodings, control_encodings,
	memory_encodings, data_encodings, memory_encodings, vector_encodings,
};

static uint32_t field(uint32_t opcode, unsigned int low, unsigned int width)
{
	return opcode >> low & ((1U << width) - 1);
}

static int32_t signed_field(uint32_t opcode, unsigned int low, unsigned int width)
{
	return (int32_t)kstrobe_sign_extend(field(opcode, low, width), width);
}

static int64_t displacement_field(uint32_t opcode, unsigned int low, unsigned int width)
{
	return (int64_t)signed_field(opcode, low, width) * KSTROBE_A64_LENGTH;
}

static void decode_arithmetic(uint32_t opcode, struct kstrobe_a64_insn *insn)
{
	insn->subtracts = field(opcode, 30, 1);
	insn->second_reg = field(opcode, 16, 5);
	if (insn->op == KSTROBE_A64_OP_ADD_IMMEDIATE) {
		insn->immediate = (int32_t)(field(opcode, 10, 12) << 12 * field(opcode, 22, 1));
	} else {
		insn->immediate = (int32_t)field(opcode, 5, 16);
		insn->bit = 16 * field(opcode, 21, 2);
	}
}

/* Decodes ld1 to ld4 and st1 to st4 that go on to add to their base. */
static void decode_structures(uint32_t opcode, struct kstrobe_a64_insn *insn)
{
	static const uint8_t nr_vectors[16] = { 4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2 };
	bool is_one_lane = field(opcode, 24, 1), adds_register = field(opcode, 16, 5) != 31;

	if (is_one_lane || adds_register) {
		insn->op = KSTROBE_A64_OP_COMPUTE_SP;
		insn->reg = insn->base;
		return;
	}
	insn->op = field(opcode, 22, 1) ? KSTROBE_A64_OP_LOAD : KSTROBE_A64_OP_STORE;
	insn->writeback = KSTROBE_A64_POST_INDEX;
	insn->immediate = nr_vectors[field(opcode, 12, 4)] * (8 << field(opcode, 30, 1));
}

/* Decodes a load or a store of one or two registers with an immediate offset, and no other. */
static void decode_transfer(uint32_t opcode, struct kstrobe_a64_insn *insn)
{
	unsigned int size = field(opcode, 30, 2), mode = 0, nr_regs = 1;
	bool is_vector = field(opcode, 26, 1), loads = field(opcode, 22, 2);

	insn->size = 1 << size;
	if ((opcode & 0x3a000000) == 0x28000000) {		/* a pair */
		mode = field(opcode, 23, 2);
		nr_regs = 2;
		loads = field(opcode, 22, 1);
		insn->second_reg = field(opcode, 10, 5);
		insn->size = size == 2 ? 8 : 4;
		insn->immediate = signed_field(opcode, 15, 7) *
				  (4 << (is_vector ? size : size >> 1));
	} else if ((opcode & 0x3b200000) == 0x38000000) {	/* an unscaled offset */
		mode = field(opcode, 10, 2);
		insn->immediate = signed_field(opcode, 12, 9);
	} else if ((opcode & 0x3b000000) == 0x39000000) {	/* a scaled offset */
		insn->immediate = (int32_t)(field(opcode, 10, 12) << size);
	} else {
		return;
	}

	insn->op = loads ? KSTROBE_A64_OP_LOAD : KSTROBE_A64_OP_STORE;
	insn->nr_regs = is_vector ? 0 : nr_regs;
	if (mode == 1)
		insn->writeback = KSTROBE_A64_POST_INDEX;
	else if (mode == 3)
		insn->writeback = KSTROBE_A64_PRE_INDEX;
}

static void decode_operands(uint32_t opcode, struct kstrobe_a64_insn *insn)
{
	bool top = field(opcode, 31, 1);

	insn->reg = field(opcode, 0, 5);
	insn->base = field(opcode, 5, 5);
	insn->links = insn->op == KSTROBE_A64_OP_CALL || insn->op == KSTROBE_A64_OP_CALL_REGISTER;
	switch (insn->class) {
	case KSTROBE_A64_DATA:
		decode_arithmetic(opcode, insn);
		break;
	case KSTROBE_A64_MEMORY:
		if ((opcode & 0xbe800000) == 0x0c800000)
			decode_structures(opcode, insn);
		else
			decode_transfer(opcode, insn);
		break;
	case KSTROBE_A64_BRANCH:
		insn->displacement = displacement_field(opcode, 0, 26);
		break;
	case KSTROBE_A64_BRANCH_ON_FLAGS:
		insn->displacement = displacement_field(opcode, 5, 19);
		insn->condition = field(opcode, 0, 4);
		break;
	case KSTROBE_A64_BRANCH_ON_ZERO:
		insn->displacement = displacement_field(opcode, 5, 19);
		insn->size = top ? 8 : 4;
		insn->on_set = field(opcode, 24, 1);
		break;
	case KSTROBE_A64_BRANCH_ON_BIT:
		insn->displacement = displacement_field(opcode, 5, 14);
		insn->bit = top << 5 | field(opcode, 19, 5);
		insn->on_set = field(opcode, 24, 1);
		break;
	case KSTROBE_A64_BRANCH_TO_REGISTER:
		insn->reg = insn->base;
		break;
	case KSTROBE_A64_OTHER_BRANCH:
		insn->reg = insn->op == KSTROBE_A64_OP_RETURN ? KSTROBE_A64_LR : insn->base;
		break;
	case KSTROBE_A64_ADDRESS:
		insn->by_page = top;
		insn->displacement = displacement_field(opcode, 5, 19) + field(opcode, 29, 2);
		if (insn->by_page)
			insn->displacement *= 4096;
		break;
	case KSTROBE_A64_LOAD_LITERAL:
	case KSTROBE_A64_OTHER_LITERAL:
		insn->displacement = displacement_field(opcode, 5, 19);
		insn->size = field(opcode, 30, 1) ? 8 : 4;
		insn->extends_sign = top;
		break;
	default:
		break;
	}
}

static enum kstrobe_a64_treatment treatment_of(enum kstrobe_a64_class class)
{
	if (class >= KSTROBE_A64_LOAD_EXCLUSIVE)
		return KSTROBE_A64_REJECT;
	return class >= KSTROBE_A64_BRANCH ? KSTROBE_A64_SIMULATE : KSTROBE_A64_STEP;
}

struct kstrobe_a64_insn kstrobe_a64_decode(uint32_t opcode)
{
	const struct encoding *encoding = groups[field(opcode, 25, 4)];
	struct kstrobe_a64_insn insn;

	while ((opcode & encoding->mask) != encoding->value)
		encoding++;
	insn = (struct kstrobe_a64_insn) {
		.class = encoding->class,
		.treatment = treatment_of(encoding->class),
		.op = encoding->op,
	};
	decode_operands(opcode, &insn);
	return insn;
}

const char *kstrobe_a64_describe(enum kstrobe_a64_class class)
{
	static const char *const descriptions[] = {
		[KSTROBE_A64_DATA] = "a data operation",
		[KSTROBE_A64_MEMORY] = "a memory access",
		[KSTROBE_A64_ORDERED_LOAD] = "a load-acquire",
		[KSTROBE_A64_SYSTEM] = "a system instruction",
		[KSTROBE_A64_NOP] = "a nop",
		[KSTROBE_A64_MARK] = "a landing pad or pointer signature",
		[KSTROBE_A64_BRANCH] = "a branch",
		[KSTROBE_A64_BRANCH_ON_FLAGS] = "a conditional branch",
		[KSTROBE_A64_BRANCH_ON_ZERO] = "a compare and branch",
		[KSTROBE_A64_BRANCH_ON_BIT] = "a test and branch",
		[KSTROBE_A64_BRANCH_TO_REGISTER] = "a branch to a register",
		[KSTROBE_A64_ADDRESS] = "a PC-relative address",
		[KSTROBE_A64_LOAD_LITERAL] = "a literal load",
		[KSTROBE_A64_LOAD_EXCLUSIVE] = "a load-exclusive",
		[KSTROBE_A64_STORE_EXCLUSIVE] = "a store-exclusive",
		[KSTROBE_A64_PAIR_SWAP] = "a compare and swap of a pair",
		[KSTROBE_A64_OTHER_LITERAL] = "a prefetch or vector load of a literal",
		[KSTROBE_A64_OTHER_BRANCH] = "an exception return or authenticating branch",
		[KSTROBE_A64_EXCEPTION] = "an instruction that raises an exception",
		[KSTROBE_A64_WRITE_SYSTEM] = "a write to a system register",
		[KSTROBE_A64_READ_MASKS] = "a read of the interrupt masks",
		[KSTROBE_A64_OTHER_HINT] = "a hint that waits, signals or authenticates",
		[KSTROBE_A64_COPY_OR_SET] = "a part of a memory copy or set",
	};

	return descriptions[class];
}
