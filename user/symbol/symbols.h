/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of a file's functions, by file offset. They outlive the file. */
#ifndef KSTROBE_SYMBOL_SYMBOLS_H
#define KSTROBE_SYMBOL_SYMBOLS_H

#include "elf/image.h"

struct kstrobe_symbol {
	uint32_t start, end;
	uint32_t name;		/* an offset in the text */
	uint32_t rank : 30;	/* of aliases, the lowest is shown */
	uint32_t indirect : 1;	/* an IFUNC: it only chooses the function that runs */
	uint32_t is_plain : 1;	/* it looks like a function's own name, and not like an alias */
};

/* In a rank: programs can no longer link to this version. */
#define KSTROBE_RANK_OLD_VERSION	(1U << 15)

/* A zeroed one has no names. */
struct kstrobe_symbols {
	struct kstrobe_symbol *at;
	size_t nr, room;
	DECLARE_ARRAY(char, text);
	/* The other functions that have been folded into one of these, in order */
	DECLARE_ARRAY(struct kstrobe_symbol, twins);
};

/* @debug may be NULL. @functions tells how far a symbol with no size reaches. */
int kstrobe_symbols_load(struct kstrobe_symbols *symbols, struct kstrobe_image *image,
			 struct kstrobe_image *debug, const struct kstrobe_extents *functions);
/* Every name of every function, in order, with no stubs or labels. */
int kstrobe_symbols_load_aliases(struct kstrobe_symbols *symbols, struct kstrobe_image *image,
				 struct kstrobe_image *debug);
void kstrobe_symbols_deinit(struct kstrobe_symbols *symbols);

/* NULL unless the symbol itself holds @offset. */
const struct kstrobe_symbol *kstrobe_symbols_at(const struct kstrobe_symbols *symbols,
						uint32_t offset);
/* Whether two symbols at one address are of different functions, whose code was the same. */
bool kstrobe_symbols_are_twins(const struct kstrobe_symbols *symbols,
			       const struct kstrobe_symbol *symbol, const struct kstrobe_symbol *other);
/* Its name, still mangled. */
const char *kstrobe_symbols_find(const struct kstrobe_symbols *symbols, uint32_t offset);

#endif
