/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the entries of an ELF file's symbol tables. */
#ifndef KSTROBE_ELF_SYMTAB_H
#define KSTROBE_ELF_SYMTAB_H

#include "elf/image.h"

struct kstrobe_symtab {
	Elf_Data *entries;
	Elf_Data *versions;		/* one for each entry of .dynsym; may be NULL */
	struct kstrobe_bytes strings;	/* cut so that the last byte is a NUL */
	size_t nr;
	bool has_thumb_bit;		/* it is in the address of a function */
};

struct kstrobe_elf_symbol {
	const char *name;		/* valid until the image is closed */
	uint64_t address, size;
	uint8_t type, binding;
	bool defined;
	bool is_thumb;
	bool is_old_version;		/* programs can no longer link to this version of it */
};

/*
 * @type is SHT_SYMTAB or SHT_DYNSYM. A file without that table gives no entries. A file without
 * section headers still gives its dynamic symbols.
 */
void kstrobe_symtab_init(struct kstrobe_symtab *symtab, struct kstrobe_image *image, uint32_t type);
/* Returns an undefined symbol with an empty name if @index is out of range. */
struct kstrobe_elf_symbol kstrobe_symtab_get(const struct kstrobe_symtab *symtab, size_t index);

static inline bool kstrobe_symbol_is_function(const struct kstrobe_elf_symbol *symbol)
{
	return symbol->defined && (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC);
}

/* The cold part of a function has a symbol too, but starts with the frame in place. */
static inline bool kstrobe_symbol_is_entry(const struct kstrobe_elf_symbol *symbol)
{
	return kstrobe_symbol_is_function(symbol) && !strstr(symbol->name, ".cold");
}

typedef int (*kstrobe_symbol_fn)(void *context, const struct kstrobe_elf_symbol *symbol);

/* Goes through all the symbols of a file and of its debug file, which may be NULL, until @visit returns an error. */
int kstrobe_symtab_visit(struct kstrobe_image *image, struct kstrobe_image *debug, kstrobe_symbol_fn visit, void *context);

/* Returns true if the name of some symbol in the table of that @type has @text in it. This is quick. */
bool kstrobe_symtab_mentions(struct kstrobe_image *image, uint32_t type, const char *text);

#endif
