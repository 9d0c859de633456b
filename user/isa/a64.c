// SPDX-License-Identifier: GPL-2.0-only
/* What A64 instructions do to the general registers and to the flow of control. */
#include "isa/a64_decode.h"
#include "isa/isa.h"

static bool holds_constant(const struct kstrobe_constants *constants, unsigned int reg)
{
	return constants->has_constant && constants->constant_reg == reg;
}

/* Notes a write to an operand in which 31 is the zero register. */
static void overwrite(struct kstrobe_insn *insn, unsigned int reg)
{
	if (reg != KSTROBE_A64_ZR)
		kstrobe_insn_add_move(insn, KSTROBE_MOVE_OVERWRITE, reg, 0, 0);
}

static void add(struct kstrobe_insn *insn, const struct kstrobe_a64_insn *a64, int32_t amount)
{
	kstrobe_insn_add_move(insn, KSTROBE_MOVE_COPY, a64->reg, a64->base,
			      a64->subtracts ? -amount : amount);
}

static void transfer_one(struct kstrobe_insn *insn, const struct kstrobe_a64_insn *a64,
			 unsigned int index)
{
	int32_t offset = a64->writeback == KSTROBE_A64_POST_INDEX ? 0 : a64->immediate;
	unsigned int reg = index ? a64->second_reg : a64->reg;
	bool is_word = a64->size == sizeof(uint64_t) && reg != KSTROBE_A64_ZR;

	offset += (int32_t)(index * a64->size);
	if (a64->op == KSTROBE_A64_OP_STORE)
		kstrobe_insn_add_move(insn, KSTROBE_MOVE_STORE, is_word ? reg : KSTROBE_NO_REG,
				      a64->base, offset);
	else if (is_word)
		kstrobe_insn_add_move(insn, KSTROBE_MOVE_LOAD, reg, a64->base, offset);
	else
		overwrite(insn, reg);
}

static void transfer(struct kstrobe_insn *insn, const struct kstrobe_a64_insn *a64)
{
	/* If the first of a pair is also the base, the second has to be loaded before it. */
	bool is_reversed = a64->op == KSTROBE_A64_OP_LOAD && a64->reg == a64->base;
	unsigned int i;

	for (i = 0; i < a64->nr_regs; i++)
		transfer_one(insn, a64, is_reversed ? a64->nr_regs - 1 - i : i);
	if (a64->writeback != KSTROBE_A64_NO_WRITEBACK)
		kstrobe_insn_add_move(insn, KSTROBE_MOVE_COPY, a64->base, a64->base, a64->immediate);
}

static void add_moves(struct kstrobe_insn *insn, const struct kstrobe_a64_insn *a64,
		      const struct kstrobe_constants *constants)
{
	switch (a64->op) {
	case KSTROBE_A64_OP_COMPUTE:
	case KSTROBE_A64_OP_MOVE_ZERO:
	case KSTROBE_A64_OP_MOVE_KEEP:
		overwrite(insn, a64->reg);
		break;
	case KSTROBE_A64_OP_COMPUTE_SP:
		kstrobe_insn_add_move(insn, KSTROBE_MOVE_OVERWRITE, a64->reg, 0, 0);
		break;
	case KSTROBE_A64_OP_COPY:
		if (a64->reg == KSTROBE_A64_ZR || a64->second_reg == KSTROBE_A64_ZR)
			overwrite(insn, a64->reg);
		else
			kstrobe_insn_add_move(insn, KSTROBE_MOVE_COPY, a64->reg, a64->second_reg, 0);
		break;
	case KSTROBE_A64_OP_ADD_IMMEDIATE:
		add(insn, a64, a64->immediate);
		break;
	case KSTROBE_A64_OP_ADD_REGISTER:
		if (holds_constant(constants, a64->second_reg))
			add(insn, a64, constants->constant);
		else
			kstrobe_insn_add_move(insn, KSTROBE_MOVE_OVERWRITE, a64->reg, 0, 0);
		break;
	case KSTROBE_A64_OP_LOAD:
	case KSTROBE_A64_OP_STORE:
		transfer(insn, a64);
		break;
	case KSTROBE_A64_OP_CALL:
	case KSTROBE_A64_OP_CALL_REGISTER:
		overwrite(insn, KSTROBE_A64_LR);
		break;
	case KSTROBE_A64_OP_JUMP_REGISTER:
	case KSTROBE_A64_OP_RETURN:
		if (a64->reg != KSTROBE_A64_ZR)
			insn->jump = (struct kstrobe_move) { .kind = KSTROBE_MOVE_COPY, .base = a64->reg };
		break;
	case KSTROBE_A64_OP_SYSTEM_CALL:
		overwrite(insn, 0);
		break;
	default:
		break;
	}
}

