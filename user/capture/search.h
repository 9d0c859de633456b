/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rule by which --match, --exclude and the search of "top" find names. output/flame/search.js
 * has the same rule for the page and the SVG file.
 *
 * A query is a POSIX extended regular expression, in which case matters unless it starts with
 * "(?i)". It finds a name that it matches, or that holds it as plain text, since a name such as
 * "libc.so.6+0x271d0" does not match itself. Both the full and the short name are tried.
 */
#ifndef KSTROBE_CAPTURE_SEARCH_H
#define KSTROBE_CAPTURE_SEARCH_H

#include <regex.h>
#include <stdbool.h>

/* A zeroed search may be given to kstrobe_search_deinit(). */
struct kstrobe_search {
	const char *text;	/* This lies in the query. */
	bool ignores_case;
	bool is_valid;
	regex_t regex;
};

/* Returns 0 or -EINVAL. After an error, the search still finds the query as plain text. */
int kstrobe_search_init(struct kstrobe_search *search, const char *query);
void kstrobe_search_deinit(struct kstrobe_search *search);

bool kstrobe_search_finds(const struct kstrobe_search *search, const char *name);

#endif
