/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds where hand-written code has put a value that compilers keep in the frame, such as the old
 * stack pointer or the return address.
 */
#ifndef KSTROBE_ISA_PLACE_H
#define KSTROBE_ISA_PLACE_H

#include "isa/values.h"

enum kstrobe_place_kind {
	KSTROBE_PLACE_NONE,
	KSTROBE_PLACE_REGISTER,		/* the value is @reg + @addend */
	KSTROBE_PLACE_MEMORY,		/* it is the word at @reg + @offset, plus @addend */
};

/* This has no padding, and the fields that its kind does not use are zero. */
struct kstrobe_place {
	uint16_t kind, reg;
	int32_t offset, addend;
};

/* Tells @values that @symbol is at @place. */
void kstrobe_place_assume(const struct kstrobe_place *place, uint32_t symbol,
			  struct kstrobe_reg_values *values);
/* Returns where @symbol is now. Of several places it prefers @old, where it was before. */
struct kstrobe_place kstrobe_place_find(const struct kstrobe_machine *machine,
					const struct kstrobe_reg_values *values, uint32_t symbol,
					const struct kstrobe_place *old);

#endif
