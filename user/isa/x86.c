// SPDX-License-Identifier: GPL-2.0-only
/* What x86_64 and i386 instructions do to the general registers and to the flow of control. */
#include "isa/isa.h"
#include "isa/x86_decode.h"

/* This file numbers registers as the encoding does. So does DWARF for i386, but not for x86_64. */
enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R11 = 11, NO_REG = KSTROBE_NO_REG };

static unsigned int dwarf_number(unsigned int reg)
{
	static const uint8_t first_eight[] = { 0, 2, 1, 3, 7, 6, 4, 5 };

	return reg < ARRAY_SIZE(first_eight) ? first_eight[reg] : reg;
}

static void move(struct kstrobe_insn *insn, enum kstrobe_move_kind kind, unsigned int reg,
		 unsigned int base, int64_t offset)
{
	kstrobe_insn_add_move(insn, kind, reg, base, (int32_t)offset);
}

static void overwrite(struct kstrobe_insn *insn, unsigned int reg)
{
	move(insn, KSTROBE_MOVE_OVERWRITE, reg, 0, 0);
}

static void push(struct kstrobe_insn *insn, const struct kstrobe_x86_insn *x86, unsigned int reg)
{
	move(insn, KSTROBE_MOVE_STORE, reg, RSP, -x86->word_size);
	move(insn, KSTROBE_MOVE_COPY, RSP, RSP, -x86->word_size);
}

static void pop(struct kstrobe_insn *insn, const struct kstrobe_x86_insn *x86, unsigned int reg)
{
	if (reg != NO_REG)
		move(insn, KSTROBE_MOVE_LOAD, reg, RSP, 0);
	if (reg != RSP)
		move(insn, KSTROBE_MOVE_COPY, RSP, RSP, x86->word_size);
}

static unsigned int reg_in_opcode(const struct kstrobe_x86_insn *x86)
{
	return (x86->opcode & 7) | (x86->rex & 1) << 3;
}

/* Returns the register that an integer instruction names and writes, or NO_REG. */
static unsigned int destination(const struct kstrobe_x86_insn *x86)
{
	unsigned int op = x86->opcode, digit = x86->reg & 7, rm = x86->direct ? x86->rm : NO_REG;

	switch (op) {
	case 0x00 ... 0x37:
		if (op & 4)
			return NO_REG;
		return op & 2 ? x86->reg : rm;
	case 0x63: case 0x69: case 0x6b: case 0x86: case 0x87: case 0x8a: case 0x8b: case 0x8d:
	case X86_MAP_0F | 0x40 ... X86_MAP_0F | 0x4f:
	case X86_MAP_0F | 0xaf:
	case X86_MAP_0F | 0xb6 ... X86_MAP_0F | 0xb8:
	case X86_MAP_0F | 0xbc ... X86_MAP_0F | 0xbf:
		return x86->reg;
	case 0x80 ... 0x83:
		return digit == 7 ? NO_REG : rm;
	case 0x88: case 0x89: case 0xc0: case 0xc1: case 0xc6: case 0xc7:
	case 0xd0 ... 0xd3:
	case X86_MAP_0F | 0x90 ... X86_MAP_0F | 0x9f:
		return rm;
	case 0xf6: case 0xf7:
		return digit == 2 || digit == 3 ? rm : NO_REG;
	case 0xfe: case 0xff:
		return digit < 2 ? rm : NO_REG;
	case 0x91 ... 0x97:
	case 0xb0 ... 0xbf:
		return reg_in_opcode(x86);
	default:
		return NO_REG;
	}
}

/* Without REX, the byte registers 4 to 7 are parts of the first four. */
static bool names_high_byte(const struct kstrobe_x86_insn *x86)
{
	unsigned int op = x86->opcode;

	if (x86->rex)
		return false;
	if (op >= X86_MAP_0F)
		return (op & 0xf0) == 0x90;
	if (op >= 0x90 && op < 0xc0)
		return (op & 0xf8) == 0xb0;
	return !(op & 1);
}

