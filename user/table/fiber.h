/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recognizes the code to which a fiber's first function returns. A library plants that address on
 * the new stack, so no call lies before it, and it is the outermost frame.
 */
#ifndef KSTROBE_TABLE_FIBER_H
#define KSTROBE_TABLE_FIBER_H

#include "table/builder.h"

/*
 * Finds the first such code in @code. @found counts from @code, and its first byte is part of the
 * instruction before the planted address.
 */
bool kstrobe_fiber_find_exit(const struct kstrobe_machine *machine, const uint8_t *code, size_t size,
			     struct kstrobe_extent *found);

/* Returns true if the whole function at @code is such code, and so starts at the planted address. */
bool kstrobe_fiber_is_exit_function(const struct kstrobe_machine *machine, const uint8_t *code,
				    size_t size);

#endif
