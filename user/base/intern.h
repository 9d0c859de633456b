/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers distinct strings of bytes 0, 1, 2 and so on, and keeps a copy of each
 * that never moves. A zeroed set is empty.
 */
#ifndef KSTROBE_BASE_INTERN_H
#define KSTROBE_BASE_INTERN_H

#include "base/pairs.h"

struct kstrobe_strings {
	struct kstrobe_pairs keys;
	DECLARE_ARRAY(char *, copies);
	struct kstrobe_string_block *block;	/* the newest of those that hold them */
};

void kstrobe_strings_deinit(struct kstrobe_strings *strings);

/* Returns the string's number, or -ENOMEM. The copy is aligned, and has a NUL added. */
int kstrobe_strings_intern(struct kstrobe_strings *strings, const void *bytes, size_t size);
/* Likewise, but it always gets a number of its own, and no search finds it. That is quicker. */
int kstrobe_strings_append(struct kstrobe_strings *strings, const void *bytes, size_t size);

static inline int kstrobe_strings_add(struct kstrobe_strings *strings, const char *text)
{
	return kstrobe_strings_intern(strings, text, strlen(text));
}

/* Returns its number, or -1. */
int kstrobe_strings_find(const struct kstrobe_strings *strings, const char *text);

static inline const char *kstrobe_strings_get(const struct kstrobe_strings *strings,
					      uint32_t number)
{
	return strings->copies.at[number];
}

#endif
