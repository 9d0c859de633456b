// SPDX-License-Identifier: GPL-2.0-only
/* Tells one build of a program from another, stripped or not. */
#include <inttypes.h>
#include <stdio.h>
#include <zlib.h>

#include "elf/identity.h"
#include "elf/section.h"

#define MAX_CRC_BYTES (8ULL << 30)

void kstrobe_build_id_text(const uint8_t *id, size_t size, char text[KSTROBE_BUILD_SIZE])
{
	size_t i;

	*text = '\0';
	for (i = 0; i < MIN(size, KSTROBE_BUILD_ID_MAX); i++)
		snprintf(text + 2 * i, 3, "%02x", id[i]);
}

bool kstrobe_image_crc(const struct kstrobe_image *image, uint64_t offset, uint64_t size,
		       uint32_t *crc)
{
	uint8_t block[16384];

	while (size) {
		size_t length = MIN(sizeof(block), size);

		if (size > MAX_CRC_BYTES || kstrobe_image_read(image, offset, block, length))
			return false;
		*crc = crc32(*crc, block, length);
		offset += length;
		size -= length;
	}
	return true;
}

uint32_t kstrobe_image_names_crc(struct kstrobe_image *image)
{
	static const char *const names[] = { ".symtab", ".strtab", ".gnu_debuglink", ".gnu_debugdata" };
	struct kstrobe_section section;
	uint32_t crc = 0;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names); i++) {
		if (kstrobe_image_find_section(image, names[i], &section) &&
		    section.header.sh_size <= image->size)
			kstrobe_image_crc(image, section.header.sh_offset, section.header.sh_size, &crc);
	}
	return crc;
}

/* The headers may share a segment with the code, and stripping changes them. */
void kstrobe_image_identify(const struct kstrobe_image *image, char text[KSTROBE_BUILD_SIZE])
{
	uint64_t headers = image->header.e_ehsize + image->segments.nr * image->header.e_phentsize;
	uint64_t total = 0;
	uint32_t crc = 0;
	size_t i;

	kstrobe_build_id_text(image->build_id, image->build_id_size, text);
	for (i = 0; i < image->segments.nr && !image->build_id_size; i++) {
		const GElf_Phdr *code = &image->segments.at[i];
		uint64_t skip = code->p_offset ? 0 : MIN(headers, code->p_filesz);

		if (code->p_type != PT_LOAD || !(code->p_flags & PF_X))
			continue;
		total += code->p_filesz;
		if (total > image->size ||
		    !kstrobe_image_crc(image, code->p_offset + skip, code->p_filesz - skip, &crc))
			return;
	}
	if (total)
		snprintf(text, KSTROBE_BUILD_SIZE, KSTROBE_BUILD_BY_CODE "%" PRIx64 "-%08" PRIx32,
			 total, crc);
}
