// SPDX-License-Identifier: GPL-2.0-only
/* Numbers distinct strings of bytes. */
#include "base/log.h"
#include "base/intern.h"

#define FIRST_BLOCK	256
#define LARGEST_BLOCK	65536

struct kstrobe_string_block {
	struct kstrobe_string_block *older;
	size_t size;
	char bytes[];
};

void kstrobe_strings_deinit(struct kstrobe_strings *strings)
{
	while (strings->block) {
		struct kstrobe_string_block *block = strings->block;

		strings->block = block->older;
		free(block);
	}
	free(strings->copies.at);
	free(strings->numbers.at);
	kstrobe_pairs_deinit(&strings->keys);
}

int kstrobe_strings_grow(struct kstrobe_strings *strings, size_t size)
{
	struct kstrobe_string_block *block = strings->block;
	size_t room = MAX(size, block ? MIN(2 * block->size, LARGEST_BLOCK) : FIRST_BLOCK);

	if (strings->copies.nr >= KSTROBE_MAX_PAIRS)
		return kstrobe_no_memory();
	if (kstrobe_array_reserve(&strings->copies, strings->copies.nr + 1))
		return -ENOMEM;
	if (size <= strings->nr_unused)
		return 0;
	block = malloc(sizeof(*block) + room);
	if (!block)
		return kstrobe_no_memory();
	*block = (struct kstrobe_string_block) { .older = strings->block, .size = room };
	strings->block = block;
	strings->unused = block->bytes;
	strings->nr_unused = room;
	return 0;
}

static uint64_t hash_bytes(const char *bytes, size_t size)
{
	uint64_t hash = 0, word;

	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = kstrobe_hash(hash, word);
	}
	while (size--)
		hash = kstrobe_hash(hash, (unsigned char)*bytes++);
	return hash;
}

/* A key is the hash and the size. Strings that share both take the next free hash. */
static inline int search(const struct kstrobe_strings *strings, const void *bytes, size_t size,
			 uint64_t *hash)
{
	for (*hash = hash_bytes(bytes, size);; ++*hash) {
		int key = kstrobe_pairs_find(&strings->keys, *hash, size);

		if (key < 0)
			return key;
		if (!memcmp(strings->copies.at[strings->numbers.at[key]], bytes, size))
			return (int)strings->numbers.at[key];
	}
}

int kstrobe_strings_find(const struct kstrobe_strings *strings, const char *text)
{
	return search(strings, text, strlen(text), &(uint64_t) { 0 });
}

int kstrobe_strings_intern(struct kstrobe_strings *strings, const void *bytes, size_t size)
{
	uint64_t hash;
	int number = search(strings, bytes, size, &hash);

	if (number >= 0)
		return number;
	if (kstrobe_array_reserve(&strings->numbers, strings->numbers.nr + 1))
		return -ENOMEM;
	number = kstrobe_strings_append(strings, bytes, size);
	if (number < 0)
		return number;
	if (kstrobe_pairs_add(&strings->keys, hash, size) < 0) {
		strings->copies.nr--;
		return -ENOMEM;
	}
	strings->numbers.at[strings->numbers.nr++] = number;
	return number;
}
