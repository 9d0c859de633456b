// SPDX-License-Identifier: GPL-2.0-only
/* Corrects CFI that contradicts itself in a known way. */
#include "table/mend.h"

/*
 * glibc's resolver for arm64 is entered with x30 already pushed by the PLT, but its
 * CFI says so only from the second instruction. That finds x30 above an sp that has not
 * moved, so it was there at the first too.
 */
void kstrobe_cfi_mend(struct kstrobe_builder *builder)
{
	size_t i;

	for (i = 0; i < builder->spans.nr && builder->machine->link != KSTROBE_NO_REG; i++) {
		struct kstrobe_draft_row *rows = &builder->rows.at[builder->spans.at[i].first_row];
		const struct kstrobe_rule *second;

		if (builder->spans.at[i].nr_rows < 2 || rows[1].offset != rows[0].offset + 4)
			continue;
		second = (const void *)kstrobe_strings_get(&builder->rules, rows[1].rule);
		if (second->kind == KSTROBE_RULE_OFFSET &&
		    second->cfa_reg == builder->machine->sp &&
		    !second->cfa_offset && second->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_CFA &&
		    second->offset[KSTROBE_SAVED_RA] >= 0)
			rows[0].rule = rows[1].rule;
	}
}
