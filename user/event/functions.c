// SPDX-License-Identifier: GPL-2.0-only
/* What placing a probe needs to know of a file's functions. */
#include <errno.h>

#include "event/functions.h"
#include "isa/frame.h"
#include "unwind/lookup.h"

const struct kstrobe_symbol *kstrobe_function_at(const struct kstrobe_object *object,
						 uint32_t offset)
{
	const struct kstrobe_symbols *symbols = &object->symbols;
	size_t rank = kstrobe_array_rank(symbols, start, offset);
	const struct kstrobe_symbol *found = NULL;
	uint32_t start = rank ? symbols->at[rank - 1].start : 0;

	/* Of several aliases, the first has the best name. */
	for (; rank && symbols->at[rank - 1].start == start; rank--) {
		if (offset == start || offset < symbols->at[rank - 1].end)
			found = &symbols->at[rank - 1];
	}
	return found;
}

static bool any_holds(const struct kstrobe_extents *extents, uint32_t offset)
{
	size_t i;

	for (i = 0; i < extents->nr; i++) {
		if (offset >= extents->at[i].start && offset < extents->at[i].end)
			return true;
	}
	return false;
}

bool kstrobe_is_in_plt(const struct kstrobe_object *object, uint32_t offset)
{
	return any_holds(&object->plt_sections, offset);
}

bool kstrobe_is_in_rseq(const struct kstrobe_object *object, uint32_t offset)
{
	return any_holds(&object->rseq_sections, offset);
}

/* A rule that is inferred from the code is a good guess, but a probe needs proof. */
int kstrobe_load_cfi(struct kstrobe_object *object)
{
	const struct kstrobe_table_input input = {
		.image = object->image,
		.debug = object->debug,
		.origins = KSTROBE_ALL_ORIGINS & ~(1U << KSTROBE_FROM_CODE),
	};

	if (object->tried_table)
		return 0;
	object->tried_table = true;
	if (kstrobe_table_compile(&input, &object->table) == -ENOMEM)
		return -ENOMEM;
	return 0;
}

bool kstrobe_function_extent(const struct kstrobe_object *object, uint32_t offset,
			     struct kstrobe_extent *extent)
{
	const struct kstrobe_symbol *symbol = kstrobe_function_at(object, offset);
	const struct kstrobe_extent *found;

	if (symbol && offset < symbol->end) {
		*extent = kstrobe_symbol_extent(symbol);
		return true;
	}
	found = object->table ? kstrobe_extent_find(&object->table->functions, offset) : NULL;
	if (found)
		*extent = *found;
	return found;
}

enum kstrobe_frame_state kstrobe_frame_at(const struct kstrobe_object *object, uint32_t offset)
{
	const struct kstrobe_machine *machine = object->machine;
	const struct kstrobe_rule *rule;

	if (!object->table)
		return KSTROBE_FRAME_UNKNOWN;
	rule = kstrobe_table_lookup(object->table->data, offset);
	if (rule->kind == KSTROBE_RULE_NONE || rule->kind == KSTROBE_RULE_UNSUPPORTED ||
	    rule->kind == KSTROBE_RULE_CONTEXT)
		return KSTROBE_FRAME_UNKNOWN;
	if (rule->kind == KSTROBE_RULE_ROOT || rule->kind == KSTROBE_RULE_SIGNAL)
		return KSTROBE_FRAME_OUTERMOST;
	if (rule->kind != KSTROBE_RULE_OFFSET || rule->cfa_reg == machine->fp)
		return KSTROBE_FRAME_BY_POINTER;
	if (rule->cfa_reg != machine->sp || rule->cfa_offset < kstrobe_call_size(machine))
		return KSTROBE_FRAME_ELSEWHERE;
	return rule->cfa_offset == kstrobe_call_size(machine) ? KSTROBE_FRAME_EMPTY :
								KSTROBE_FRAME_BY_SP;
}

bool kstrobe_row_starts_at(const struct kstrobe_object *object, uint32_t offset)
{
	return kstrobe_frame_at(object, offset) != KSTROBE_FRAME_UNKNOWN &&
	       kstrobe_table_lookup(object->table->data, offset) !=
	       kstrobe_table_lookup(object->table->data, offset - 1);
}
