// SPDX-License-Identifier: GPL-2.0-only
/* Sorts A64 instructions by whether they would do the same at another address. */
#include "base/bytes.h"
#include "isa/a64_decode.h"

/* The first row that fits holds. The encodings are those of the Arm ARM, section C4.1. */
static const struct {
	uint32_t mask, value;
	enum kstrobe_a64_class class;
} encodings[] = {
	{ 0x7c000000, 0x14000000, KSTROBE_A64_BRANCH },
	{ 0xff000000, 0x54000000, KSTROBE_A64_BRANCH_ON_FLAGS },
	{ 0x7e000000, 0x34000000, KSTROBE_A64_BRANCH_ON_ZERO },
	{ 0x7e000000, 0x36000000, KSTROBE_A64_BRANCH_ON_BIT },
	{ 0xffdffc1f, 0xd61f0000, KSTROBE_A64_BRANCH_TO_REGISTER },	/* br, blr */
	{ 0xfffffc1f, 0xd65f0000, KSTROBE_A64_BRANCH_TO_REGISTER },	/* ret */
	{ 0xfe000000, 0xd6000000, KSTROBE_A64_OTHER_BRANCH },
	{ 0xff000000, 0xd4000000, KSTROBE_A64_EXCEPTION },

	{ 0xffffffff, 0xd503201f, KSTROBE_A64_NOP },
	{ 0xffffffff, 0xd50320ff, KSTROBE_A64_MARK },			/* xpaclri */
	{ 0xffffffbf, 0xd503211f, KSTROBE_A64_MARK },			/* pacia1716, pacib1716 */
	{ 0xffffff9f, 0xd503231f, KSTROBE_A64_MARK },			/* paciaz to pacibsp */
	{ 0xffffff3f, 0xd503241f, KSTROBE_A64_MARK },			/* bti */
	{ 0xfffff01f, 0xd503201f, KSTROBE_A64_OTHER_HINT },
	{ 0xfff8f01f, 0xd500401f, KSTROBE_A64_WRITE_SYSTEM },		/* to a field of PSTATE */
	{ 0xfff00000, 0xd5100000, KSTROBE_A64_WRITE_SYSTEM },
	{ 0xffffffe0, 0xd53b4220, KSTROBE_A64_READ_MASKS },
	{ 0xffc00000, 0xd5000000, KSTROBE_A64_SYSTEM },

	{ 0x1f000000, 0x10000000, KSTROBE_A64_ADDRESS },
	{ 0xff000000, 0xd8000000, KSTROBE_A64_OTHER_LITERAL },		/* prfm */
	{ 0x3f000000, 0x18000000, KSTROBE_A64_LOAD_LITERAL },
	{ 0x3f000000, 0x1c000000, KSTROBE_A64_OTHER_LITERAL },

	{ 0xbfa00000, 0x08200000, KSTROBE_A64_PAIR_SWAP },
	{ 0x3fc00000, 0x08400000, KSTROBE_A64_LOAD_EXCLUSIVE },
	{ 0x3fc00000, 0x08000000, KSTROBE_A64_STORE_EXCLUSIVE },
	{ 0x3fc00000, 0x08c00000, KSTROBE_A64_ORDERED_LOAD },
	{ 0x3b200c00, 0x19000400, KSTROBE_A64_COPY_OR_SET },
	{ 0x0a000000, 0x08000000, KSTROBE_A64_MEMORY },
};

static uint32_t field(uint32_t opcode, unsigned int low, unsigned int width)
{
	return opcode >> low & ((1U << width) - 1);
}

static int64_t words_at(uint32_t opcode, unsigned int low, unsigned int width)
{
	return kstrobe_sign_extend(field(opcode, low, width), width) * 4;
}

static void decode_operands(uint32_t opcode, struct kstrobe_a64_insn *insn)
{
	bool top = field(opcode, 31, 1);

	insn->reg = field(opcode, 0, 5);
	insn->displacement = words_at(opcode, 5, 19);
	switch (insn->class) {
	case KSTROBE_A64_BRANCH:
		insn->displacement = words_at(opcode, 0, 26);
		insn->links = top;
		break;
	case KSTROBE_A64_BRANCH_ON_FLAGS:
		insn->condition = field(opcode, 0, 4);
		break;
	case KSTROBE_A64_BRANCH_ON_ZERO:
		insn->size = top ? 8 : 4;
		insn->on_set = field(opcode, 24, 1);
		break;
	case KSTROBE_A64_BRANCH_ON_BIT:
		insn->displacement = words_at(opcode, 5, 14);
		insn->bit = top << 5 | field(opcode, 19, 5);
		insn->on_set = field(opcode, 24, 1);
		break;
	case KSTROBE_A64_BRANCH_TO_REGISTER:
		insn->reg = field(opcode, 5, 5);
		insn->links = field(opcode, 21, 1);
		break;
	case KSTROBE_A64_ADDRESS:
		insn->by_page = top;
		insn->displacement = (insn->displacement + field(opcode, 29, 2)) * (top ? 4096 : 1);
		break;
	default:
		insn->size = field(opcode, 30, 1) ? 8 : 4;
		insn->extends_sign = top;
		break;
	}
}

struct kstrobe_a64_insn kstrobe_a64_decode(uint32_t opcode)
{
	struct kstrobe_a64_insn insn = { KSTROBE_A64_DATA, KSTROBE_A64_STEP };
	size_t i = 0;

	while (i < ARRAY_SIZE(encodings) && (opcode & encodings[i].mask) != encodings[i].value)
		i++;
	if (i < ARRAY_SIZE(encodings))
		insn.class = encodings[i].class;

	if (insn.class >= KSTROBE_A64_LOAD_EXCLUSIVE) {
		insn.treatment = KSTROBE_A64_REJECT;
	} else if (insn.class >= KSTROBE_A64_BRANCH) {
		insn.treatment = KSTROBE_A64_SIMULATE;
		decode_operands(opcode, &insn);
	}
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
