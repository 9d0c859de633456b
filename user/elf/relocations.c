// SPDX-License-Identifier: GPL-2.0-only
/* Reads the relocations that the loader applies to an ELF file, and looks them up by address. */
#include <errno.h>

#include "elf/dynamic.h"
#include "elf/relocations.h"
#include "elf/section.h"

enum kind { RELATIVE, GOT_SLOT };

static const struct {
	uint16_t elf_machine;
	uint32_t type;
	enum kind kind;
} types[] = {
	{ .elf_machine = EM_X86_64, .type = R_X86_64_RELATIVE, .kind = RELATIVE },
	{ .elf_machine = EM_X86_64, .type = R_X86_64_JUMP_SLOT, .kind = GOT_SLOT },
	{ .elf_machine = EM_X86_64, .type = R_X86_64_GLOB_DAT, .kind = GOT_SLOT },
	{ .elf_machine = EM_X86_64, .type = R_X86_64_IRELATIVE, .kind = GOT_SLOT },
	{ .elf_machine = EM_AARCH64, .type = R_AARCH64_RELATIVE, .kind = RELATIVE },
	{ .elf_machine = EM_AARCH64, .type = R_AARCH64_JUMP_SLOT, .kind = GOT_SLOT },
	{ .elf_machine = EM_AARCH64, .type = R_AARCH64_GLOB_DAT, .kind = GOT_SLOT },
	{ .elf_machine = EM_AARCH64, .type = R_AARCH64_IRELATIVE, .kind = GOT_SLOT },
	{ .elf_machine = EM_386, .type = R_386_JMP_SLOT, .kind = GOT_SLOT },
	{ .elf_machine = EM_386, .type = R_386_GLOB_DAT, .kind = GOT_SLOT },
	{ .elf_machine = EM_386, .type = R_386_IRELATIVE, .kind = GOT_SLOT },
	{ .elf_machine = EM_ARM, .type = R_ARM_JUMP_SLOT, .kind = GOT_SLOT },
	{ .elf_machine = EM_ARM, .type = R_ARM_GLOB_DAT, .kind = GOT_SLOT },
	{ .elf_machine = EM_ARM, .type = R_ARM_IRELATIVE, .kind = GOT_SLOT },
};

static bool is_of_kind(const GElf_Rela *relocation, uint16_t elf_machine, enum kind kind)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		if (types[i].type == GELF_R_TYPE(relocation->r_info) &&
		    types[i].elf_machine == elf_machine)
			return types[i].kind == kind;
	}
	return false;
}

/* An entry of the shorter kind leaves its addend in the word that it changes. That matters only if it has no symbol. */
static bool get_entry(const struct kstrobe_image *image, Elf_Data *table, int index, enum kind kind, GElf_Rela *to)
{
	uint32_t addend = 0;
	uint64_t offset;
	GElf_Rel entry;

	if (!table || table->d_type != ELF_T_REL)
		return gelf_getrela(table, index, to);
	if (!gelf_getrel(table, index, &entry))
		return false;
	*to = (GElf_Rela) { .r_offset = entry.r_offset, .r_info = entry.r_info };
	if (!GELF_R_SYM(entry.r_info) && is_of_kind(to, image->header.e_machine, kind) &&
	    kstrobe_segments_to_offset(&image->segments, entry.r_offset, 0, &offset))
		kstrobe_image_read(image, offset, &addend, sizeof(addend));
	to->r_addend = addend;
	return true;
}

/* Releases all of @relocations if it fails. @table may be NULL. */
static int add_table(struct kstrobe_relocations *relocations, Elf_Data *table, enum kind kind)
{
	GElf_Rela relocation;
	int i;

	for (i = 0; get_entry(relocations->image, table, i, kind, &relocation); i++) {
		if (is_of_kind(&relocation, relocations->image->header.e_machine, kind) &&
		    kstrobe_array_push(relocations, relocation)) {
			kstrobe_relocations_deinit(relocations);
			return -ENOMEM;
		}
	}
	return 0;
}

static int compare_addresses(const void *a, const void *b)
{
	const GElf_Rela *left = a, *right = b;

	return COMPARE(left->r_offset, right->r_offset);
}

/* A DT_REL table needs no reading, since it leaves each pointer's value in the file's data. */
int kstrobe_relocations_init_relative(struct kstrobe_relocations *relocations,
				      struct kstrobe_image *image)
{
	struct kstrobe_dynamic dynamic;
	Elf_Data *table;

	*relocations = (struct kstrobe_relocations) { .image = image };
	kstrobe_dynamic_init(&dynamic, image);
	table = kstrobe_dynamic_table(&dynamic, DT_RELA, kstrobe_dynamic_value(&dynamic, DT_RELASZ),
				      ELF_T_RELA);
	if (add_table(relocations, table, RELATIVE))
		return -ENOMEM;
	kstrobe_array_sort(relocations, compare_addresses);
	return 0;
}

/*
 * A static program has GOT slots for its IFUNCs, but no dynamic segment, so this goes by section.
 */
int kstrobe_relocations_init_got(struct kstrobe_relocations *relocations,
				 struct kstrobe_image *image)
{
	struct kstrobe_section section = { 0 };

	*relocations = (struct kstrobe_relocations) { .image = image };
	while (kstrobe_image_next_section(image, &section)) {
		if ((section.header.sh_type != SHT_RELA && section.header.sh_type != SHT_REL) ||
		    !(section.header.sh_flags & SHF_ALLOC))
			continue;
		if (add_table(relocations, kstrobe_section_data(&section), GOT_SLOT))
			return -ENOMEM;
	}
	kstrobe_array_sort(relocations, compare_addresses);
	return 0;
}

void kstrobe_relocations_deinit(struct kstrobe_relocations *relocations)
{
	free(relocations->at);
}

const GElf_Rela *kstrobe_relocations_find(const struct kstrobe_relocations *relocations,
					  uint64_t address)
{
	size_t rank = kstrobe_array_rank(relocations, r_offset, address);

	if (!rank || relocations->at[rank - 1].r_offset != address)
		return NULL;
	return &relocations->at[rank - 1];
}

uint64_t kstrobe_read_pointer(struct kstrobe_bytes *bytes, uint64_t address,
			      const struct kstrobe_relocations *relative)
{
	const GElf_Rela *relocation = kstrobe_relocations_find(relative, address);
	uint64_t stored = kstrobe_read_uint(bytes, kstrobe_image_word_size(relative->image));

	return relocation ? (uint64_t)relocation->r_addend : stored;
}
