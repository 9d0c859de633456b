/* SPDX-License-Identifier: GPL-2.0-only */
/* Matches the names of functions and events, and finds the nearest to one that is misspelt. */
#ifndef KSTROBE_EVENT_PATTERN_H
#define KSTROBE_EVENT_PATTERN_H

#include <regex.h>

#include "base/util.h"

/* A name, a glob, or a /regex/. */
struct kstrobe_pattern {
	const char *text;
	bool is_glob, is_regex;
	regex_t regex;
};

/* Only the best fit that any name has counts. */
enum kstrobe_fit {
	KSTROBE_FIT_NONE,
	KSTROBE_FIT_FALLBACK,	/* a part that the compiler split off, or an old version */
	KSTROBE_FIT_WILD,
	KSTROBE_FIT_EXACT,
};

/* @text must outlive it. */
int kstrobe_pattern_init(struct kstrobe_pattern *pattern, const char *text);
void kstrobe_pattern_deinit(struct kstrobe_pattern *pattern);

enum kstrobe_fit kstrobe_pattern_fit(const struct kstrobe_pattern *pattern, const char *name);
/* Also tries the symbol without a compiler's suffix, and demangled. */
enum kstrobe_fit kstrobe_pattern_fit_symbol(const struct kstrobe_pattern *pattern,
					    const char *symbol);

/* The length of a symbol without ".isra.0" and the like. */
size_t kstrobe_plain_length(const char *symbol);
/* Whether it names code that is jumped to, or padding, and not a function's entry. */
bool kstrobe_is_fragment(const char *symbol);

#define KSTROBE_NEAREST_COUNT	4
#define KSTROBE_NEAREST_LENGTH	128

/* Set @wanted, and zero the rest. */
struct kstrobe_nearest {
	const char *wanted;
	size_t nr;
	unsigned int distance[KSTROBE_NEAREST_COUNT];
	char name[KSTROBE_NEAREST_COUNT][KSTROBE_NEAREST_LENGTH];
	char hint[KSTROBE_NEAREST_COUNT * (KSTROBE_NEAREST_LENGTH + 4) + 32];
};

void kstrobe_nearest_offer(struct kstrobe_nearest *nearest, const char *name);
/* "; did you mean a, b or c?", or "". */
const char *kstrobe_nearest_hint(struct kstrobe_nearest *nearest);

#endif
