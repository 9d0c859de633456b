// SPDX-License-Identifier: GPL-2.0-only
/* What A64 instructions do to the stack frame and to the flow of control. */
#include "isa/a64_decode.h"
#include "isa/isa.h"

/* Returns the depth at which a register points, if that is known. */
static int32_t depth_of(const struct kstrobe_frame *frame, unsigned int reg)
{
	if (reg == KSTROBE_A64_SP)
		return frame->sp;
	return reg == KSTROBE_A64_FP ? frame->fp : KSTROBE_UNKNOWN;
}

static bool holds_constant(const struct kstrobe_known_values *known, unsigned int reg)
{
	return known->has_constant && known->constant_reg == reg;
}

/* Notes a write to an operand in which 31 is the zero register. */
static void overwrite(struct kstrobe_frame *frame, struct kstrobe_known_values *known,
		      unsigned int reg)
{
	if (reg == KSTROBE_A64_FP)
		kstrobe_frame_clobber(frame, KSTROBE_SAVED_FP);
	else if (reg == KSTROBE_A64_LR)
		kstrobe_frame_clobber(frame, KSTROBE_SAVED_RA);
	if (holds_constant(known, reg))
		known->has_constant = false;
}

/* Notes a write to an operand in which 31 is sp. @depth is where the register then points. */
static void assign(struct kstrobe_frame *frame, struct kstrobe_known_values *known,
		   unsigned int reg, int32_t depth)
{
	overwrite(frame, known, reg);
	if (reg == KSTROBE_A64_SP)
		kstrobe_frame_set_sp(frame, depth);
	else if (reg == KSTROBE_A64_FP)
		frame->fp = depth;
}

static void add(struct kstrobe_frame *frame, struct kstrobe_known_values *known,
		const struct kstrobe_a64_insn *a64, int64_t amount)
{
	int64_t deeper = a64->subtracts ? amount : -amount;

	assign(frame, known, a64->reg, kstrobe_frame_deeper(depth_of(frame, a64->base), deeper));
}

/* Constants are tracked because the size of a large frame is put in a register first. */
static void move_wide(struct kstrobe_frame *frame, struct kstrobe_known_values *known,
		      const struct kstrobe_a64_insn *a64)
{
	bool keeps = a64->op == KSTROBE_A64_OP_MOVE_KEEP;
	bool is_known = !keeps || holds_constant(known, a64->reg);
	uint64_t value = (uint64_t)a64->immediate << a64->bit;

	if (keeps)
		value |= (uint64_t)known->constant & ~(0xffffULL << a64->bit);
	overwrite(frame, known, a64->reg);
	if (is_known && value <= INT32_MAX) {
		known->has_constant = true;
		known->constant_reg = a64->reg;
		known->constant = (int64_t)value;
	}
}

static void transfer(struct kstrobe_frame *frame, struct kstrobe_known_values *known,
		     const struct kstrobe_a64_insn *a64)
{
	int64_t offset = a64->writeback == KSTROBE_A64_POST_INDEX ? 0 : a64->immediate;
	int32_t base = depth_of(frame, a64->base);
	unsigned int i;

	for (i = 0; i < a64->nr_regs; i++, offset += a64->size) {
		unsigned int reg = i ? a64->second_reg : a64->reg;
		int32_t slot = kstrobe_frame_deeper(base, -offset);

		if (a64->op == KSTROBE_A64_OP_LOAD)
			overwrite(frame, known, reg);
		else if (a64->size == sizeof(uint64_t) && reg == KSTROBE_A64_FP)
			kstrobe_frame_store(frame, KSTROBE_SAVED_FP, slot);
		else if (a64->size == sizeof(uint64_t) && reg == KSTROBE_A64_LR)
			kstrobe_frame_store(frame, KSTROBE_SAVED_RA, slot);
	}
	if (a64->writeback != KSTROBE_A64_NO_WRITEBACK)
		assign(frame, known, a64->base,
		       kstrobe_frame_deeper(base, -(int64_t)a64->immediate));
}

static void update_frame(struct kstrobe_frame *frame, struct kstrobe_known_values *known,
			 const struct kstrobe_a64_insn *a64)
{
	switch (a64->op) {
	case KSTROBE_A64_OP_COMPUTE:
		overwrite(frame, known, a64->reg);
		if (a64->by_page && a64->reg == KSTROBE_A64_IP0)
			known->has_got_page = true;
		break;
	case KSTROBE_A64_OP_COMPUTE_SP:
		assign(frame, known, a64->reg, KSTROBE_UNKNOWN);
		break;
	case KSTROBE_A64_OP_ADD_IMMEDIATE:
		add(frame, known, a64, a64->immediate);
		break;
	case KSTROBE_A64_OP_ADD_REGISTER:
		if (holds_constant(known, a64->second_reg))
			add(frame, known, a64, known->constant);
		else
			assign(frame, known, a64->reg, KSTROBE_UNKNOWN);
		break;
	case KSTROBE_A64_OP_MOVE_ZERO:
	case KSTROBE_A64_OP_MOVE_KEEP:
		move_wide(frame, known, a64);
		break;
	case KSTROBE_A64_OP_LOAD:
	case KSTROBE_A64_OP_STORE:
		transfer(frame, known, a64);
		break;
	case KSTROBE_A64_OP_CALL:
	case KSTROBE_A64_OP_CALL_REGISTER:
		overwrite(frame, known, KSTROBE_A64_LR);
		break;
	case KSTROBE_A64_OP_SYSTEM_CALL:
		frame->flags |= KSTROBE_FRAME_AFTER_SYSCALL;
		break;
	default:
		break;
	}
}

static enum kstrobe_flow flow_of(const struct kstrobe_a64_insn *a64,
				 const struct kstrobe_known_values *known)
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
		if (known->has_got_page &&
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
static bool is_new_thread(const struct kstrobe_frame *frame, const struct kstrobe_a64_insn *a64)
{
	if (!(frame->flags & KSTROBE_FRAME_AFTER_SYSCALL) || frame->sp == KSTROBE_UNKNOWN)
		return false;
	return frame->sp < 0 || (!frame->sp && a64->op == KSTROBE_A64_OP_CALL_REGISTER);
}

static struct kstrobe_insn step(struct kstrobe_bytes code, struct kstrobe_frame *frame,
				struct kstrobe_known_values *known)
{
	struct kstrobe_a64_insn a64 = kstrobe_a64_decode(kstrobe_read_u32(&code));

	if (code.bad)
		a64.op = KSTROBE_A64_OP_UNDEFINED;
	update_frame(frame, known, &a64);
	if (is_new_thread(frame, &a64))
		frame->flags |= KSTROBE_FRAME_ROOT;

	return (struct kstrobe_insn) {
		.flow = flow_of(&a64, known),
		.length = KSTROBE_A64_LENGTH,
		.has_target = a64.op == KSTROBE_A64_OP_JUMP || a64.op == KSTROBE_A64_OP_JUMP_IF ||
			      a64.op == KSTROBE_A64_OP_CALL,
		.target = a64.displacement,
		.starts_function = starts_function(&a64),
	};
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
	.step = step,
	.operands = operands,
	.jump_distance = jump_distance,
	.uprobe_step = kstrobe_a64_step,
};
