/* SPDX-License-Identifier: GPL-2.0-only */
/* Converts between file offsets and link-time addresses, by an ELF file's program headers. */
#ifndef KSTROBE_ELF_SEGMENTS_H
#define KSTROBE_ELF_SEGMENTS_H

#include <gelf.h>

#include "base/array.h"

struct kstrobe_segments {
	GElf_Phdr *at;
	size_t nr, room;
};

/*
 * These two functions look only at the loadable segments that have all of @flags, such as PF_X,
 * and only at the part of each that is in the file. They return the segment that holds the byte,
 * or NULL if none does.
 */
const GElf_Phdr *kstrobe_segments_to_offset(const struct kstrobe_segments *segments,
					    uint64_t address, uint32_t flags, uint64_t *offset);
const GElf_Phdr *kstrobe_segments_to_address(const struct kstrobe_segments *segments,
					     uint64_t offset, uint32_t flags, uint64_t *address);

/*
 * Returns what the loader has added to the file's addresses, given that an executable mapping of
 * the file starts at the address @start and at the file offset @offset. Returns 0 if no code lies
 * there.
 */
uint64_t kstrobe_segments_load_bias(const struct kstrobe_segments *segments, uint64_t start,
				    uint64_t offset);

#endif
