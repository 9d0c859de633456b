/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers distinct strings of bytes 0, 1, 2 and so on, and keeps a copy of each
 * that never moves. A zeroed set is empty.
 */
#ifndef KSTROBE_BASE_INTERN_H
#define KSTROBE_BASE_INTERN_H

#include "base/pairs.h"

struct kstrobe_strings {
	struct kstrobe_pairs keys;		/* of the strings that a search can find */
	struct kstrobe_numbers numbers;		/* one for each of the keys */
	DECLARE_ARRAY(char *, copies);
	struct kstrobe_string_block *block;	/* the newest of the blocks that hold the copies */
	char *unused;				/* the rest of that block */
	size_t nr_unused;
};

void kstrobe_strings_deinit(struct kstrobe_strings *strings);

/* Returns the string's number, or -ENOMEM. The copy is aligned, and has a NUL added. */
int kstrobe_strings_intern(struct kstrobe_strings *strings, const void *bytes, size_t size);
/* Makes room for one more string, which takes @size bytes. Returns 0 or -ENOMEM. */
int kstrobe_strings_grow(struct kstrobe_strings *strings, size_t size);

/*
 * Adds a string without looking for an equal one, which is quicker. No later search finds it.
 * Returns the string's number, or -ENOMEM.
 */
static inline int kstrobe_strings_append(struct kstrobe_strings *strings, const void *bytes, size_t size)
{
	size_t number = strings->copies.nr, padded = roundup(size + 1, sizeof(uint64_t));
	char *copy;

	if (unlikely(padded > strings->nr_unused || number == strings->copies.room) && kstrobe_strings_grow(strings, padded))
		return -ENOMEM;
	copy = strings->unused;
	strings->unused += padded;
	strings->nr_unused -= padded;
	strings->copies.at[number] = copy;
	strings->copies.nr = number + 1;
	memcpy(copy, bytes, size);
	copy[size] = '\0';
	return (int)number;
}

static inline int kstrobe_strings_add(struct kstrobe_strings *strings, const char *text)
{
	return kstrobe_strings_intern(strings, text, strlen(text));
}

/* Returns the string's number, or -1 if it is not in the set. */
int kstrobe_strings_find(const struct kstrobe_strings *strings, const char *text);

static inline const char *kstrobe_strings_get(const struct kstrobe_strings *strings,
					      uint32_t number)
{
	return strings->copies.at[number];
}

/* Numbers distinct structures of one type, which must have no padding. A zeroed set is empty. */
struct kstrobe_struct_set {
	struct kstrobe_strings bytes;
};

/* Returns the number of the structure that @item points at, or -ENOMEM. */
#define kstrobe_struct_set_add(set, item) \
	kstrobe_strings_intern(&(set)->bytes, item, sizeof(*(item)))

/* The pointer that this returns stays valid for as long as the set does. */
static inline const void *kstrobe_struct_set_get(const struct kstrobe_struct_set *set,
						 uint32_t number)
{
	return kstrobe_strings_get(&set->bytes, number);
}

static inline size_t kstrobe_struct_set_count(const struct kstrobe_struct_set *set)
{
	return set->bytes.copies.nr;
}

static inline void kstrobe_struct_set_deinit(struct kstrobe_struct_set *set)
{
	kstrobe_strings_deinit(&set->bytes);
}

#endif
