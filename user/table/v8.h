/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds where V8's builtins start. They have no CFI and a calling convention of their own, so a guess
 * seldom proves one, and a stripped file has no symbols for them.
 */
#ifndef KSTROBE_TABLE_V8_H
#define KSTROBE_TABLE_V8_H

#include "table/infer/region.h"

/* Returns true if only a file that holds V8 has a symbol of this name. */
bool kstrobe_v8_owns_symbol(const char *name);

/* Adds the builtins of @region, which starts at the offset @base of such a file. Returns 0 or -ENOMEM. */
int kstrobe_v8_add_builtins(struct kstrobe_region *region, uint32_t base);

#endif
