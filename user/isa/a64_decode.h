/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Decodes A64 instructions. It tells two things of each: its class, which says how a probe has to
 * treat it, and its operation, which says what it does to the flow and to the general registers.
 */
#ifndef KSTROBE_ISA_A64_DECODE_H
#define KSTROBE_ISA_A64_DECODE_H

#include <stdbool.h>
#include <stdint.h>

#define KSTROBE_A64_LENGTH 4

enum kstrobe_a64_register {
	KSTROBE_A64_IP0 = 16,		/* linkers use x16 and x17 in their stubs */
	KSTROBE_A64_IP1 = 17,
	KSTROBE_A64_FP = 29,
	KSTROBE_A64_LR = 30,
	KSTROBE_A64_SP = 31,		/* the operand decides which of these two 31 means */
	KSTROBE_A64_ZR = 31,
};

/* How a kernel has to run an instruction that a probe has replaced. */
enum kstrobe_a64_treatment {
	KSTROBE_A64_STEP,	/* a copy does the same at any address, and by itself */
	KSTROBE_A64_SIMULATE,	/* it depends on its address, in a way that is easy to work out */
	KSTROBE_A64_REJECT,
};

enum kstrobe_a64_class {
	/* These are stepped. */
	KSTROBE_A64_DATA,
	KSTROBE_A64_MEMORY,
	KSTROBE_A64_ORDERED_LOAD,	/* ldar, and cas with acquire */
	KSTROBE_A64_SYSTEM,		/* barriers, cache maintenance and mrs */
	KSTROBE_A64_NOP,
	KSTROBE_A64_MARK,		/* bti, and the hints that sign or strip a pointer */
	/* These are simulated. */
	KSTROBE_A64_BRANCH,		/* b, bl */
	KSTROBE_A64_BRANCH_ON_FLAGS,	/* b.cond, bc.cond */
	KSTROBE_A64_BRANCH_ON_ZERO,	/* cbz, cbnz */
	KSTROBE_A64_BRANCH_ON_BIT,	/* tbz, tbnz */
	KSTROBE_A64_BRANCH_TO_REGISTER,	/* br, blr, ret */
	KSTROBE_A64_ADDRESS,		/* adr, adrp */
	KSTROBE_A64_LOAD_LITERAL,	/* ldr and ldrsw, into a general register */
	/* These are rejected. */
	KSTROBE_A64_LOAD_EXCLUSIVE,
	KSTROBE_A64_STORE_EXCLUSIVE,
	KSTROBE_A64_PAIR_SWAP,		/* casp, which is encoded among the exclusives */
	KSTROBE_A64_OTHER_LITERAL,	/* prfm, and loads into vector registers */
	KSTROBE_A64_OTHER_BRANCH,	/* eret, drps, and the branches that authenticate */
	KSTROBE_A64_EXCEPTION,
	KSTROBE_A64_WRITE_SYSTEM,	/* msr */
	KSTROBE_A64_READ_MASKS,		/* mrs of DAIF */
	KSTROBE_A64_OTHER_HINT,		/* waits, events, and the hints that authenticate */
	KSTROBE_A64_COPY_OR_SET,	/* FEAT_MOPS */
};

/* The comments name fields of struct kstrobe_a64_insn. */
enum kstrobe_a64_op {
	KSTROBE_A64_OP_OTHER,		/* control goes on, and nothing more is decoded */
	KSTROBE_A64_OP_ZERO_WORD,	/* udf #0, which linkers put between functions */
	KSTROBE_A64_OP_UNDEFINED,

	KSTROBE_A64_OP_COMPUTE,		/* writes @reg, where 31 is the zero register */
	KSTROBE_A64_OP_COMPUTE_SP,	/* writes @reg, where 31 is sp */
	KSTROBE_A64_OP_COPY,		/* @reg = @second_reg, where 31 is the zero register */
	KSTROBE_A64_OP_ADD_IMMEDIATE,	/* @reg = @base + @immediate, where 31 is sp */
	KSTROBE_A64_OP_ADD_REGISTER,	/* @reg = @base + @second_reg, where 31 is sp */
	KSTROBE_A64_OP_MOVE_ZERO,	/* movz: @reg = @immediate << @bit */
	KSTROBE_A64_OP_MOVE_KEEP,	/* movk: the same, but it keeps the other bits of @reg */
	KSTROBE_A64_OP_LOAD,		/* of @reg, and of @second_reg, at @base + @immediate */
	KSTROBE_A64_OP_STORE,		/* with the same operands */

	KSTROBE_A64_OP_JUMP,		/* by @displacement */
	KSTROBE_A64_OP_JUMP_IF,		/* by @displacement */
	KSTROBE_A64_OP_CALL,		/* by @displacement */
	KSTROBE_A64_OP_JUMP_REGISTER,	/* to @reg */
	KSTROBE_A64_OP_CALL_REGISTER,	/* to @reg */
	KSTROBE_A64_OP_RETURN,		/* to @reg */
	KSTROBE_A64_OP_SYSTEM_CALL,
	KSTROBE_A64_OP_TRAP,
	KSTROBE_A64_OP_SIGN_RETURN,	/* paciasp, pacibsp */
	KSTROBE_A64_OP_CALL_TARGET,	/* bti c */
};

/* When a load or a store adds its immediate to its base register. */
enum kstrobe_a64_writeback {
	KSTROBE_A64_NO_WRITEBACK,
	KSTROBE_A64_PRE_INDEX,
	KSTROBE_A64_POST_INDEX,
};

/* A field that neither the class nor the operation uses means nothing. */
struct kstrobe_a64_insn {
	enum kstrobe_a64_class class;
	enum kstrobe_a64_treatment treatment;
	enum kstrobe_a64_op op;
	enum kstrobe_a64_writeback writeback;
	int64_t displacement;	/* from the pc, in bytes */
	int32_t immediate;
	uint8_t reg;		/* the register that is tested, jumped to, written or stored */
	uint8_t second_reg;
	uint8_t base;
	uint8_t nr_regs;	/* how many general registers are loaded or stored */
	uint8_t condition;
	uint8_t bit;
	uint8_t size;		/* of the value in a general register that is tested or moved */
	bool links;		/* it sets x30 */
	bool on_set;		/* cbnz, tbnz */
	bool by_page;		/* adrp */
	bool extends_sign;	/* ldrsw of a literal */
	bool subtracts;		/* it is sub and not add */
};

struct kstrobe_a64_insn kstrobe_a64_decode(uint32_t opcode);
/* Returns a phrase for the class, such as "a store-exclusive". */
const char *kstrobe_a64_describe(enum kstrobe_a64_class class);

/* This is true of each arithmetic on sp, and of each pair or single register that is moved with a writeback to sp. */
static inline bool kstrobe_a64_may_move_sp(uint32_t word)
{
	return (word >> 5 & 31) == KSTROBE_A64_SP &&
	       ((word & 31) == KSTROBE_A64_SP || (word & 0x3a800000) == 0x28800000 || (word & 0x3b200400) == 0x38000400);
}

#endif
