/* SPDX-License-Identifier: GPL-2.0-only */
/* One row of CFI, for the registers that a walk needs, and the rule that expresses it. */
#ifndef KSTROBE_TABLE_CFI_STATE_H
#define KSTROBE_TABLE_CFI_STATE_H

#include "base/bytes.h"
#include "uapi/kstrobe_table.h"
#include "unwind/machine.h"

/* A state has a column for each value of enum kstrobe_saved, and then one for sp. */
#define KSTROBE_CFI_SP		KSTROBE_NR_SAVED
#define KSTROBE_CFI_COLUMNS	(KSTROBE_NR_SAVED + 1)

/* This extends enum kstrobe_where. KSTROBE_WHERE_LOST stands for any form that is not known. */
#define KSTROBE_WHERE_UNDEFINED	(KSTROBE_WHERE_LOST + 1)

/* Where the caller's value of a register is. */
struct kstrobe_cfi_location {
	int64_t offset;
	uint8_t where;
};

/* How to compute the canonical frame address, which is the caller's sp. */
struct kstrobe_cfa {
	uint8_t kind;		/* enum kstrobe_rule_kind */
	uint8_t index, addend;
	/*
	 * If this is not 0, the CFA is a word higher from this byte of every 16 on, as in x86's PLT.
	 */
	uint8_t plt_step;
	bool by_expression;
	uint64_t reg;
	int64_t offset;
};

struct kstrobe_cfi_state {
	struct kstrobe_cfa cfa;
	struct kstrobe_cfi_location column[KSTROBE_CFI_COLUMNS];
};

/* These recognize the expressions that compilers, linkers and crypto libraries write. */
struct kstrobe_cfa kstrobe_cfi_match_cfa(const struct kstrobe_machine *machine,
					 struct kstrobe_bytes expression);
struct kstrobe_cfi_location kstrobe_cfi_match_location(const struct kstrobe_machine *machine,
						       struct kstrobe_bytes expression);

/* Returns true if a rule can hold this offset, even after a PLT's step has been added. */
static inline bool kstrobe_cfi_fits(int64_t offset)
{
	return offset >= INT32_MIN && offset <= INT32_MAX - 8;
}

/* Makes the rule for @state. It leaves the rule's flags zero, and ignores the CFA's @plt_step. */
void kstrobe_cfi_rule(const struct kstrobe_machine *machine, const struct kstrobe_cfi_state *state,
		      struct kstrobe_rule *rule);

#endif
