// SPDX-License-Identifier: GPL-2.0-only
/* Numbers distinct strings of bytes. */
#include "base/log.h"
#include "base/intern.h"

void kstrobe_strings_deinit(struct kstrobe_strings *strings)
{
	size_t i;

	for (i = 0; i < strings->copies.nr; i++)
		free(strings->copies.at[i]);
	free(strings->copies.at);
	kstrobe_pairs_deinit(&strings->keys);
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
static int search(const struct kstrobe_strings *strings, const void *bytes, size_t size,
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

int kstrobe_strings_intern(struct kstrobe_strings *strings, const void *bytes, size_t size)
{
	uint64_t hash;
	int number = search(strings, bytes, size, &hash);
	char *copy;

	if (number >= 0)
		return number;
	if (kstrobe_array_reserve(&strings->copies, strings->copies.nr + 1))
		return -ENOMEM;
	copy = malloc(size + 1);
	number = copy ? kstrobe_pairs_add(&strings->keys, hash, size) : kstrobe_no_memory();
	if (number < 0) {
		free(copy);
		return number;
	}
	memcpy(copy, bytes, size);
	copy[size] = '\0';
	strings->copies.at[strings->copies.nr++] = copy;
	return number;
}
