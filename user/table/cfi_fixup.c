// SPDX-License-Identifier: GPL-2.0-only
/* Corrects CFI that contradicts itself in a known way. */
#include "isa/a64_decode.h"
#include "table/cfi_fixup.h"

/*
 * glibc's lazy-binding resolver for arm64 is entered with x30 already pushed by the PLT, but its
 * CFI says so only from the second instruction on. That second rule finds x30 above an sp that has
 * not moved, so x30 was there at the first instruction too.
 */
static void fix_a64_resolver(struct kstrobe_builder *builder, const struct kstrobe_span *function)
{
	struct kstrobe_draft_row *rows = &builder->rows.at[function->first_row];
	const struct kstrobe_rule *second;

	if (function->nr_rows < 2 || rows[1].offset != rows[0].offset + KSTROBE_A64_LENGTH)
		return;
	second = kstrobe_struct_set_get(&builder->rules, rows[1].rule);
	if (second->kind == KSTROBE_RULE_OFFSET && second->cfa_reg == builder->machine->sp &&
	    !second->cfa_offset && second->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_CFA &&
	    second->offset[KSTROBE_SAVED_RA] >= 0)
		rows[0].rule = rows[1].rule;
}

void kstrobe_cfi_fix_up(struct kstrobe_builder *builder)
{
	size_t i;

	if (builder->machine->isa != KSTROBE_ISA_A64)
		return;
	for (i = 0; i < builder->spans.nr; i++)
		fix_a64_resolver(builder, &builder->spans.at[i]);
}