/* Constants are tracked because the size of a large frame is put in a register first. */
static void update_constants(struct kstrobe_constants *constants, const struct kstrobe_insn *insn,
			     const struct kstrobe_a64_insn *a64)
{
	bool keeps = a64->op == KSTROBE_A64_OP_MOVE_KEEP && holds_constant(constants, a64->reg);
	uint64_t value;

	if (constants->has_constant && kstrobe_insn_writes(insn, constants->constant_reg))
		constants->has_constant = false;
	if (a64->by_page && a64->reg == KSTROBE_A64_IP0)
		constants->has_got_page = true;
	if (a64->op != KSTROBE_A64_OP_MOVE_ZERO && !keeps)
		return;

	value = (uint64_t)a64->immediate << a64->bit;
	if (keeps)
		value |= (uint64_t)constants->constant & ~(0xffffULL << a64->bit);
	if (value <= INT32_MAX) {
		constants->has_constant = true;
		constants->constant_reg = a64->reg;
		constants->constant = (int32_t)value;
	}
}

static enum kstrobe_flow flow_of(const struct kstrobe_a64_insn *a64,
				 const struct kstrobe_constants *constants)
{
	switch (a64->op) {
	case KSTROBE_A64_OP_ZERO_WORD:
		return KSTROBE_FLOW_FILLER;
	case KSTROBE_A64_OP_UNDEFINED:
		return KSTROBE_FLOW_INVALID;
	case KSTROBE_A64_OP_JUMP:
		return KSTROBE_FLOW_JUMP;
	case KSTROBE_A64_OP_JUMP_IF:
		return KSTROBE_FLOW_BRANCH;
	case KSTROBE_A64_OP_CALL:
	case KSTROBE_A64_OP_CALL_REGISTER:
		return KSTROBE_FLOW_CALL;
	case KSTROBE_A64_OP_JUMP_REGISTER:
		if (constants->has_got_page &&
		    (a64->reg == KSTROBE_A64_IP0 || a64->reg == KSTROBE_A64_IP1))
			return KSTROBE_FLOW_STUB;
		return KSTROBE_FLOW_SWITCH;
	case KSTROBE_A64_OP_RETURN:
		return KSTROBE_FLOW_RETURN;
	case KSTROBE_A64_OP_TRAP:
		return KSTROBE_FLOW_TRAP;
	default:
		return a64->class == KSTROBE_A64_NOP ? KSTROBE_FLOW_PADDING : KSTROBE_FLOW_NEXT;
	}
}

/* A function starts with a landing pad, by signing x30, or by storing its frame record. */
static bool starts_function(const struct kstrobe_a64_insn *a64)
{
	if (a64->op == KSTROBE_A64_OP_STORE)
		return a64->base == KSTROBE_A64_SP && a64->nr_regs == 2 &&
		       a64->reg == KSTROBE_A64_FP && a64->second_reg == KSTROBE_A64_LR;
	return a64->op == KSTROBE_A64_OP_SIGN_RETURN || a64->op == KSTROBE_A64_OP_CALL_TARGET;
}

