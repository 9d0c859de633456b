/* SPDX-License-Identifier: GPL-2.0-only */
/* Matches the names of functions and events, and finds the nearest to one that is misspelt. */
#ifndef KSTROBE_EVENT_PATTERN_H
#define KSTROBE_EVENT_PATTERN_H

#include <regex.h>

#include "base/util.h"

/* A pattern is a name, a glob, or a /regex/. */
struct kstrobe_pattern {
	const char *text;
	bool is_glob, is_regex;
	regex_t regex;
};

/* How well a name fits a pattern. Only the names that have the best fit are matches. */
enum kstrobe_fit {
	KSTROBE_FIT_NONE,
	KSTROBE_FIT_FALLBACK,	/* a part that the compiler split off, or an old version */
	KSTROBE_FIT_WILD,
	KSTROBE_FIT_EXACT,
};

/* @text must outlive the pattern. */
int kstrobe_pattern_init(struct kstrobe_pattern *pattern, const char *text);
void kstrobe_pattern_deinit(struct kstrobe_pattern *pattern);

enum kstrobe_fit kstrobe_pattern_fit(const struct kstrobe_pattern *pattern, const char *name);
/* Fits a symbol as it is, without a compiler's suffix, and demangled. */
enum kstrobe_fit kstrobe_pattern_fit_symbol(const struct kstrobe_pattern *pattern,
					    const char *symbol);

/* Returns the length of a symbol without ".isra.0" and the like. */
size_t kstrobe_plain_length(const char *symbol);
/*
 * Returns true if the symbol names code that is jumped to, or padding, and not a function's entry.
 */
bool kstrobe_is_fragment(const char *symbol);

#define KSTROBE_NEAREST_COUNT	4
#define KSTROBE_NEAREST_LENGTH	128

/* Collects the few names that are nearest to one that matched nothing. */
struct kstrobe_nearest {
	const char *wanted;
	size_t nr;
	unsigned int distance[KSTROBE_NEAREST_COUNT];
	char name[KSTROBE_NEAREST_COUNT][KSTROBE_NEAREST_LENGTH];
	char hint[KSTROBE_NEAREST_COUNT * (KSTROBE_NEAREST_LENGTH + 4) + 32];
};

void kstrobe_nearest_init(struct kstrobe_nearest *nearest, const char *wanted);
void kstrobe_nearest_offer(struct kstrobe_nearest *nearest, const char *name);
/* Returns "; did you mean a, b or c?", or "" if no name was near. */
const char *kstrobe_nearest_hint(struct kstrobe_nearest *nearest);

#endif
