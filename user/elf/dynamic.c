// SPDX-License-Identifier: GPL-2.0-only
/* A 64-bit ELF file's dynamic segment, which needs no section headers. */
#include <errno.h>

#include "elf/dynamic.h"

#define MAX_HASH_TABLE (16 << 20)

void kstrobe_dynamic_init(struct kstrobe_dynamic *dynamic, struct kstrobe_image *image)
{
	const GElf_Phdr *segment = kstrobe_image_segment(image, PT_DYNAMIC);

	dynamic->image = image;
	dynamic->entries = kstrobe_bytes(NULL, 0);
	if (segment && image->header.e_ident[EI_CLASS] == ELFCLASS64)
		dynamic->entries = kstrobe_image_bytes(image, segment->p_offset, segment->p_filesz);
	dynamic->strings = kstrobe_dynamic_table(dynamic, DT_STRTAB, DT_STRSZ);
}

bool kstrobe_dynamic_next(struct kstrobe_bytes *entries, uint64_t tag, uint64_t *value)
{
	uint64_t found;

	do {
		found = kstrobe_read_uint(entries, 8);
		*value = kstrobe_read_uint(entries, 8);
	} while (found != DT_NULL && found != tag);
	return found == tag && !entries->bad;
}

uint64_t kstrobe_dynamic_value(const struct kstrobe_dynamic *dynamic, uint64_t tag)
{
	struct kstrobe_bytes entries = dynamic->entries;
	uint64_t value;

	return kstrobe_dynamic_next(&entries, tag, &value) ? value : 0;
}

const char *kstrobe_dynamic_string(const struct kstrobe_dynamic *dynamic, uint64_t offset)
{
	struct kstrobe_bytes rest = kstrobe_bytes_from(dynamic->strings, offset);

	return kstrobe_read_string(&rest);
}

struct kstrobe_bytes kstrobe_dynamic_table(const struct kstrobe_dynamic *dynamic, uint64_t tag,
					   uint64_t size_tag)
{
	return kstrobe_image_bytes_at(dynamic->image, kstrobe_dynamic_value(dynamic, tag),
				      kstrobe_dynamic_value(dynamic, size_tag));
}

/* The last symbol ends the chain that starts latest. */
static uint64_t count_by_gnu_hash(struct kstrobe_bytes table)
{
	uint32_t nr_buckets = kstrobe_read_u32(&table), first = kstrobe_read_u32(&table);
	uint64_t bloom_words = kstrobe_read_u32(&table), last = 0;

	kstrobe_bytes_take(&table, 4 + 8 * bloom_words);
	while (nr_buckets-- && !table.bad) {
		uint64_t start = kstrobe_read_u32(&table);

		last = MAX(last, start);
	}
	if (last < first)
		return first;
	kstrobe_bytes_take(&table, 4 * (last - first));
	while (!(kstrobe_read_u32(&table) & 1) && !table.bad)
		last++;
	return table.bad ? 0 : last + 1;
}

struct kstrobe_bytes kstrobe_dynamic_symbols(const struct kstrobe_dynamic *dynamic)
{
	uint64_t gnu_hash = kstrobe_dynamic_value(dynamic, DT_GNU_HASH);
	uint64_t hash = kstrobe_dynamic_value(dynamic, DT_HASH), count = 0;
	struct kstrobe_image *image = dynamic->image;

	if (hash) {
		struct kstrobe_bytes nr_chains = kstrobe_image_bytes_at(image, hash + 4, 4);

		count = kstrobe_read_u32(&nr_chains);
	} else if (gnu_hash) {
		count = count_by_gnu_hash(kstrobe_image_bytes_at(image, gnu_hash, MAX_HASH_TABLE));
	}
	return kstrobe_image_bytes_at(image, kstrobe_dynamic_value(dynamic, DT_SYMTAB),
				      count * sizeof(Elf64_Sym));
}

static int compare_relocations(const void *a, const void *b)
{
	const Elf64_Rela *left = a, *right = b;

	return COMPARE(left->r_offset, right->r_offset);
}

int kstrobe_pointers_init(struct kstrobe_pointers *pointers, struct kstrobe_image *image)
{
	uint32_t relative = image->header.e_machine == EM_X86_64 ? R_X86_64_RELATIVE :
								   R_AARCH64_RELATIVE;
	struct kstrobe_dynamic dynamic;
	struct kstrobe_bytes table;

	*pointers = (struct kstrobe_pointers) { 0 };
	kstrobe_dynamic_init(&dynamic, image);
	table = kstrobe_dynamic_table(&dynamic, DT_RELA, DT_RELASZ);
	while (kstrobe_bytes_left(&table) >= sizeof(Elf64_Rela)) {
		Elf64_Rela relocation;

		memcpy(&relocation, kstrobe_bytes_take(&table, sizeof(relocation)).at,
		       sizeof(relocation));
		if (ELF64_R_TYPE(relocation.r_info) == relative &&
		    kstrobe_array_push(&pointers->relocations, relocation))
			return -ENOMEM;
	}
	kstrobe_array_sort(&pointers->relocations, compare_relocations);
	return 0;
}

void kstrobe_pointers_deinit(struct kstrobe_pointers *pointers)
{
	free(pointers->relocations.at);
}

uint64_t kstrobe_pointers_read(const struct kstrobe_pointers *pointers, struct kstrobe_bytes *bytes,
			       uint64_t address)
{
	size_t rank = kstrobe_array_rank(&pointers->relocations, r_offset, address);
	uint64_t stored = kstrobe_read_uint(bytes, 8);

	if (rank && pointers->relocations.at[rank - 1].r_offset == address)
		return pointers->relocations.at[rank - 1].r_addend;
	return stored;
}
