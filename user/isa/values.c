// SPDX-License-Identifier: GPL-2.0-only
/* Follows what a straight run of instructions does to the general registers, in symbols. */
#include "isa/values.h"

static struct kstrobe_value unknown(struct kstrobe_reg_values *values)
{
	return (struct kstrobe_value) { .symbol = ++values->last_symbol };
}

static struct kstrobe_value sum(const struct kstrobe_reg_values *values, unsigned int reg,
				int32_t offset)
{
	struct kstrobe_value value = kstrobe_values_get(values, reg);

	value.addend += offset;
	return value;
}

/* Two addresses that are not related are taken to differ. */
static struct kstrobe_stored *find_store(struct kstrobe_reg_values *values, struct kstrobe_value address)
{
	struct kstrobe_stored *stored = values->stores;

	for (; stored < values->stores + kstrobe_values_nr_kept(values); stored++) {
		if (stored->address.addend == address.addend &&
		    kstrobe_values_related(stored->address, address))
			return stored;
	}
	return NULL;
}

/* Takes the entries in turn, but passes over those that may be the only way back to the caller. */
static struct kstrobe_stored *new_store(struct kstrobe_reg_values *values)
{
	uint32_t turn = values->nr_stores++, last = turn + KSTROBE_KEPT_STORES;

	for (; turn >= KSTROBE_KEPT_STORES && turn < last; turn++) {
		uint32_t symbol = values->stores[turn % KSTROBE_KEPT_STORES].value.symbol;

		if (symbol != KSTROBE_SYMBOL_CFA && symbol != KSTROBE_SYMBOL_RETURN_ADDRESS)
			break;
	}
	return &values->stores[turn % KSTROBE_KEPT_STORES];
}

void kstrobe_values_store(struct kstrobe_reg_values *values, unsigned int base, int32_t offset,
			  struct kstrobe_value value)
{
	struct kstrobe_value address = sum(values, base, offset);
	struct kstrobe_stored *stored = find_store(values, address);

	if (!stored)
		stored = new_store(values);
	*stored = (struct kstrobe_stored) { .address = address, .value = value };
}

static struct kstrobe_value load(struct kstrobe_reg_values *values, struct kstrobe_value address)
{
	const struct kstrobe_stored *stored = find_store(values, address);

	if (stored)
		return stored->value;
	if (address.is_loaded || values->nr_stores > KSTROBE_KEPT_STORES)
		return unknown(values);
	return (struct kstrobe_value) {
		.symbol = address.symbol,
		.is_loaded = true,
		.offset = address.addend,
	};
}

struct kstrobe_value kstrobe_values_source(struct kstrobe_reg_values *values,
					   const struct kstrobe_move *move)
{
	if (move->kind == KSTROBE_MOVE_COPY)
		return sum(values, move->base, move->offset);
	if (move->kind == KSTROBE_MOVE_LOAD)
		return load(values, sum(values, move->base, move->offset));
	return unknown(values);
}

void kstrobe_values_apply(struct kstrobe_reg_values *values, const struct kstrobe_move *move)
{
	if (move->kind != KSTROBE_MOVE_STORE)
		kstrobe_values_set(values, move->reg, kstrobe_values_source(values, move));
	else if (move->reg == KSTROBE_NO_REG)
		kstrobe_values_store(values, move->base, move->offset, unknown(values));
	else
		kstrobe_values_store(values, move->base, move->offset,
				     kstrobe_values_get(values, move->reg));
}
