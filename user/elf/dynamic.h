/* SPDX-License-Identifier: GPL-2.0-only */
/* A 64-bit ELF file's dynamic segment, which needs no section headers. */
#ifndef KSTROBE_ELF_DYNAMIC_H
#define KSTROBE_ELF_DYNAMIC_H

#include "elf/image.h"

struct kstrobe_dynamic {
	struct kstrobe_image *image;
	struct kstrobe_bytes entries;
	struct kstrobe_bytes strings;
};

/* A file without the segment has no entries. */
void kstrobe_dynamic_init(struct kstrobe_dynamic *dynamic, struct kstrobe_image *image);

/* Moves @entries, a copy of the whole, past the next entry with @tag. */
bool kstrobe_dynamic_next(struct kstrobe_bytes *entries, uint64_t tag, uint64_t *value);
/* The first entry with @tag, or zero. */
uint64_t kstrobe_dynamic_value(const struct kstrobe_dynamic *dynamic, uint64_t tag);
/* Gives "" for a bad offset. */
const char *kstrobe_dynamic_string(const struct kstrobe_dynamic *dynamic, uint64_t offset);
/* The table at the address in the entry @tag, with its size in the entry @size_tag. */
struct kstrobe_bytes kstrobe_dynamic_table(const struct kstrobe_dynamic *dynamic, uint64_t tag,
					   uint64_t size_tag);
/* The Elf64_Sym entries, as far as the hash table shows them. */
struct kstrobe_bytes kstrobe_dynamic_symbols(const struct kstrobe_dynamic *dynamic);

/* Reads the pointers in a file's data. Some linkers leave one only in its relocation. */
struct kstrobe_pointers {
	DECLARE_ARRAY(Elf64_Rela, relocations);		/* the relative ones, in order */
};

/* Call kstrobe_pointers_deinit() even after an error. */
int kstrobe_pointers_init(struct kstrobe_pointers *pointers, struct kstrobe_image *image);
void kstrobe_pointers_deinit(struct kstrobe_pointers *pointers);
/* Moves @bytes, whose first byte is loaded at @address, past one pointer. */
uint64_t kstrobe_pointers_read(const struct kstrobe_pointers *pointers, struct kstrobe_bytes *bytes,
			       uint64_t address);

#endif