/* Returns true if the memory operand is a register plus a displacement. */
static bool has_plain_address(const struct kstrobe_x86_insn *x86)
{
	return !x86->direct && !x86->indexed && x86->rm != X86_NO_BASE && x86->rm != X86_BASE_RIP;
}

/* This goes by way of a register that i386 does not have. */
static void exchange(struct kstrobe_insn *insn, unsigned int one, unsigned int other)
{
	move(insn, KSTROBE_MOVE_COPY, R11, one, 0);
	move(insn, KSTROBE_MOVE_COPY, one, other, 0);
	move(insn, KSTROBE_MOVE_COPY, other, R11, 0);
}

/* Describes an instruction that copies a whole word, or adds a constant to one. */
static bool add_exact_move(struct kstrobe_insn *insn, const struct kstrobe_x86_insn *x86)
{
	unsigned int op = x86->opcode, digit = x86->reg & 7;

	if ((op == 0x81 || op == 0x83) && x86->direct && (digit == 0 || digit == 5) &&
	    x86->immediate != INT32_MIN)
		move(insn, KSTROBE_MOVE_COPY, x86->rm, x86->rm, digit ? -x86->immediate : x86->immediate);
	else if (op == 0x87 && x86->direct && x86->word_size == 4)
		exchange(insn, x86->reg, x86->rm);
	else if (op == 0x89 && x86->direct)
		move(insn, KSTROBE_MOVE_COPY, x86->rm, x86->reg, 0);
	else if ((op == 0x8b && x86->direct) || (op == 0x8d && has_plain_address(x86)))
		move(insn, KSTROBE_MOVE_COPY, x86->reg, x86->rm, x86->displacement);
	else if ((op == 0x89 || op == 0x8b) && has_plain_address(x86))
		move(insn, op == 0x89 ? KSTROBE_MOVE_STORE : KSTROBE_MOVE_LOAD, x86->reg, x86->rm,
		     x86->displacement);
	return insn->nr_moves;
}

/* Adds the registers that an instruction writes beside its destination. */
static void add_side_effects(struct kstrobe_insn *insn, const struct kstrobe_x86_insn *x86)
{
	switch (x86->opcode) {
	case 0x87:			/* xchg */
		if (x86->direct)
			overwrite(insn, x86->rm);
		break;
	case 0x91 ... 0x98:		/* xchg with rax, and its sign extension */
		overwrite(insn, RAX);
		break;
	case 0x99:
		overwrite(insn, RDX);
		break;
	case 0xa4 ... 0xa7:		/* string instructions */
	case 0xaa ... 0xaf:
		overwrite(insn, RSI);
		overwrite(insn, RDI);
		overwrite(insn, RCX);
		break;
	case 0xf7:			/* mul and div */
		if ((x86->reg & 7) < 4)
			break;
		overwrite(insn, RAX);
		overwrite(insn, RDX);
		break;
	default:
		break;
	}
}

static void compute(struct kstrobe_insn *insn, const struct kstrobe_x86_insn *x86)
{
	unsigned int reg;

	if (x86->wide && add_exact_move(insn, x86))
		return;
	reg = destination(x86);
	if (reg != NO_REG)
		overwrite(insn, names_high_byte(x86) ? reg & 3 : reg);
	add_side_effects(insn, x86);
	insn->clears_fp = x86->opcode == 0x31 && x86->reg == RBP && reg == RBP;
}

static void jump_by(struct kstrobe_insn *insn, enum kstrobe_move_kind kind, unsigned int base,
		    int64_t offset)
{
	insn->jump = (struct kstrobe_move) {
		.kind = kind,
		.base = base,
		.offset = (int32_t)offset,
	};
}

/* i386's PLT finds the GOT by ebx, or at a fixed address. */
static bool jumps_through_got(const struct kstrobe_x86_insn *x86)
{
	if (x86->word_size == 8)
		return x86->rm == X86_BASE_RIP;
	return x86->length == 6 && !x86->indexed && (x86->rm == RBX || x86->rm == X86_NO_BASE);
}

