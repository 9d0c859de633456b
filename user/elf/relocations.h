/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the relocations that the loader applies to an ELF file, and looks them up by address. */
#ifndef KSTROBE_ELF_RELOCATIONS_H
#define KSTROBE_ELF_RELOCATIONS_H

#include "elf/image.h"

/* The relocations of one kind, sorted by the address that each one changes. */
struct kstrobe_relocations {
	const struct kstrobe_image *image;
	GElf_Rela *at;
	size_t nr, room;
};

/*
 * The first function reads the relocations that set a pointer to an address in the same file. The
 * second reads those that put the address of a function in a slot of the GOT. Both return 0 or
 * -ENOMEM, and leave nothing to release if they fail.
 */
int kstrobe_relocations_init_relative(struct kstrobe_relocations *relocations,
				      struct kstrobe_image *image);
int kstrobe_relocations_init_got(struct kstrobe_relocations *relocations,
				 struct kstrobe_image *image);
void kstrobe_relocations_deinit(struct kstrobe_relocations *relocations);

/* Returns the relocation that changes the word at @address, or NULL. */
const GElf_Rela *kstrobe_relocations_find(const struct kstrobe_relocations *relocations,
					  uint64_t address);

/*
 * Reads a pointer from @bytes, whose first byte is loaded at @address. Some linkers leave zero in
 * the file's data, and put the pointer's value only in its entry among @relative.
 */
uint64_t kstrobe_read_pointer(struct kstrobe_bytes *bytes, uint64_t address,
			      const struct kstrobe_relocations *relative);

#endif
