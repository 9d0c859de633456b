// SPDX-License-Identifier: GPL-2.0-only
/* Matches the names of functions and events, and finds the nearest to one that is misspelt. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "base/log.h"
#include "event/pattern.h"
#include "symbol/demangle.h"

/* A distance counts an edit as this much, and each letter around the wanted name as one. */
#define EDIT 16

int kstrobe_pattern_init(struct kstrobe_pattern *pattern, const char *text)
{
	size_t length = strlen(text);
	char *inner, why[128];
	int error;

	*pattern = (struct kstrobe_pattern) { .text = text };
	if (length < 2 || text[0] != '/' || text[length - 1] != '/') {
		pattern->is_glob = strpbrk(text, "*?[");
		return 0;
	}
	inner = strndup(text + 1, length - 2);
	if (!inner)
		return kstrobe_no_memory();
	error = regcomp(&pattern->regex, inner, REG_EXTENDED | REG_NOSUB);
	free(inner);
	pattern->is_regex = !error;
	if (!error)
		return 0;
	regerror(error, &pattern->regex, why, sizeof(why));
	return kstrobe_fail(-EINVAL, "%s is not a regular expression: %s", text, why);
}

void kstrobe_pattern_deinit(struct kstrobe_pattern *pattern)
{
	if (pattern->is_regex)
		regfree(&pattern->regex);
	pattern->is_regex = false;
}

/* "operator*" is a name before it is a glob. */
enum kstrobe_fit kstrobe_pattern_fit(const struct kstrobe_pattern *pattern, const char *name)
{
	if (!strcmp(pattern->text, name))
		return KSTROBE_FIT_EXACT;
	if ((pattern->is_glob && !fnmatch(pattern->text, name, 0)) ||
	    (pattern->is_regex && !regexec(&pattern->regex, name, 0, NULL, 0)))
		return KSTROBE_FIT_WILD;
	return KSTROBE_FIT_NONE;
}

size_t kstrobe_plain_length(const char *symbol)
{
	static const char *const suffixes[] = {
		".isra.", ".constprop.", ".part.", ".lto_priv.", ".llvm.",
	};
	const char *dot;
	size_t i;

	for (dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
		for (i = 0; i < ARRAY_SIZE(suffixes); i++) {
			if (kstrobe_starts_with(dot, suffixes[i]) &&
			    isdigit((unsigned char)dot[strlen(suffixes[i])]))
				return dot - symbol;
		}
	}
	return strlen(symbol);
}

bool kstrobe_is_fragment(const char *symbol)
{
	return kstrobe_ends_with(symbol, ".cold") || strstr(symbol, ".cold.") ||
	       kstrobe_starts_with(symbol, "__pfx_") || kstrobe_starts_with(symbol, "__cfi_");
}

static enum kstrobe_fit fit_demangled(const struct kstrobe_pattern *pattern, const char *symbol)
{
	enum kstrobe_fit fit = kstrobe_pattern_fit(pattern, symbol), other;
	char buffer[KSTROBE_NAME_SIZE];
	const char *name = kstrobe_demangle(symbol, buffer);

	if (name == symbol)
		return fit;
	other = kstrobe_pattern_fit(pattern, name);
	if (!other && strchr(pattern->text, '('))
		other = kstrobe_pattern_fit(pattern, kstrobe_demangle_in_full(symbol, buffer));
	return MAX(fit, other);
}

enum kstrobe_fit kstrobe_pattern_fit_symbol(const struct kstrobe_pattern *pattern,
					    const char *symbol)
{
	size_t length = kstrobe_plain_length(symbol);
	enum kstrobe_fit fit, as_written;
	char plain[KSTROBE_NAME_SIZE];

	if (!strcmp(pattern->text, symbol))
		return KSTROBE_FIT_EXACT;
	if (kstrobe_is_fragment(symbol))
		return KSTROBE_FIT_NONE;
	if (!symbol[length])
		return fit_demangled(pattern, symbol);

	snprintf(plain, sizeof(plain), "%.*s", (int)length, symbol);
	fit = fit_demangled(pattern, plain);
	as_written = kstrobe_pattern_fit(pattern, symbol);
	fit = MAX(fit, as_written);
	/* The function calls its own part, so the two together would count a call twice. */
	return fit && strstr(symbol + length, ".part.") ? KSTROBE_FIT_FALLBACK : fit;
}

/* Counts the insertions, deletions, changes and swaps between two names, ignoring case. */
static unsigned int edits_between(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned int rows[3][KSTROBE_NEAREST_LENGTH] = { 0 };
	size_t i, j;

	for (i = 0; i <= a_length; i++) {
		const unsigned int *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
		unsigned int *row = rows[i % 3];

		row[0] = i;
		for (j = 1; j <= b_length; j++) {
			row[j] = row[j - 1] + 1;
			if (!i)
				continue;
			row[j] = MIN(row[j], above[j] + 1);
			row[j] = MIN(row[j], above[j - 1] + (tolower((unsigned char)a[i - 1]) !=
							     tolower((unsigned char)b[j - 1])));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_length % 3][b_length];
}

/* People leave out prefixes such as "__x64_sys_", so a name that holds the other is near. */
static unsigned int distance_to(const char *wanted, const char *name)
{
	size_t length = strlen(wanted), other = strlen(name), limit = MIN(1 + length / 5, 4);
	unsigned int edits;

	if (length >= KSTROBE_NEAREST_LENGTH || other >= KSTROBE_NEAREST_LENGTH)
		return UINT_MAX;
	if (length >= 4 && strstr(name, wanted))
		return EDIT + other - length;
	if (length > other + limit || other > length + limit)
		return UINT_MAX;
	edits = edits_between(wanted, length, name, other);
	return edits <= limit ? EDIT * edits : UINT_MAX;
}

void kstrobe_nearest_init(struct kstrobe_nearest *nearest, const char *wanted)
{
	*nearest = (struct kstrobe_nearest) { .wanted = wanted };
}

void kstrobe_nearest_offer(struct kstrobe_nearest *nearest, const char *name)
{
	unsigned int distance = distance_to(nearest->wanted, name);
	size_t i, at = 0;

	if (distance == UINT_MAX)
		return;
	for (i = 0; i < nearest->nr; i++) {
		if (!strcmp(nearest->name[i], name))
			return;
		at += nearest->distance[i] <= distance;
	}
	if (at == KSTROBE_NEAREST_COUNT)
		return;
	nearest->nr = MIN(nearest->nr + 1, KSTROBE_NEAREST_COUNT);
	for (i = nearest->nr - 1; i > at; i--) {
		nearest->distance[i] = nearest->distance[i - 1];
		memcpy(nearest->name[i], nearest->name[i - 1], sizeof(*nearest->name));
	}
	nearest->distance[at] = distance;
	snprintf(nearest->name[at], sizeof(*nearest->name), "%s", name);
}

const char *kstrobe_nearest_hint(struct kstrobe_nearest *nearest)
{
	char *end = nearest->hint;
	size_t i;

	for (i = 0; i < nearest->nr; i++) {
		if (!i)
			end = stpcpy(end, "; did you mean ");
		else
			end = stpcpy(end, i + 1 < nearest->nr ? ", " : " or ");
		end = stpcpy(end, nearest->name[i]);
	}
	stpcpy(end, nearest->nr ? "?" : "");
	return nearest->hint;
}