/* For the opcode FF, the reg field chooses among inc, dec, call, jmp and push. */
static enum kstrobe_flow execute_group_five(struct kstrobe_insn *insn,
					    const struct kstrobe_x86_insn *x86)
{
	switch (x86->reg & 7) {
	case 2:
		return KSTROBE_FLOW_CALL;
	case 4:
		if (x86->direct || has_plain_address(x86))
			jump_by(insn, x86->direct ? KSTROBE_MOVE_COPY : KSTROBE_MOVE_LOAD, x86->rm,
				x86->displacement);
		return jumps_through_got(x86) ? KSTROBE_FLOW_STUB : KSTROBE_FLOW_SWITCH;
	case 6:
		insn->pushes_word_below = has_plain_address(x86) && x86->displacement == -x86->word_size;
		insn->jump.base = x86->rm & 15;
		push(insn, x86, NO_REG);
		return KSTROBE_FLOW_NEXT;
	case 0: case 1:
		compute(insn, x86);
		return KSTROBE_FLOW_NEXT;
	default:
		return KSTROBE_FLOW_INVALID;
	}
}

/* Assemblers pad i386 code with "lea 0(%esi), %esi" in several lengths. */
static bool is_lea_nop(const struct kstrobe_x86_insn *x86)
{
	return x86->word_size == 4 && has_plain_address(x86) && x86->rm == x86->reg && !x86->displacement;
}

static enum kstrobe_flow execute(struct kstrobe_insn *insn, const struct kstrobe_x86_insn *x86)
{
	switch (x86->opcode) {
	case 0x50 ... 0x57:
		push(insn, x86, reg_in_opcode(x86));
		break;
	case 0x40 ... 0x4f:
		overwrite(insn, reg_in_opcode(x86));
		break;
	case 0x60:	/* pusha */
		move(insn, KSTROBE_MOVE_STORE, RBX, RSP, -16);
		move(insn, KSTROBE_MOVE_STORE, RBP, RSP, -24);
		move(insn, KSTROBE_MOVE_COPY, RSP, RSP, -32);
		break;
	case 0x61:	/* popa */
		move(insn, KSTROBE_MOVE_LOAD, RBX, RSP, 16);
		move(insn, KSTROBE_MOVE_LOAD, RBP, RSP, 8);
		move(insn, KSTROBE_MOVE_COPY, RSP, RSP, 32);
		break;
	case 0xcd:
		insn->is_system_call = x86->word_size == 4 && (uint8_t)x86->immediate == 0x80;
		overwrite(insn, RAX);
		break;
	case 0x68: case 0x6a: case 0x9c:
		push(insn, x86, NO_REG);
		break;
	case 0x58 ... 0x5f:
		pop(insn, x86, reg_in_opcode(x86));
		break;
	case 0x8f: case 0x9d:
		pop(insn, x86, x86->direct ? x86->rm : NO_REG);
		break;
	case 0xc9:
		move(insn, KSTROBE_MOVE_COPY, RSP, RBP, 0);
		pop(insn, x86, RBP);
		break;
	case X86_MAP_0F | 0x05:
		insn->is_system_call = true;
		overwrite(insn, RAX);
		overwrite(insn, RCX);
		if (x86->word_size == 8)
			overwrite(insn, R11);
		break;
	case 0x70 ... 0x7f:
	case 0xe0 ... 0xe3:
	case X86_MAP_0F | 0x80 ... X86_MAP_0F | 0x8f:
		return KSTROBE_FLOW_BRANCH;
	case 0xe9: case 0xeb:
		return KSTROBE_FLOW_JUMP;
	case 0xe8:
		/* i386 code learns its own address by a call to the next instruction. */
		if (x86->immediate || x86->word_size == 8)
			return KSTROBE_FLOW_CALL;
		push(insn, x86, NO_REG);
		break;
	case 0xc2: case 0xc3:
		insn->popped = (uint16_t)x86->immediate;
		jump_by(insn, KSTROBE_MOVE_LOAD, RSP, 0);
		return KSTROBE_FLOW_RETURN;
	case 0xff:
		return execute_group_five(insn, x86);
	case 0x8d:
		if (is_lea_nop(x86))
			return KSTROBE_FLOW_PADDING;
		compute(insn, x86);
		break;
	case 0x90:
		return x86->rex & 1 || x86->repeat ? KSTROBE_FLOW_NEXT : KSTROBE_FLOW_PADDING;
	case X86_MAP_0F | 0x1f:
		return KSTROBE_FLOW_PADDING;
	case 0xcc:
		return KSTROBE_FLOW_FILLER;
	case 0xf4: case X86_MAP_0F | 0x0b: case X86_MAP_0F | 0xb9:
		return KSTROBE_FLOW_TRAP;
	/* Port I/O, enter, far returns and segment pushes are more likely to be data than code. */
	case 0x6c ... 0x6f:
	case 0xe4 ... 0xe7:
	case 0xec ... 0xef:
	case 0xc8: case 0xca: case 0xcb: case 0xcf:
	case X86_MAP_0F | 0xa0: case X86_MAP_0F | 0xa1:
	case X86_MAP_0F | 0xa8: case X86_MAP_0F | 0xa9:
		return KSTROBE_FLOW_INVALID;
	default:
		compute(insn, x86);
	}
	return KSTROBE_FLOW_NEXT;
}