/* A new thread pops its function from its new stack, and calls that function with no frame. */
static bool starts_thread(const struct kstrobe_frame *frame, const struct kstrobe_insn *insn)
{
	if (frame->sp == KSTROBE_UNKNOWN)
		return false;
	return frame->sp < 0 || (!frame->sp && insn->flow == KSTROBE_FLOW_CALL && !insn->has_target);
}

static struct kstrobe_insn decode(struct kstrobe_bytes code, struct kstrobe_constants *constants)
{
	struct kstrobe_a64_insn a64 = kstrobe_a64_decode(kstrobe_read_u32(&code));
	struct kstrobe_insn insn;

	if (code.bad)
		a64.op = KSTROBE_A64_OP_UNDEFINED;
	insn = (struct kstrobe_insn) {
		.flow = flow_of(&a64, constants),
		.length = KSTROBE_A64_LENGTH,
		.is_system_call = a64.op == KSTROBE_A64_OP_SYSTEM_CALL,
		.has_target = a64.op == KSTROBE_A64_OP_JUMP || a64.op == KSTROBE_A64_OP_JUMP_IF ||
			      a64.op == KSTROBE_A64_OP_CALL,
		.target = a64.displacement,
		.starts_function = starts_function(&a64),
	};
	add_moves(&insn, &a64, constants);
	update_constants(constants, &insn, &a64);
	return insn;
}

static struct kstrobe_operands operands(struct kstrobe_bytes code)
{
	struct kstrobe_a64_insn a64 = kstrobe_a64_decode(kstrobe_read_u32(&code));

	return (struct kstrobe_operands) {
		.has_reference = a64.class == KSTROBE_A64_LOAD_LITERAL ||
				 a64.class == KSTROBE_A64_OTHER_LITERAL ||
				 (a64.class == KSTROBE_A64_ADDRESS && !a64.by_page),
		.reference = a64.displacement,
		/* "mov sp, xN" is an addition of zero. */
		.loads_sp = a64.op == KSTROBE_A64_OP_ADD_IMMEDIATE && !a64.subtracts &&
			    a64.reg == KSTROBE_A64_SP && a64.base != KSTROBE_A64_FP &&
			    a64.base != KSTROBE_A64_SP,
		.return_reg = a64.op == KSTROBE_A64_OP_RETURN ? a64.reg : 0,
	};
}

static int64_t jump_distance(struct kstrobe_bytes code)
{
	struct kstrobe_a64_insn a64 = kstrobe_a64_decode(kstrobe_read_u32(&code));

	return a64.op == KSTROBE_A64_OP_JUMP ? a64.displacement : 0;
}

static size_t skip_to_sp(struct kstrobe_bytes code)
{
	size_t at, size = kstrobe_bytes_left(&code);

	for (at = 0; at + KSTROBE_A64_LENGTH <= size; at += KSTROBE_A64_LENGTH) {
		uint32_t word;

		memcpy(&word, code.at + at, sizeof(word));
		if (kstrobe_a64_may_move_sp(word))
			break;
	}
	return at;
}

static const char *const register_names[] = {
	"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7",
	"x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",
	"x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
	"x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",
};

const struct kstrobe_isa kstrobe_isa_a64 = {
	.machine = &kstrobe_arm64,
	.name = "arm64",
	.register_names = register_names,
	.alignment_shift = 2,
	.entry_frame = {
		.fp = KSTROBE_UNKNOWN,
		.saved = {
			[KSTROBE_SAVED_RA] = KSTROBE_UNSAVED,
			[KSTROBE_SAVED_FP] = KSTROBE_UNSAVED,
			[KSTROBE_SAVED_BX] = KSTROBE_UNSAVED,
		},
	},
	.callee_saved = ~0U << 19 & ~(1U << KSTROBE_A64_LR),
	.decode = decode,
	.starts_thread = starts_thread,
	.operands = operands,
	.jump_distance = jump_distance,
	.skip_to_sp = skip_to_sp,
	.uprobe_step = kstrobe_a64_step,
};
