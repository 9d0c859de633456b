/* SPDX-License-Identifier: GPL-2.0-only */
/* The starts of the functions that have CFI, from the table in .eh_frame_hdr. Stripping keeps that. */
#ifndef KSTROBE_ELF_STARTS_H
#define KSTROBE_ELF_STARTS_H

#include "elf/image.h"

struct kstrobe_starts {
	struct kstrobe_bytes table;
	uint64_t base;
	size_t nr;		/* This is zero if the file has no such table. */
};

struct kstrobe_starts kstrobe_starts_read(struct kstrobe_image *image);
/* The addresses rise with @index. */
uint64_t kstrobe_starts_get(const struct kstrobe_starts *starts, size_t index);
/* Returns how many functions start at or before @address. */
size_t kstrobe_starts_rank(const struct kstrobe_starts *starts, uint64_t address);

#endif
