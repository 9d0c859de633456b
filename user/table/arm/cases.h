/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the tables by which AArch32 code jumps to the cases of a switch. They lie among the code. */
#ifndef KSTROBE_TABLE_ARM_CASES_H
#define KSTROBE_TABLE_ARM_CASES_H

#include "table/arm/code.h"

enum kstrobe_arm_table_kind {
	KSTROBE_ARM_HALF_DISTANCES,	/* for tbb and tbh */
	KSTROBE_ARM_DISTANCES,		/* words that count from the table's start */
	KSTROBE_ARM_ADDRESSES,
	KSTROBE_ARM_BRANCHES,		/* each entry is an instruction, and so is no data */
};

/* A cursor over a table. */
struct kstrobe_arm_cases {
	enum kstrobe_arm_table_kind kind;
	uint32_t start, entry_size;
	uint32_t end;		/* of the entries so far */
	uint32_t limit;		/* no entry lies past this */
	bool is_thumb;
};

/*
 * Returns false unless the jump @insn at @place goes by a table. @target is what it puts in the pc. @nr is
 * the number of cases if the code has shown that, or zero.
 */
bool kstrobe_arm_cases_init(struct kstrobe_arm_cases *cases, uint32_t place, const struct kstrobe_arm_insn *insn,
			    struct kstrobe_arm_value target, uint32_t nr);
/* Stores the place of the next case, or returns false. */
bool kstrobe_arm_cases_next(struct kstrobe_arm_cases *cases, const struct kstrobe_arm_code *code, uint32_t *place);

#endif
