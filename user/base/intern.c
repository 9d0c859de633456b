// SPDX-License-Identifier: GPL-2.0-only
/* Numbers distinct strings of bytes. */
#include "base/log.h"
#include "base/intern.h"

#define FIRST_BLOCK	256
#define LARGEST_BLOCK	65536

struct kstrobe_string_block {
	struct kstrobe_string_block *older;
	size_t used, size;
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
	kstrobe_pairs_deinit(&strings->keys);
}

static char *allocate(struct kstrobe_strings *strings, size_t size)
{
	struct kstrobe_string_block *block = strings->block;

	size = roundup(size, sizeof(uint64_t));
	if (!block || size > block->size - block->used) {
		size_t room = MAX(size, block ? MIN(2 * block->size, LARGEST_BLOCK) : FIRST_BLOCK);

		block = malloc(sizeof(*block) + room);
		if (!block)
			return NULL;
		*block = (struct kstrobe_string_block) { .older = strings->block, .size = room };
		strings->block = block;
	}
	block->used += size;
	return block->bytes + block->used - size;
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
		int number = kstrobe_pairs_find(&strings->keys, *hash, size);

		if (number < 0 || !memcmp(strings->copies.at[number], bytes, size))
			return number;
	}
}

int kstrobe_strings_find(const struct kstrobe_strings *strings, const char *text)
{
	return search(strings, text, strlen(text), &(uint64_t) { 0 });
}

/* Puts a copy of the string just past the end of the array. The caller then adds its key. */
static int prepare_copy(struct kstrobe_strings *strings, const void *bytes, size_t size)
{
	char *copy;

	if (kstrobe_array_reserve(&strings->copies, strings->copies.nr + 1))
		return -ENOMEM;
	copy = allocate(strings, size + 1);
	if (!copy)
		return kstrobe_no_memory();
	memcpy(copy, bytes, size);
	copy[size] = '\0';
	strings->copies.at[strings->copies.nr] = copy;
	return 0;
}

int kstrobe_strings_intern(struct kstrobe_strings *strings, const void *bytes, size_t size)
{
	uint64_t hash;
	int number = search(strings, bytes, size, &hash);

	if (number >= 0)
		return number;
	if (prepare_copy(strings, bytes, size))
		return -ENOMEM;
	number = kstrobe_pairs_add(&strings->keys, hash, size);
	strings->copies.nr = strings->keys.nr;
	return number;
}

int kstrobe_strings_append(struct kstrobe_strings *strings, const void *bytes, size_t size)
{
	int number;

	if (prepare_copy(strings, bytes, size))
		return -ENOMEM;
	number = kstrobe_pairs_append(&strings->keys, 0, 0);
	strings->copies.nr = strings->keys.nr;
	return number;
}
