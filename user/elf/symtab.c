// SPDX-License-Identifier: GPL-2.0-only
/* Reads the entries of an ELF file's symbol tables. */
#include "elf/dynamic.h"
#include "elf/symtab.h"

static bool find_section(struct kstrobe_symtab *symtab, struct kstrobe_image *image, uint32_t type)
{
	struct kstrobe_section section = { 0 };

	while (kstrobe_image_next_section(image, &section)) {
		if (section.header.sh_type != type)
			continue;
		symtab->entries = kstrobe_section_bytes(&section);
		section.handle = elf_getscn(image->elf, section.header.sh_link);
		symtab->strings = kstrobe_section_bytes(&section);
		return true;
	}
	return false;
}

void kstrobe_symtab_init(struct kstrobe_symtab *symtab, struct kstrobe_image *image, uint32_t type)
{
	struct kstrobe_dynamic dynamic;

	*symtab = (struct kstrobe_symtab) {
		.entries = kstrobe_bytes(NULL, 0),
		.strings = kstrobe_bytes(NULL, 0),
		.narrow = image->header.e_ident[EI_CLASS] == ELFCLASS32,
	};
	if (!find_section(symtab, image, type) && type == SHT_DYNSYM && !image->names) {
		kstrobe_dynamic_init(&dynamic, image);
		symtab->entries = kstrobe_dynamic_symbols(&dynamic);
		symtab->strings = dynamic.strings;
	}

	while (kstrobe_bytes_left(&symtab->strings) && symtab->strings.end[-1])
		symtab->strings.end--;
	symtab->nr = kstrobe_bytes_left(&symtab->entries) /
		     (symtab->narrow ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym));
}

struct kstrobe_elf_symbol kstrobe_symtab_get(const struct kstrobe_symtab *symtab, size_t index)
{
	Elf64_Sym wide = { 0 };
	Elf32_Sym narrow;

	if (index < symtab->nr && symtab->narrow) {
		memcpy(&narrow, symtab->entries.at + index * sizeof(narrow), sizeof(narrow));
		wide = (Elf64_Sym) { narrow.st_name, narrow.st_info, narrow.st_other,
				     narrow.st_shndx, narrow.st_value, narrow.st_size };
	} else if (index < symtab->nr) {
		memcpy(&wide, symtab->entries.at + index * sizeof(wide), sizeof(wide));
	}

	return (struct kstrobe_elf_symbol) {
		.name = wide.st_name && wide.st_name < kstrobe_bytes_left(&symtab->strings) ?
			(const char *)symtab->strings.at + wide.st_name : "",
		.address = wide.st_value,
		.size = wide.st_size,
		.type = ELF64_ST_TYPE(wide.st_info),
		.binding = ELF64_ST_BIND(wide.st_info),
		.defined = wide.st_shndx != SHN_UNDEF && wide.st_shndx != SHN_ABS,
	};
}
