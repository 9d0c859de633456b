// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds hand-written CFI that its own code contradicts.
 *
 * CFI follows the order of the addresses, and not the flow of control. So after each return, an author has
 * to restate the frame for the code that follows, and glibc's string functions for i386 often fail to.
 */
#include "isa/isa.h"
#include "table/infer/contradiction.h"

/* Returns the CFA's distance from sp at the offset @at in the function, or KSTROBE_UNKNOWN. */
static int32_t depth_at(const struct kstrobe_builder *builder, const struct kstrobe_span *span, int64_t at)
{
	size_t low = span->first_row, high = low + span->nr_rows;
	const struct kstrobe_rule *rule;

	if (at < 0 || at >= span->end - span->start)
		return KSTROBE_UNKNOWN;
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(builder->rows.at[middle].offset <= span->start + at ? &low : &high) = middle;
	}
	rule = kstrobe_builder_rule(builder, low);
	return rule->kind == KSTROBE_RULE_OFFSET && rule->cfa_reg == builder->machine->sp ? rule->cfa_offset : KSTROBE_UNKNOWN;
}

static bool differ(int32_t depth, int64_t expected)
{
	return depth != KSTROBE_UNKNOWN && depth != expected;
}

bool kstrobe_code_contradicts_cfi(const struct kstrobe_builder *builder, const struct kstrobe_span *span,
				  const uint8_t *code)
{
	const struct kstrobe_isa *isa = kstrobe_isa_find(builder->machine);
	uint32_t at, size = span->end - span->start;
	struct kstrobe_insn insn;

	/* The cold part of a function is not entered with the frame from which reading would start. */
	if (depth_at(builder, span, 0) != isa->entry_frame.sp)
		return false;
	for (at = 0; at < size; at += insn.length) {
		int32_t depth = depth_at(builder, span, at), raised;

		insn = kstrobe_isa_peek(isa, code + at, size - at);
		raised = kstrobe_insn_moves_by(&insn, isa->machine->sp);
		if (depth == KSTROBE_UNKNOWN || insn.flow == KSTROBE_FLOW_INVALID ||
		    (insn.flow == KSTROBE_FLOW_CALL && !insn.finds_got))
			return false;
		if ((insn.flow == KSTROBE_FLOW_RETURN && depth != isa->entry_frame.sp) ||
		    (insn.has_target && !insn.finds_got && differ(depth_at(builder, span, at + insn.target), depth)) ||
		    (raised && differ(depth_at(builder, span, at + insn.length), (int64_t)depth - raised)))
			return true;
	}
	return false;
}
