// SPDX-License-Identifier: GPL-2.0-only
/* The starts of the functions that have CFI. */
#include "elf/starts.h"

/* This is the start of an .eh_frame_hdr whose table has pairs of 32-bit distances, as all linkers write it. */
#define USUAL_HEADER	0x3b031b01

struct kstrobe_starts kstrobe_starts_read(struct kstrobe_image *image)
{
	const GElf_Phdr *segment = kstrobe_image_segment(image, PT_GNU_EH_FRAME);
	struct kstrobe_starts starts = { 0 };

	if (!segment)
		return starts;
	starts.base = segment->p_vaddr;
	starts.table = kstrobe_image_bytes(image, segment->p_offset, segment->p_filesz);
	if (kstrobe_read_u32(&starts.table) == USUAL_HEADER) {
		kstrobe_read_u32(&starts.table);
		starts.nr = kstrobe_read_u32(&starts.table);
	}
	return starts;
}

uint64_t kstrobe_starts_get(const struct kstrobe_starts *starts, size_t index)
{
	struct kstrobe_bytes entry = kstrobe_bytes_from(starts->table, index * 2 * sizeof(uint32_t));

	return starts->base + (int32_t)kstrobe_read_u32(&entry);
}

size_t kstrobe_starts_rank(const struct kstrobe_starts *starts, uint64_t address)
{
	size_t low = 0, high = starts->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (kstrobe_starts_get(starts, middle) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
