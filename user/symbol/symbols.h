/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of a file's functions, by file offset. They stay valid after the file is closed. */
#ifndef KSTROBE_SYMBOL_SYMBOLS_H
#define KSTROBE_SYMBOL_SYMBOLS_H

#include "elf/image.h"

struct kstrobe_symbol {
	uint32_t start, end;
	uint32_t name;			/* an offset in the text of the names */
	uint32_t rank : 30;		/* of the names at one offset, the lowest rank is shown */
	uint32_t indirect : 1;		/* it is an IFUNC, which only chooses a function */
	uint32_t is_plain : 1;		/* it looks like a function's name, not an alias */
};

/* This bit of a rank says that programs can no longer link to this version of the symbol. */
#define KSTROBE_RANK_OLD_VERSION	(1U << 15)

/* The symbols are sorted by start. A zeroed structure has none. */
struct kstrobe_symbols {
	struct kstrobe_symbol *at;
	size_t nr, room;
	DECLARE_ARRAY(char, text);
	/*
	 * These lost to another name at their offset, but may be functions that were folded into
	 * it.
	 */
	DECLARE_ARRAY(struct kstrobe_symbol, maybe_folded);
};

/*
 * Loads one name for each function and PLT stub. @debug is the debug file, or NULL. @functions
 * tells how far a symbol with no size reaches. After an error, @symbols has the names that were
 * read.
 */
int kstrobe_symbols_load(struct kstrobe_symbols *symbols, struct kstrobe_image *image,
			 struct kstrobe_image *debug, const struct kstrobe_extents *functions);
/* Loads every name of every function, with the best name first, but no stubs or labels. */
int kstrobe_symbols_load_aliases(struct kstrobe_symbols *symbols, struct kstrobe_image *image,
				 struct kstrobe_image *debug);
void kstrobe_symbols_deinit(struct kstrobe_symbols *symbols);

/* Returns the symbol's name, still mangled. */
static inline const char *kstrobe_symbol_name(const struct kstrobe_symbols *symbols,
					      const struct kstrobe_symbol *symbol)
{
	return symbols->text.at + symbol->name;
}

static inline struct kstrobe_extent kstrobe_symbol_extent(const struct kstrobe_symbol *symbol)
{
	return (struct kstrobe_extent) { .start = symbol->start, .end = symbol->end };
}

/* Returns the innermost symbol that holds @offset, or NULL. */
const struct kstrobe_symbol *kstrobe_symbols_at(const struct kstrobe_symbols *symbols,
						uint32_t offset);
/* Returns the name of that symbol, still mangled, or NULL. */
const char *kstrobe_symbols_find(const struct kstrobe_symbols *symbols, uint32_t offset);
/* Returns true if two symbols look like different functions that share their code. */
bool kstrobe_symbols_may_be_folded(const struct kstrobe_symbols *symbols,
				   const struct kstrobe_symbol *symbol,
				   const struct kstrobe_symbol *other);

#endif
