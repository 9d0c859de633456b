// SPDX-License-Identifier: GPL-2.0-only
/* Finds and reads the sections of an ELF file, and decompresses them. */
#include <endian.h>

#include "base/log.h"
#include "elf/section.h"

/* This is ELFCOMPRESS_ZSTD, which older headers lack. */
#define COMPRESSED_BY_ZSTD 2

bool kstrobe_image_next_section(struct kstrobe_image *image, struct kstrobe_section *section)
{
	if (!image->section_names)
		return false;
	while ((section->handle = elf_nextscn(image->elf, section->handle))) {
		const char *name;

		if (!gelf_getshdr(section->handle, &section->header) ||
		    section->header.sh_type == SHT_NOBITS)
			continue;
		name = elf_strptr(image->elf, image->section_names, section->header.sh_name);
		section->name = name ?: "";
		return true;
	}
	return false;
}

static bool is_gnu_compressed(const struct kstrobe_section *section)
{
	return kstrobe_starts_with(section->name, ".zdebug_");
}

bool kstrobe_image_find_section(struct kstrobe_image *image, const char *name,
				struct kstrobe_section *section)
{
	*section = (struct kstrobe_section) { 0 };
	while (kstrobe_image_next_section(image, section)) {
		if (!strcmp(section->name, name) ||
		    (is_gnu_compressed(section) && !strcmp(section->name + 2, name + 1)))
			return true;
	}
	return false;
}

bool kstrobe_image_has_section(struct kstrobe_image *image, const char *name)
{
	struct kstrobe_section section;

	return kstrobe_image_find_section(image, name, &section);
}

bool kstrobe_section_is_compressed(const struct kstrobe_section *section)
{
	return section->header.sh_flags & SHF_COMPRESSED || is_gnu_compressed(section);
}

/* A .zdebug_ section starts with "ZLIB" and its big-endian size, until it has been decompressed. */
static bool decompress_gnu(Elf_Scn *section)
{
	Elf_Data *data = elf_getdata(section, NULL);
	uint64_t size;

	if (!data || !data->d_buf || data->d_size < 12 || memcmp(data->d_buf, "ZLIB", 4) != 0)
		return true;
	memcpy(&size, (const char *)data->d_buf + 4, sizeof(size));
	return be64toh(size) <= KSTROBE_MAX_READ && elf_compress_gnu(section, 0, 0) >= 0;
}

int kstrobe_section_decompress(const struct kstrobe_section *section)
{
	GElf_Chdr compression = { 0 };
	GElf_Shdr header;

	/* Decompressing a section changes its header, so the copy in @section may be stale. */
	if (!gelf_getshdr(section->handle, &header) || !(header.sh_flags & SHF_COMPRESSED))
		return 0;
	if (gelf_getchdr(section->handle, &compression) &&
	    compression.ch_size <= KSTROBE_MAX_READ && elf_compress(section->handle, 0, 0) >= 0)
		return 0;
	if (compression.ch_type == COMPRESSED_BY_ZSTD && compression.ch_size <= KSTROBE_MAX_READ)
		return kstrobe_fail(-ENOTSUP, "its %s is compressed with zstd, %s; %s",
				    section->name, "which this libelf cannot read",
				    "run objcopy --compress-debug-sections=zlib on it");
	return kstrobe_fail(-ENOTSUP, "its %s is damaged, or larger than 1 GiB", section->name);
}

Elf_Data *kstrobe_section_data(const struct kstrobe_section *section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section->handle, &header) || header.sh_size > KSTROBE_MAX_READ)
		return NULL;
	if (kstrobe_section_decompress(section))
		return NULL;
	if (is_gnu_compressed(section) && !decompress_gnu(section->handle))
		return NULL;
	return elf_getdata(section->handle, NULL);
}
