// SPDX-License-Identifier: GPL-2.0-only
/* Finds where hand-written code has put a value that compilers keep in the frame. */
#include <stdlib.h>

#include "isa/place.h"

#define MAX_DISTANCE (1 << 29)

/* The higher a place's rank, the longer the value is likely to stay there. */
enum rank { NOWHERE, IN_LINK_REGISTER, IN_MEMORY, IN_REGISTER, AS_BEFORE, ON_STACK, AT_FRAME_POINTER };

struct search {
	const struct kstrobe_machine *machine;
	const struct kstrobe_place *old;
	struct kstrobe_place best;
	enum rank rank;
};

void kstrobe_place_assume(const struct kstrobe_place *place, uint32_t symbol,
			  struct kstrobe_reg_values *values)
{
	const struct kstrobe_value value = { .symbol = symbol, .addend = -place->addend };

	if (place->kind == KSTROBE_PLACE_REGISTER)
		kstrobe_values_set(values, place->reg, value);
	else if (place->kind == KSTROBE_PLACE_MEMORY)
		kstrobe_values_store(values, place->reg, place->offset, value);
}

static enum rank rank_of(const struct search *search, const struct kstrobe_place *place)
{
	bool in_memory = place->kind == KSTROBE_PLACE_MEMORY;

	/* i386 has so few registers that its assembly soon finds another use for ebp. */
	if (in_memory && place->reg == search->machine->fp && search->machine->isa != KSTROBE_ISA_I386)
		return AT_FRAME_POINTER;
	if (in_memory && place->reg == search->machine->sp)
		return ON_STACK;
	if (!in_memory && place->reg == search->machine->link)
		return IN_LINK_REGISTER;
	if (place->kind == search->old->kind && place->reg == search->old->reg)
		return AS_BEFORE;
	return in_memory ? IN_MEMORY : IN_REGISTER;
}

/*
 * Pointers to a function's variables are related to its old stack pointer too, but code moves them
 * in ways that are not followed. So what counts first is the addend: the same as before, or else the
 * smallest.
 */
static void consider(struct search *search, enum kstrobe_place_kind kind, unsigned int reg,
		     int64_t offset, struct kstrobe_value value)
{
	const struct kstrobe_place place = {
		.kind = kind,
		.reg = reg,
		.offset = (int32_t)offset,
		.addend = (int32_t)-value.addend,
	};
	enum rank rank = rank_of(search, &place);
	int distance, best_distance;

	if (llabs(offset) > MAX_DISTANCE || llabs(value.addend) > MAX_DISTANCE)
		return;
	distance = abs(place.addend - search->old->addend);
	best_distance = abs(search->best.addend - search->old->addend);
	if (!search->rank || distance < best_distance ||
	    (distance == best_distance && rank > search->rank)) {
		search->best = place;
		search->rank = rank;
	}
}

static bool is_about(struct kstrobe_value value, uint32_t symbol)
{
	return value.symbol == symbol && !value.is_loaded;
}

struct kstrobe_place kstrobe_place_find(const struct kstrobe_machine *machine,
					const struct kstrobe_reg_values *values, uint32_t symbol,
					const struct kstrobe_place *old)
{
	struct search search = { .machine = machine, .old = old };
	const struct kstrobe_stored *stored = values->stores;
	unsigned int reg;

	for (reg = 0; reg < machine->nr_regs; reg++) {
		if (values->written & kstrobe_reg_bit(reg) && is_about(values->reg[reg], symbol))
			consider(&search, KSTROBE_PLACE_REGISTER, reg, 0, values->reg[reg]);
	}
	for (; stored < values->stores + kstrobe_values_nr_kept(values); stored++) {
		for (reg = 0; reg < machine->nr_regs && is_about(stored->value, symbol); reg++) {
			struct kstrobe_value base = kstrobe_values_get(values, reg);

			if (kstrobe_values_related(base, stored->address))
				consider(&search, KSTROBE_PLACE_MEMORY, reg,
					 stored->address.addend - base.addend, stored->value);
		}
	}
	return search.best;
}
