// SPDX-License-Identifier: GPL-2.0-only
/* Finds the critical sections of a file's restartable sequences. */
#include <errno.h>

#include "elf/relocations.h"
#include "elf/rseq.h"
#include "elf/section.h"

/* The section __rseq_cs is an array of struct rseq_cs, which has this layout on every machine. */
#define RSEQ_CS_SIZE	32
#define RSEQ_CS_START	8
#define RSEQ_CS_LENGTH	16

static int read_descriptors(struct kstrobe_image *image, const struct kstrobe_section *section,
			    struct kstrobe_extents *sections)
{
	struct kstrobe_bytes all = kstrobe_section_bytes(section);
	struct kstrobe_relocations relative;
	int error = 0;
	size_t at;

	if (kstrobe_relocations_init_relative(&relative, image))
		return -ENOMEM;
	for (at = 0; at + RSEQ_CS_SIZE <= kstrobe_bytes_left(&all) && !error; at += RSEQ_CS_SIZE) {
		struct kstrobe_bytes start = kstrobe_bytes_from(all, at + RSEQ_CS_START);
		struct kstrobe_bytes length = kstrobe_bytes_from(all, at + RSEQ_CS_LENGTH);
		uint64_t field = section->header.sh_addr + at + RSEQ_CS_START;
		uint64_t address = kstrobe_read_pointer(&start, field, &relative);
		struct kstrobe_extent extent;

		if (kstrobe_image_code_extent(image, address, kstrobe_read_uint(&length, 8),
					      &extent))
			error = kstrobe_array_push(sections, extent);
	}
	kstrobe_relocations_deinit(&relative);
	return error;
}

int kstrobe_rseq_list(struct kstrobe_image *image, struct kstrobe_extents *sections)
{
	struct kstrobe_section section = { 0 };

	while (kstrobe_image_next_section(image, &section)) {
		if (!strcmp(section.name, "__rseq_cs") &&
		    read_descriptors(image, &section, sections))
			return -ENOMEM;
	}
	return 0;
}
