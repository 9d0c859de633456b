/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Compares strings for a source's filter. It calls no function, since a probe may lie on any, and the
 * kernel's own glob_match() is not in every configuration.
 */
#ifndef KSTROBE_PROBE_GLOB_H
#define KSTROBE_PROBE_GLOB_H

#include "../unwind/port.h"

/* A search goes by words, so the 7 bytes after the end of any text here must be memory that can be read. */

#define KSTROBE_EACH_BYTE 0x0101010101010101ULL

static __always_inline __u64 kstrobe_text_word(const __u8 *text)
{
	__u64 word;

	__builtin_memcpy(&word, text, sizeof(word));
	return word;
}

/* The lowest bit of the result lies in the word's first byte that is zero. It has none if there is no such byte. */
static __always_inline __u64 kstrobe_mark_zero(__u64 word)
{
	return (word - KSTROBE_EACH_BYTE) & ~word & KSTROBE_EACH_BYTE << 7;
}

/* Returns the length of @text, or @size if there is no NUL in so many bytes, which are a few whole words. */
static __always_inline __u32 kstrobe_text_length(const __u8 *text, __u32 size)
{
	__u32 length;

	for (length = 0; length < size; length += sizeof(__u64)) {
		__u64 marks = kstrobe_mark_zero(kstrobe_text_word(text + length));

		if (marks)
			return length + __builtin_ctzll(marks) / 8;
	}
	return size;
}

/* Returns the first place in @text that has @byte, or else its NUL. */
static __always_inline const __u8 *kstrobe_text_find(const __u8 *text, __u8 byte)
{
	for (;; text += sizeof(__u64)) {
		__u64 word = kstrobe_text_word(text);
		__u64 marks = kstrobe_mark_zero(word) | kstrobe_mark_zero(word ^ byte * KSTROBE_EACH_BYTE);

		if (marks)
			return text + __builtin_ctzll(marks) / 8;
	}
}

static inline bool kstrobe_text_equals(const __u8 *text, const __u8 *other)
{
	while (*text && *text == *other) {
		text++;
		other++;
	}
	return *text == *other;
}

/* @pattern follows a '['. Returns what follows the class, or NULL if no ']' ends it. */
static inline const __u8 *kstrobe_glob_class(const __u8 *pattern, __u8 byte, bool *fits)
{
	bool is_negated = *pattern == '!', is_listed = false;

	pattern += is_negated;
	do {
		__u8 low = *pattern++, high = low;

		if (!low)
			return NULL;
		if (pattern[0] == '-' && pattern[1] && pattern[1] != ']') {
			high = pattern[1];
			pattern += 2;
		}
		is_listed |= byte >= low && byte <= high;
	} while (*pattern != ']');
	*fits = is_listed != is_negated;
	return pattern + 1;
}

/* Returns the rest of @pattern if its first element stands for @byte, which is no NUL; or else NULL. */
static inline const __u8 *kstrobe_glob_step(const __u8 *pattern, __u8 byte)
{
	bool fits = false;
	const __u8 *rest = *pattern == '[' ? kstrobe_glob_class(pattern + 1, byte, &fits) : NULL;

	if (rest)
		return fits ? rest : NULL;
	if (*pattern == '?')
		return pattern + 1;
	if (*pattern == '\\' && pattern[1])
		pattern++;
	return *pattern == byte ? pattern + 1 : NULL;
}

/* Returns the first place in @text at which @pattern, which follows a star, may start to match. */
static __always_inline const __u8 *kstrobe_glob_skip(const __u8 *pattern, const __u8 *text)
{
	if (*pattern == '*' || *pattern == '?' || *pattern == '[' || *pattern == '\\')
		return text;
	return kstrobe_text_find(text, *pattern);
}

/* Returns false if @pattern, which is not empty, cannot match any text that ends in @byte. */
static __always_inline bool kstrobe_glob_may_end_in(const __u8 *pattern, __u8 byte)
{
	while (pattern[1])
		pattern++;
	return *pattern == byte || *pattern == '*' || *pattern == '?' || *pattern == ']';
}

/* After a mismatch only the last star needs to take more, so the work is bounded by the two lengths' product. */
static __always_inline bool kstrobe_glob_matches(const __u8 *pattern, const __u8 *text, __u32 length)
{
	const __u8 *after_star = NULL, *untaken = NULL;

	if (*pattern == '*' && length && !kstrobe_glob_may_end_in(pattern, text[length - 1]))
		return false;
	while (*text) {
		if (*pattern == '*') {
			after_star = ++pattern;
			untaken = text;
		} else {
			pattern = kstrobe_glob_step(pattern, *text++);
			if (pattern)
				continue;
			if (!after_star)
				return false;
			pattern = after_star;
			untaken++;
		}
		untaken = kstrobe_glob_skip(pattern, untaken);
		text = untaken;
	}
	while (*pattern == '*')
		pattern++;
	return !*pattern;
}

#endif
