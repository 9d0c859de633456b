/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds and reads the sections of an ELF file, and decompresses them. */
#ifndef KSTROBE_ELF_SECTION_H
#define KSTROBE_ELF_SECTION_H

#include "elf/image.h"

struct kstrobe_section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
};

/* Moves to the next section that has contents. A zeroed @section stands before the first. */
bool kstrobe_image_next_section(struct kstrobe_image *image, struct kstrobe_section *section);
/* Finds a section by name. A name that starts with .debug_ also finds the older .zdebug_ form. */
bool kstrobe_image_find_section(struct kstrobe_image *image, const char *name,
				struct kstrobe_section *section);
bool kstrobe_image_has_section(struct kstrobe_image *image, const char *name);

bool kstrobe_section_is_compressed(const struct kstrobe_section *section);
/* Decompresses a section that has SHF_COMPRESSED. A failure's message gives the reason. */
int kstrobe_section_decompress(const struct kstrobe_section *section);

/* Returns the decompressed contents, which stay valid until the image is closed, or NULL. */
Elf_Data *kstrobe_section_data(const struct kstrobe_section *section);

static inline struct kstrobe_bytes kstrobe_section_bytes(const struct kstrobe_section *section)
{
	return kstrobe_data_bytes(kstrobe_section_data(section));
}

#endif