static bool split(struct kstrobe_bytes code, struct kstrobe_x86_insn *x86, bool is_i386)
{
	return is_i386 ? kstrobe_i386_decode(code, x86) : kstrobe_x86_decode(code, x86);
}

static __always_inline struct kstrobe_insn decode(struct kstrobe_bytes code, bool is_i386)
{
	struct kstrobe_insn insn = { .flow = KSTROBE_FLOW_INVALID, .length = 1 };
	struct kstrobe_x86_insn x86;

	/* Zeros would decode as an addition. */
	if (kstrobe_bytes_left(&code) && !code.at[0] &&
	    (kstrobe_bytes_left(&code) == 1 || !code.at[1]))
		insn.flow = KSTROBE_FLOW_FILLER;
	if (insn.flow == KSTROBE_FLOW_FILLER || !split(code, &x86, is_i386))
		return insn;

	insn.length = x86.length;
	insn.flow = execute(&insn, &x86);
	insn.has_target = insn.flow == KSTROBE_FLOW_BRANCH || insn.flow == KSTROBE_FLOW_JUMP ||
			  (insn.flow == KSTROBE_FLOW_CALL && x86.opcode == 0xe8);
	if (insn.has_target)
		insn.target = insn.length + x86.immediate;
	return insn;
}

static struct kstrobe_insn decode_x86_64(struct kstrobe_bytes code, struct kstrobe_constants *constants)
{
	struct kstrobe_insn insn = decode(code, false);
	struct kstrobe_move *effect;

	for (effect = insn.moves; effect < insn.moves + insn.nr_moves; effect++) {
		effect->reg = dwarf_number(effect->reg);
		effect->base = dwarf_number(effect->base);
	}
	insn.jump.base = dwarf_number(insn.jump.base);
	return insn;
}

/* Returns the register to which @code adds a constant of four bytes, or NO_REG. */
static unsigned int adds_long_constant(const uint8_t *code)
{
	if (code[0] == 0x05)
		return RAX;
	return code[0] == 0x81 && (code[1] & 0xf8) == 0xc0 && (code[1] & 7) != RSP ? code[1] & 7 : NO_REG;
}

/* GCC calls a thunk that leaves the return address in a register, and at once adds the GOT's distance to that. */
static struct kstrobe_insn decode_i386(struct kstrobe_bytes code, struct kstrobe_constants *constants)
{
	struct kstrobe_insn insn = decode(code, true);

	insn.finds_got = insn.flow == KSTROBE_FLOW_CALL && insn.has_target &&
			 kstrobe_bytes_left(&code) >= insn.length + 2U && adds_long_constant(code.at + insn.length) != NO_REG;
	return insn;
}

