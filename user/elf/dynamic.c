// SPDX-License-Identifier: GPL-2.0-only
/* Reads an ELF file's dynamic segment, which needs no section headers. */
#include "elf/dynamic.h"

#define MAX_HASH_TABLE_SIZE (16 << 20)

void kstrobe_dynamic_init(struct kstrobe_dynamic *dynamic, struct kstrobe_image *image)
{
	const GElf_Phdr *segment = kstrobe_image_segment(image, PT_DYNAMIC);

	*dynamic = (struct kstrobe_dynamic) { .image = image };
	if (segment)
		dynamic->entries = kstrobe_image_data(image, segment->p_offset, segment->p_filesz,
						      ELF_T_DYN);
}

uint64_t kstrobe_dynamic_value(const struct kstrobe_dynamic *dynamic, int64_t tag)
{
	GElf_Dyn entry;
	int i;

	for (i = 0; gelf_getdyn(dynamic->entries, i, &entry) && entry.d_tag != DT_NULL; i++) {
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	}
	return 0;
}

Elf_Data *kstrobe_dynamic_table(const struct kstrobe_dynamic *dynamic, int64_t tag, uint64_t size,
				Elf_Type type)
{
	uint64_t address = kstrobe_dynamic_value(dynamic, tag);

	return address ? kstrobe_image_data_at(dynamic->image, address, size, type) : NULL;
}

static struct kstrobe_bytes table_bytes(const struct kstrobe_dynamic *dynamic, int64_t tag,
					uint64_t size)
{
	return kstrobe_data_bytes(kstrobe_dynamic_table(dynamic, tag, size, ELF_T_BYTE));
}

struct kstrobe_bytes kstrobe_dynamic_strings(const struct kstrobe_dynamic *dynamic)
{
	return table_bytes(dynamic, DT_STRTAB, kstrobe_dynamic_value(dynamic, DT_STRSZ));
}

const char *kstrobe_dynamic_string(const struct kstrobe_dynamic *dynamic, int64_t tag)
{
	uint64_t offset = kstrobe_dynamic_value(dynamic, tag);
	struct kstrobe_bytes string;

	if (!offset)
		return NULL;
	string = kstrobe_bytes_from(kstrobe_dynamic_strings(dynamic), offset);
	return kstrobe_read_string(&string);
}

/* A System V hash table starts with its numbers of buckets and of symbols. */
static uint64_t count_by_sysv_hash(struct kstrobe_bytes table)
{
	kstrobe_read_u32(&table);
	return kstrobe_read_u32(&table);
}

/* In a GNU hash table, the last symbol is the one that ends the chain that starts latest. */
static uint64_t count_by_gnu_hash(struct kstrobe_bytes table, unsigned int word_size)
{
	uint32_t nr_buckets = kstrobe_read_u32(&table);
	uint32_t first_hashed = kstrobe_read_u32(&table);
	uint64_t nr_bloom_words = kstrobe_read_u32(&table);
	uint64_t last = 0;

	/* The Bloom filter's shift and its words come before the buckets. */
	kstrobe_bytes_take(&table, sizeof(uint32_t) + word_size * nr_bloom_words);
	while (nr_buckets-- && !table.bad) {
		uint64_t chain_start = kstrobe_read_u32(&table);

		last = MAX(last, chain_start);
	}
	if (last < first_hashed)
		return first_hashed;

	/* A chain ends at an entry whose low bit is set. */
	kstrobe_bytes_take(&table, sizeof(uint32_t) * (last - first_hashed));
	while (!(kstrobe_read_u32(&table) & 1) && !table.bad)
		last++;
	return table.bad ? 0 : last + 1;
}

uint64_t kstrobe_dynamic_count_symbols(const struct kstrobe_dynamic *dynamic)
{
	if (kstrobe_dynamic_value(dynamic, DT_HASH))
		return count_by_sysv_hash(table_bytes(dynamic, DT_HASH, 2 * sizeof(uint32_t)));
	return count_by_gnu_hash(table_bytes(dynamic, DT_GNU_HASH, MAX_HASH_TABLE_SIZE),
				 kstrobe_image_word_size(dynamic->image));
}
