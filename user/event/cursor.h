/* SPDX-License-Identifier: GPL-2.0-only */
/* A position in a fetch argument, a filter or an operand that is being parsed. */
#ifndef KSTROBE_EVENT_CURSOR_H
#define KSTROBE_EVENT_CURSOR_H

#include "base/util.h"

#define KSTROBE_SPACES " \t\r\n"

struct kstrobe_cursor {
	const char *text, *at;
};

/* Moves past @word if that comes next. */
static inline bool kstrobe_cursor_take(struct kstrobe_cursor *cursor, const char *word)
{
	bool is_next = kstrobe_starts_with(cursor->at, word);

	cursor->at += is_next ? strlen(word) : 0;
	return is_next;
}

static inline void kstrobe_cursor_skip_spaces(struct kstrobe_cursor *cursor)
{
	cursor->at += strspn(cursor->at, KSTROBE_SPACES);
}

/* Returns the length of the identifier at @text, which may be zero. */
size_t kstrobe_identifier_length(const char *text);
/* Takes a number as C writes it, with any sign. */
bool kstrobe_cursor_take_number(struct kstrobe_cursor *cursor, uint64_t *number);
/* Fails with -EINVAL, and a message that names the column. */
int kstrobe_cursor_fail(const struct kstrobe_cursor *cursor, const char *format, ...) __printf(2, 3);

#endif
