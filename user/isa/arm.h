/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Decodes A32 and Thumb as far as a frame depends on them: what an instruction does to the general
 * registers, to the stack and to the flow of control. The encodings are those of the Arm ARM, part F.
 */
#ifndef KSTROBE_ISA_ARM_H
#define KSTROBE_ISA_ARM_H

#include "base/bytes.h"

enum { KSTROBE_ARM_IP = 12, KSTROBE_ARM_SP, KSTROBE_ARM_LR, KSTROBE_ARM_PC, KSTROBE_ARM_NR_REGS };
/* These are conditions. Flipping the lowest bit of any but the last gives its opposite. */
enum { KSTROBE_ARM_EQUAL, KSTROBE_ARM_NOT_EQUAL, KSTROBE_ARM_HIGHER = 8, KSTROBE_ARM_ALWAYS = 14 };

#define KSTROBE_THUMB_BX_PC 0x4778

/* The comments name fields of struct kstrobe_arm_insn. */
enum kstrobe_arm_op {
	KSTROBE_ARM_OTHER,		/* it does no more than overwrite the registers in @writes */
	KSTROBE_ARM_NOP,
	KSTROBE_ARM_IF_THEN,		/* @immediate is the new state for kstrobe_thumb_decode() */
	KSTROBE_ARM_SET,		/* @rd = @immediate */
	KSTROBE_ARM_SET_TOP,		/* the upper half of @rd = @immediate */
	KSTROBE_ARM_ADD_IMMEDIATE,	/* @rd = @rn + @immediate. This is also mov, adr and bx */
	KSTROBE_ARM_ADD_REGISTER,	/* @rd = @rn + @rm * @immediate */
	KSTROBE_ARM_TAG,		/* it changes only the lowest two bits of @rd */
	KSTROBE_ARM_COMPARE,		/* @rn with @immediate */
	KSTROBE_ARM_LOAD,		/* @size bytes at @rn + @immediate */
	KSTROBE_ARM_STORE,
	KSTROBE_ARM_LOAD_INDEXED,	/* @rd = the word at @rn + 4 * @rm */
	KSTROBE_ARM_BRANCH,		/* to pc + @immediate */
	KSTROBE_ARM_TABLE_BRANCH,	/* by a table at @rn, of entries of @size bytes, with the index in @rm */
	KSTROBE_ARM_CALL,		/* to pc + @immediate */
	KSTROBE_ARM_CALL_REGISTER,
	KSTROBE_ARM_SYSTEM_CALL,
	KSTROBE_ARM_TRAP,
	KSTROBE_ARM_UNDEFINED,
};

/* As an operand, the pc is the instruction's address plus 8 in A32, and plus 4 in Thumb. */
struct kstrobe_arm_insn {
	uint8_t op, length, condition;
	uint8_t rd, rn, rm;
	bool exchanges;			/* a call leads to code in the other instruction set */
	uint8_t nr_regs;		/* the general registers that a load or a store moves as words */
	uint8_t regs[KSTROBE_ARM_NR_REGS];	/* by rising address */
	uint16_t size;
	uint16_t reads;			/* has a bit for each register that is known to be read, but for @regs */
	uint16_t writes;		/* and for each that gets a value which @op does not describe */
	int32_t immediate;
	int32_t writeback;		/* what a load or a store adds to @rn */
};

struct kstrobe_arm_insn kstrobe_a32_decode(uint32_t word);
/*
 * Decodes the first instruction of @code, which lies at @address. @it_state is zero outside an IT block,
 * and moves on with each call.
 */
struct kstrobe_arm_insn kstrobe_thumb_decode(struct kstrobe_bytes code, uint32_t address, uint8_t *it_state);

/* Returns true if the instruction sets the pc from a register or from memory. */
static inline bool kstrobe_arm_jumps_indirectly(const struct kstrobe_arm_insn *insn)
{
	if (insn->op == KSTROBE_ARM_LOAD)
		return insn->nr_regs && insn->regs[insn->nr_regs - 1] == KSTROBE_ARM_PC;
	return insn->rd == KSTROBE_ARM_PC || insn->writes >> KSTROBE_ARM_PC;
}

#endif
