// SPDX-License-Identifier: GPL-2.0-only
/* Converts between file offsets and link-time addresses, by an ELF file's program headers. */
#include "elf/segments.h"

static bool is_loaded_with(const GElf_Phdr *segment, uint32_t flags)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags;
}

const GElf_Phdr *kstrobe_segments_to_offset(const struct kstrobe_segments *segments,
					    uint64_t address, uint32_t flags, uint64_t *offset)
{
	size_t i;

	for (i = 0; i < segments->nr; i++) {
		const GElf_Phdr *segment = &segments->at[i];

		if (is_loaded_with(segment, flags) && address >= segment->p_vaddr &&
		    address - segment->p_vaddr < segment->p_filesz) {
			*offset = address - segment->p_vaddr + segment->p_offset;
			return segment;
		}
	}
	return NULL;
}

const GElf_Phdr *kstrobe_segments_to_address(const struct kstrobe_segments *segments,
					     uint64_t offset, uint32_t flags, uint64_t *address)
{
	size_t i;

	for (i = 0; i < segments->nr; i++) {
		const GElf_Phdr *segment = &segments->at[i];

		if (is_loaded_with(segment, flags) && offset >= segment->p_offset &&
		    offset - segment->p_offset < segment->p_filesz) {
			*address = offset - segment->p_offset + segment->p_vaddr;
			return segment;
		}
	}
	return NULL;
}

/* A mapping starts on a page boundary, which may lie before the first byte of its segment. */
uint64_t kstrobe_segments_load_bias(const struct kstrobe_segments *segments, uint64_t start,
				    uint64_t offset)
{
	size_t i;

	for (i = 0; i < segments->nr; i++) {
		uint64_t address, first_byte = MAX(offset, segments->at[i].p_offset);

		if (is_loaded_with(&segments->at[i], PF_X) &&
		    kstrobe_segments_to_address(segments, first_byte, PF_X, &address))
			return start + (first_byte - offset) - address;
	}
	return 0;
}
