/* SPDX-License-Identifier: GPL-2.0-only */
/* Sorts A64 instructions by whether they would do the same at another address. */
#ifndef KSTROBE_ISA_A64_DECODE_H
#define KSTROBE_ISA_A64_DECODE_H

#include <stdbool.h>
#include <stdint.h>

enum kstrobe_a64_treatment {
	KSTROBE_A64_STEP,	/* a copy does the same, anywhere and alone */
	KSTROBE_A64_SIMULATE,	/* it depends on its address, in a way that is easy to work out */
	KSTROBE_A64_REJECT,
};

enum kstrobe_a64_class {
	/* Stepped */
	KSTROBE_A64_DATA,
	KSTROBE_A64_MEMORY,
	KSTROBE_A64_ORDERED_LOAD,	/* ldar, and cas with acquire */
	KSTROBE_A64_SYSTEM,		/* barriers, cache upkeep and mrs */
	KSTROBE_A64_NOP,
	KSTROBE_A64_MARK,		/* bti, and the hints that sign or strip a pointer */
	/* Simulated */
	KSTROBE_A64_BRANCH,		/* b, bl */
	KSTROBE_A64_BRANCH_ON_FLAGS,	/* b.cond, bc.cond */
	KSTROBE_A64_BRANCH_ON_ZERO,	/* cbz, cbnz */
	KSTROBE_A64_BRANCH_ON_BIT,	/* tbz, tbnz */
	KSTROBE_A64_BRANCH_TO_REGISTER,	/* br, blr, ret */
	KSTROBE_A64_ADDRESS,		/* adr, adrp */
	KSTROBE_A64_LOAD_LITERAL,	/* ldr and ldrsw, into a general register */
	/* Rejected */
	KSTROBE_A64_LOAD_EXCLUSIVE,
	KSTROBE_A64_STORE_EXCLUSIVE,
	KSTROBE_A64_PAIR_SWAP,		/* casp, which is encoded among the exclusives */
	KSTROBE_A64_OTHER_LITERAL,	/* prfm, and loads into vector registers */
	KSTROBE_A64_OTHER_BRANCH,	/* eret, drps, and those that authenticate */
	KSTROBE_A64_EXCEPTION,
	KSTROBE_A64_WRITE_SYSTEM,	/* msr */
	KSTROBE_A64_READ_MASKS,		/* mrs of DAIF */
	KSTROBE_A64_OTHER_HINT,		/* waits, events, and those that authenticate */
	KSTROBE_A64_COPY_OR_SET,	/* FEAT_MOPS */
};

/* Only the fields that the class uses are set. */
struct kstrobe_a64_insn {
	enum kstrobe_a64_class class;
	enum kstrobe_a64_treatment treatment;
	int64_t displacement;	/* in bytes */
	uint8_t reg;		/* the one tested, jumped to or written; 31 is the zero register */
	uint8_t condition;
	uint8_t bit;
	uint8_t size;		/* in bytes, of the value tested or loaded */
	bool links;		/* it sets x30 */
	bool on_set;		/* cbnz, tbnz */
	bool by_page;		/* adrp */
	bool extends_sign;
};

struct kstrobe_a64_insn kstrobe_a64_decode(uint32_t opcode);
/* As in "a store-exclusive". */
const char *kstrobe_a64_describe(enum kstrobe_a64_class class);

#endif
