// SPDX-License-Identifier: GPL-2.0-only
/* Shortens demangled C++ and Rust names for people to read. */
#include <ctype.h>
#include <stdio.h>

#include "base/util.h"
#include "symbol/short_name.h"

/* A list of up to this many characters stays, since max<int> says more than max<...> does. */
#define MAX_KEPT 16

static bool is_in_word(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

/* Returns the length of the token at @at. The brackets in an operator's name open nothing. */
static size_t token_length(const char *name, const char *at)
{
	static const char *const operators[] = {
		"operator()", "operator<=>", "operator<<", "operator>>", "operator<", "operator>",
	};
	size_t i;

	if (kstrobe_starts_with(at, "->"))
		return 2;
	if (*at != 'o' || (at > name && is_in_word(at[-1])))
		return 1;
	for (i = 0; i < ARRAY_SIZE(operators); i++) {
		if (kstrobe_starts_with(at, operators[i]))
			return strlen(operators[i]);
	}
	return 1;
}

/*
 * A list follows a name. That leaves out "(anonymous namespace)" and Rust's "<T as Trait>::f".
 * Other languages' names have parentheses too, but no "::".
 */
static bool opens_list(const char *name, const char *at, bool has_scopes)
{
	if (at == name || (*at != '<' && (*at != '(' || !has_scopes)))
		return false;
	if (*at == '<' && at[-1] == ' ')
		return at - name > 1 && at[-2] == '<';
	return at[-1] != ' ' && at[-1] != '.' && at[-1] != '<' && (*at == '<' || at[-1] != ':');
}

/* Returns the bracket that closes @open, or NULL. Between parentheses, < and > may be operators. */
static const char *find_close(const char *name, const char *open)
{
	long angles = 0, parentheses = 0;
	const char *at;

	for (at = open; *at; at += token_length(name, at)) {
		parentheses += (*at == '(') - (*at == ')');
		if (!parentheses)
			angles += (*at == '<') - (*at == '>');
		if (!parentheses && !angles)
			return at;
	}
	return NULL;
}

const char *kstrobe_short_name(const char *name, char buffer[KSTROBE_NAME_SIZE])
{
	const char *at = name, *rest = name;
	bool has_scopes = strstr(name, "::");
	size_t used = 0;

	if (!strpbrk(name, "<("))
		return name;
	while (*at) {
		const char *close;

		if (!opens_list(name, at, has_scopes)) {
			at += token_length(name, at);
			continue;
		}
		close = find_close(name, at);
		if (!close)
			break;
		if (close - at - 1 > MAX_KEPT) {
			used += snprintf(buffer + used, KSTROBE_NAME_SIZE - used, "%.*s%s",
					 (int)(at + 1 - rest), rest, KSTROBE_ELLIPSIS);
			if (used >= KSTROBE_NAME_SIZE)
				return name;
			rest = close;
		}
		at = close + 1;
	}
	if (rest == name || used + strlen(rest) >= KSTROBE_NAME_SIZE)
		return name;
	memcpy(buffer + used, rest, strlen(rest) + 1);
	return buffer;
}