/* A new thread marks its outermost frame by clearing rbp, without saving it. */
static bool starts_thread(const struct kstrobe_frame *frame, const struct kstrobe_insn *insn)
{
	return insn->clears_fp && frame->saved[KSTROBE_SAVED_FP] == KSTROBE_UNKNOWN;
}

static bool loads_sp(const struct kstrobe_x86_insn *x86)
{
	switch (x86->opcode) {
	case 0x8b:	/* mov, into the reg operand */
		return x86->reg == RSP && !(x86->direct && x86->rm == RBP);
	case 0x89:	/* mov, into the r/m operand */
		return x86->direct && x86->rm == RSP && x86->reg != RBP;
	case 0x87:	/* xchg */
		return x86->reg == RSP || (x86->direct && x86->rm == RSP);
	case 0x58 ... 0x5f:	/* pop */
		return reg_in_opcode(x86) == RSP;
	default:
		return false;
	}
}

static struct kstrobe_operands operands(struct kstrobe_bytes code, bool is_i386)
{
	struct kstrobe_x86_insn x86;

	if (!split(code, &x86, is_i386))
		return (struct kstrobe_operands) { 0 };
	return (struct kstrobe_operands) {
		.has_reference = x86.rm == X86_BASE_RIP,
		.reference = x86.length + x86.displacement,
		.loads_sp = loads_sp(&x86),
	};
}

static struct kstrobe_operands operands_x86_64(struct kstrobe_bytes code)
{
	return operands(code, false);
}

static struct kstrobe_operands operands_i386(struct kstrobe_bytes code)
{
	return operands(code, true);
}

/* This is called for every byte of a file, so it looks at the opcode before it decodes. */
static int64_t jump_distance(struct kstrobe_bytes code)
{
	struct kstrobe_x86_insn x86;

	if (!kstrobe_bytes_left(&code) || (code.at[0] != 0xe9 && code.at[0] != 0xeb))
		return 0;
	return kstrobe_x86_decode(code, &x86) ? x86.length + x86.immediate : 0;
}

static const char *const register_names[] = {
	"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp",
	"r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15",
};

const struct kstrobe_isa kstrobe_isa_x86_64 = {
	.machine = &kstrobe_x86_64,
	.name = "x86_64",
	.register_names = register_names,
	.entry_frame = {
		.sp = 8,
		.fp = KSTROBE_UNKNOWN,
		.saved = {
			[KSTROBE_SAVED_RA] = 8,
			[KSTROBE_SAVED_FP] = KSTROBE_UNSAVED,
			[KSTROBE_SAVED_BX] = KSTROBE_UNSAVED,
		},
	},
	.callee_saved = 1U << 3 | 1U << 6 | 1U << 7 | 0xfU << 12,	/* rbx, rbp, rsp, r12 to r15 */
	.frames_grow_after_calls = true,
	.decode = decode_x86_64,
	.starts_thread = starts_thread,
	.operands = operands_x86_64,
	.jump_distance = jump_distance,
	.uprobe_step = kstrobe_x86_step,
};

static const char *const i386_register_names[] = { "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi" };

const struct kstrobe_isa kstrobe_isa_i386 = {
	.machine = &kstrobe_i386,
	.name = "i386",
	.register_names = i386_register_names,
	.entry_frame = {
		.sp = 4,
		.fp = KSTROBE_UNKNOWN,
		.saved = {
			[KSTROBE_SAVED_RA] = 4,
			[KSTROBE_SAVED_FP] = KSTROBE_UNSAVED,
			[KSTROBE_SAVED_BX] = KSTROBE_UNSAVED,
		},
	},
	.callee_saved = 1U << RBX | 1U << RSP | 1U << RBP | 1U << RSI | 1U << RDI,
	.frames_grow_after_calls = true,
	.pushes_arguments = true,
	.may_misalign_calls = true,
	.realigns_by_drap = true,
	.decode = decode_i386,
	.starts_thread = starts_thread,
	.operands = operands_i386,
	.jump_distance = jump_distance,
	.uprobe_step = kstrobe_i386_step,
};
