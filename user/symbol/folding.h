/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the names of the functions that a compiler or a linker has folded into one. */
#ifndef KSTROBE_SYMBOL_FOLDING_H
#define KSTROBE_SYMBOL_FOLDING_H

#include "symbol/object.h"

/* Returns true if the file says that it comes from a linker that can fold identical code. */
bool kstrobe_linker_can_fold(struct kstrobe_image *image);

/* Returns true if @symbol may stand for several functions, by the symbols alone. This is quick. */
bool kstrobe_folding_is_suspected(const struct kstrobe_symbols *symbols,
				  const struct kstrobe_symbol *symbol);

/*
 * Adds to @names, which starts out empty, the demangled names of the functions whose code is that
 * of @symbol. If that makes fewer than two names, nothing was folded there. @lines is the object's,
 * or NULL to go by the symbols alone. Returns 0 or -ENOMEM.
 */
int kstrobe_folding_list(const struct kstrobe_object *object, struct kstrobe_lines *lines,
			 const struct kstrobe_symbol *symbol, struct kstrobe_strings *names);

#endif
