/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the entries of an ELF file's symbol tables. */
#ifndef KSTROBE_ELF_SYMTAB_H
#define KSTROBE_ELF_SYMTAB_H

#include "elf/image.h"

struct kstrobe_symtab {
	struct kstrobe_bytes entries;
	struct kstrobe_bytes strings;	/* ends in a NUL */
	size_t nr;
	bool narrow;			/* it has 32-bit entries */
};

struct kstrobe_elf_symbol {
	const char *name;		/* valid until the image is closed */
	uint64_t address, size;
	uint8_t type, binding;
	bool defined;
};

/* @type is SHT_SYMTAB or SHT_DYNSYM. A file without the table has no entries. */
void kstrobe_symtab_init(struct kstrobe_symtab *symtab, struct kstrobe_image *image, uint32_t type);
/* An index out of range gives an undefined symbol with no name. */
struct kstrobe_elf_symbol kstrobe_symtab_get(const struct kstrobe_symtab *symtab, size_t index);

static inline bool kstrobe_symbol_is_function(const struct kstrobe_elf_symbol *symbol)
{
	return symbol->defined && (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC);
}

#endif
