/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Compares strings for a source's filter. It calls no function, since a probe may lie on any, and the
 * kernel's own glob_match() is not in every configuration.
 */
#ifndef KSTROBE_PROBE_GLOB_H
#define KSTROBE_PROBE_GLOB_H

#include "../unwind/port.h"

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

/* After a mismatch only the last star needs to take more, so the work is bounded by the two lengths' product. */
static inline bool kstrobe_glob_matches(const __u8 *pattern, const __u8 *text)
{
	const __u8 *after_star = NULL, *untaken = NULL;

	while (*text) {
		if (*pattern == '*') {
			after_star = ++pattern;
			untaken = text;
			continue;
		}
		pattern = kstrobe_glob_step(pattern, *text++);
		if (pattern)
			continue;
		if (!after_star)
			return false;
		pattern = after_star;
		text = ++untaken;
	}
	while (*pattern == '*')
		pattern++;
	return !*pattern;
}

#endif
