/* SPDX-License-Identifier: GPL-2.0-only */
/* What the decoders of A32 and of Thumb share. Each function fills in an instruction of one kind. */
#ifndef KSTROBE_ISA_ARM_FORMS_H
#define KSTROBE_ISA_ARM_FORMS_H

#include "isa/arm.h"

/* Gives the bits of @word from @high down to @low. */
#define FIELD(word, high, low)	((uint32_t)(word) >> (low) & ((2U << ((high) - (low))) - 1))
#define FLAG(word, bit)		FIELD(word, bit, bit)
#define REG(number)		(1U << (number))
/* This has the bit of a field's register, unless the field has the pc's number and so names none. */
#define REG_IF_ANY(number)	(REG(number) & ~REG(KSTROBE_ARM_PC))

/* The bits P, U and W of a load or a store. */
struct kstrobe_arm_indexing {
	bool before, upwards, writes_back;
};

static inline void kstrobe_arm_compute(struct kstrobe_arm_insn *insn, unsigned int writes, unsigned int reads)
{
	insn->writes = writes;
	insn->reads = reads;
}

static inline void kstrobe_arm_operate(struct kstrobe_arm_insn *insn, enum kstrobe_arm_op op, unsigned int rd,
				       unsigned int rn, int32_t immediate)
{
	insn->op = op;
	insn->rd = rd;
	insn->rn = rn;
	insn->immediate = immediate;
	insn->reads = op == KSTROBE_ARM_SET || op == KSTROBE_ARM_SET_TOP ? 0 : REG(rn);
}

static inline void kstrobe_arm_combine(struct kstrobe_arm_insn *insn, enum kstrobe_arm_op op, unsigned int rd,
				       unsigned int rn, unsigned int rm, int32_t factor)
{
	kstrobe_arm_operate(insn, op, rd, rn, factor);
	insn->rm = rm;
	insn->reads |= REG(rm);
}

static inline void kstrobe_arm_go(struct kstrobe_arm_insn *insn, enum kstrobe_arm_op op, uint32_t distance,
				  unsigned int bits)
{
	insn->op = op;
	insn->immediate = (int32_t)kstrobe_sign_extend(distance, bits);
}

/* This moves @size bytes at @rn, but no general register yet. */
void kstrobe_arm_access(struct kstrobe_arm_insn *insn, bool loads, unsigned int rn, uint32_t size, uint32_t offset,
			struct kstrobe_arm_indexing indexing);
/* Adds a register to such an access, whose parts have @size bytes. */
void kstrobe_arm_add_transfer(struct kstrobe_arm_insn *insn, unsigned int reg, uint32_t size);
void kstrobe_arm_multiple(struct kstrobe_arm_insn *insn, bool loads, unsigned int rn, uint32_t list,
			  struct kstrobe_arm_indexing indexing);
/* Both sets encode these two classes in the same way, but for the top byte. */
void kstrobe_arm_coprocessor(struct kstrobe_arm_insn *insn, uint32_t word);
void kstrobe_arm_vector_access(struct kstrobe_arm_insn *insn, uint32_t word);

#endif
