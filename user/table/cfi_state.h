/* SPDX-License-Identifier: GPL-2.0-only */
/* One row of CFI, for the registers that a walk needs, and the rule that expresses it. */
#ifndef KSTROBE_TABLE_CFI_STATE_H
#define KSTROBE_TABLE_CFI_STATE_H

#include "base/bytes.h"
#include "uapi/kstrobe_table.h"
#include "unwind/machine.h"

/* After enum kstrobe_saved */
#define KSTROBE_CFI_SP		KSTROBE_NR_SAVED
#define KSTROBE_CFI_COLUMNS	(KSTROBE_NR_SAVED + 1)

/* After enum kstrobe_where, whose KSTROBE_WHERE_LOST stands for any other form */
#define KSTROBE_WHERE_UNDEFINED	(KSTROBE_WHERE_LOST + 1)

struct kstrobe_cfi_place {
	int64_t offset;
	uint8_t where;
};

struct kstrobe_cfa {
	uint8_t kind;		/* enum kstrobe_rule_kind */
	uint8_t index, addend;
	/* If not zero: 8 more from this byte of every 16 on, as in x86_64's PLT */
	uint8_t plt_step;
	bool by_expression;
	uint64_t reg;
	int64_t offset;
};

struct kstrobe_cfi_state {
	struct kstrobe_cfa cfa;
	struct kstrobe_cfi_place column[KSTROBE_CFI_COLUMNS];
};

/* These recognize the expressions that compilers, linkers and crypto libraries write. */
struct kstrobe_cfa kstrobe_cfi_match_cfa(const struct kstrobe_machine *machine,
					 struct kstrobe_bytes expression);
struct kstrobe_cfi_place kstrobe_cfi_match_place(const struct kstrobe_machine *machine,
						 struct kstrobe_bytes expression);

/* Whether a rule can hold this offset, with room for a PLT's step. */
static inline bool kstrobe_cfi_fits(int64_t offset)
{
	return offset >= INT32_MIN && offset <= INT32_MAX - 8;
}

/* Leaves the flags zero, and ignores @plt_step. */
void kstrobe_cfi_rule(const struct kstrobe_machine *machine, const struct kstrobe_cfi_state *state,
		      struct kstrobe_rule *rule);

#endif
