/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows what a straight run of instructions does to the general registers, in symbols. That says
 * which registers hold the same value, and what a value was before the run.
 */
#ifndef KSTROBE_ISA_VALUES_H
#define KSTROBE_ISA_VALUES_H

#include "base/util.h"
#include "unwind/machine.h"

/* The comments name fields of struct kstrobe_move. */
enum kstrobe_move_kind {
	KSTROBE_MOVE_OVERWRITE,		/* @reg gets a value of which nothing is known */
	KSTROBE_MOVE_COPY,		/* @reg = @base + @offset */
	KSTROBE_MOVE_LOAD,		/* @reg = the word at @base + @offset */
	KSTROBE_MOVE_STORE,		/* the word at @base + @offset = @reg */
};

/* One effect of an instruction. Registers have DWARF's numbers. A store's may be KSTROBE_NO_REG. */
struct kstrobe_move {
	uint8_t kind, reg, base;
	int32_t offset;
};

/* A lower symbol stands for what that register held before the run, and a higher one is unknown. */
enum {
	KSTROBE_SYMBOL_CFA = KSTROBE_NR_REGS,
	KSTROBE_SYMBOL_RETURN_ADDRESS,
};

/*
 * A value is @symbol + @addend. If @is_loaded, it is the word that lay at @symbol + @offset before
 * the run, plus @addend.
 */
struct kstrobe_value {
	uint32_t symbol;
	bool is_loaded;
	int64_t offset, addend;
};

struct kstrobe_stored {
	struct kstrobe_value address, value;
};

#define KSTROBE_KEPT_STORES 8

struct kstrobe_reg_values {
	uint32_t written;		/* has a bit for each entry of @reg that is in use */
	uint32_t last_symbol;
	uint32_t nr_stores;		/* counts those that have been forgotten too */
	struct kstrobe_value reg[KSTROBE_NR_REGS];
	struct kstrobe_stored stores[KSTROBE_KEPT_STORES];
};

static inline void kstrobe_values_init(struct kstrobe_reg_values *values)
{
	values->written = 0;
	values->last_symbol = KSTROBE_SYMBOL_RETURN_ADDRESS;
	values->nr_stores = 0;
}

static inline struct kstrobe_value kstrobe_values_get(const struct kstrobe_reg_values *values,
						      unsigned int reg)
{
	if (values->written & kstrobe_reg_bit(reg))
		return values->reg[reg];
	return (struct kstrobe_value) { .symbol = reg };
}

static inline void kstrobe_values_set(struct kstrobe_reg_values *values, unsigned int reg,
				      struct kstrobe_value value)
{
	values->written |= kstrobe_reg_bit(reg);
	values->reg[reg] = value;
}

/* Returns true if the two values differ by no more than their addends. */
static inline bool kstrobe_values_related(struct kstrobe_value a, struct kstrobe_value b)
{
	return a.symbol == b.symbol && a.is_loaded == b.is_loaded && a.offset == b.offset;
}

static inline size_t kstrobe_values_nr_kept(const struct kstrobe_reg_values *values)
{
	return MIN(values->nr_stores, KSTROBE_KEPT_STORES);
}

/* Notes that @value has been stored at the register @base plus @offset. */
void kstrobe_values_store(struct kstrobe_reg_values *values, unsigned int base, int32_t offset,
			  struct kstrobe_value value);
/* Returns the value that @move would put in its register. */
struct kstrobe_value kstrobe_values_source(struct kstrobe_reg_values *values,
					   const struct kstrobe_move *move);
void kstrobe_values_apply(struct kstrobe_reg_values *values, const struct kstrobe_move *move);

#endif
