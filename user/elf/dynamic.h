/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads an ELF file's dynamic segment, which needs no section headers. */
#ifndef KSTROBE_ELF_DYNAMIC_H
#define KSTROBE_ELF_DYNAMIC_H

#include "elf/image.h"

struct kstrobe_dynamic {
	struct kstrobe_image *image;
	Elf_Data *entries;		/* NULL if the file has no dynamic segment */
};

void kstrobe_dynamic_init(struct kstrobe_dynamic *dynamic, struct kstrobe_image *image);

/* Returns the value of the first entry that has @tag, or 0 if none has. */
uint64_t kstrobe_dynamic_value(const struct kstrobe_dynamic *dynamic, int64_t tag);
/* Reads the table whose address is in the entry @tag. Returns NULL if there is no such entry. */
Elf_Data *kstrobe_dynamic_table(const struct kstrobe_dynamic *dynamic, int64_t tag, uint64_t size,
				Elf_Type type);
/* Reads the string table. */
struct kstrobe_bytes kstrobe_dynamic_strings(const struct kstrobe_dynamic *dynamic);
/* Returns the string that the entry @tag refers to, or NULL if there is no such entry. */
const char *kstrobe_dynamic_string(const struct kstrobe_dynamic *dynamic, int64_t tag);
/* Counts the dynamic symbols. No entry gives that number, so it comes from the hash table. */
uint64_t kstrobe_dynamic_count_symbols(const struct kstrobe_dynamic *dynamic);

#endif
