// SPDX-License-Identifier: GPL-2.0-only
/* Reads the entries of an ELF file's symbol tables. */
#include "elf/dynamic.h"
#include "elf/section.h"
#include "elf/symtab.h"

/* This bit of a symbol's version says that the version is not the default one. */
#define VERSION_HIDDEN 0x8000

static bool find_by_type(struct kstrobe_image *image, uint32_t type,
			 struct kstrobe_section *section)
{
	*section = (struct kstrobe_section) { 0 };
	while (kstrobe_image_next_section(image, section)) {
		if (section->header.sh_type == type)
			return true;
	}
	return false;
}

static void read_sections(struct kstrobe_symtab *symtab, struct kstrobe_image *image, uint32_t type)
{
	struct kstrobe_section section, strings = { .name = ".strtab" };

	if (!find_by_type(image, type, &section))
		return;
	symtab->entries = kstrobe_section_data(&section);
	strings.handle = elf_getscn(image->elf, section.header.sh_link);
	symtab->strings = kstrobe_section_bytes(&strings);
	if (type == SHT_DYNSYM && find_by_type(image, SHT_GNU_versym, &section))
		symtab->versions = kstrobe_section_data(&section);
}

static size_t entry_size(const struct kstrobe_image *image)
{
	return gelf_fsize(image->elf, ELF_T_SYM, 1, EV_CURRENT);
}

static void read_dynamic_segment(struct kstrobe_symtab *symtab, struct kstrobe_image *image)
{
	struct kstrobe_dynamic dynamic;
	uint64_t nr;

	kstrobe_dynamic_init(&dynamic, image);
	nr = kstrobe_dynamic_count_symbols(&dynamic);
	symtab->entries = kstrobe_dynamic_table(&dynamic, DT_SYMTAB, nr * entry_size(image),
						ELF_T_SYM);
	symtab->versions = kstrobe_dynamic_table(&dynamic, DT_VERSYM, nr * sizeof(GElf_Versym),
						 ELF_T_HALF);
	symtab->strings = kstrobe_dynamic_strings(&dynamic);
}

void kstrobe_symtab_init(struct kstrobe_symtab *symtab, struct kstrobe_image *image, uint32_t type)
{
	*symtab = (struct kstrobe_symtab) { .strings = kstrobe_bytes(NULL, 0), .has_thumb_bit = image->header.e_machine == EM_ARM };
	if (image->section_names)
		read_sections(symtab, image, type);
	else if (type == SHT_DYNSYM)
		read_dynamic_segment(symtab, image);

	while (kstrobe_bytes_left(&symtab->strings) && symtab->strings.end[-1])
		symtab->strings.end--;
	if (symtab->entries)
		symtab->nr = symtab->entries->d_size / entry_size(image);
}

struct kstrobe_elf_symbol kstrobe_symtab_get(const struct kstrobe_symtab *symtab, size_t index)
{
	struct kstrobe_elf_symbol symbol = { .name = "" };
	GElf_Versym version;
	GElf_Sym entry;

	if (index >= symtab->nr || !gelf_getsym(symtab->entries, (int)index, &entry))
		return symbol;

	if (entry.st_name && entry.st_name < kstrobe_bytes_left(&symtab->strings))
		symbol.name = (const char *)symtab->strings.at + entry.st_name;
	symbol.address = entry.st_value;
	symbol.size = entry.st_size;
	symbol.type = GELF_ST_TYPE(entry.st_info);
	symbol.binding = GELF_ST_BIND(entry.st_info);
	symbol.defined = entry.st_shndx != SHN_UNDEF && entry.st_shndx != SHN_ABS;
	symbol.is_thumb = symtab->has_thumb_bit && kstrobe_symbol_is_function(&symbol) && symbol.address & 1;
	symbol.address -= symbol.is_thumb;
	if (symtab->versions && gelf_getversym(symtab->versions, (int)index, &version))
		symbol.is_old_version = version & VERSION_HIDDEN;
	return symbol;
}

bool kstrobe_symtab_mentions(struct kstrobe_image *image, uint32_t type, const char *text)
{
	struct kstrobe_symtab symtab;

	kstrobe_symtab_init(&symtab, image, type);
	return symtab.nr && memmem(symtab.strings.at, kstrobe_bytes_left(&symtab.strings), text, strlen(text));
}

int kstrobe_symtab_visit(struct kstrobe_image *image, struct kstrobe_image *debug, kstrobe_symbol_fn visit, void *context)
{
	struct kstrobe_symtab symtabs[3] = { 0 }, *symtab;
	int error = 0;
	size_t i;

	kstrobe_symtab_init(&symtabs[0], image, SHT_DYNSYM);
	kstrobe_symtab_init(&symtabs[1], image, SHT_SYMTAB);
	if (debug)
		kstrobe_symtab_init(&symtabs[2], debug, SHT_SYMTAB);
	for (symtab = symtabs; symtab < symtabs + ARRAY_SIZE(symtabs); symtab++) {
		for (i = 0; i < symtab->nr && !error; i++) {
			const struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(symtab, i);

			error = visit(context, &symbol);
		}
	}
	return error;
}
