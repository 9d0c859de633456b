/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes any bytes safe to show. The result is valid UTF-8, on one line, with each
 * byte of a control character or a broken sequence spelt as \xNN.
 */
#ifndef KSTROBE_BASE_TEXT_H
#define KSTROBE_BASE_TEXT_H

#include <stdarg.h>
#include <stdio.h>

#include "base/util.h"

/* One byte of input can take this many of output. */
#define KSTROBE_TEXT_GROWTH 4

/*
 * Copies @text safely. As snprintf() does, it cuts the result to fit. Returns the length written.
 */
size_t kstrobe_text_clean(char *to, size_t room, const char *text);
/* Returns a safe copy of @text, which the caller frees, or NULL if memory ran out. */
char *kstrobe_text_copy(const char *text);
/* Writes a safe copy of @text. Text that is longer than a path may be cut. */
void kstrobe_text_write(const char *text, FILE *to);
/* Likewise, between double quotes. Any that it has itself is spelt as \x22. */
void kstrobe_text_write_quoted(const char *text, FILE *to);
/* Formats a message, and makes it safe. @to may be among the arguments. */
void kstrobe_text_format(char *to, size_t room, const char *format, va_list arguments)
	__printf(3, 0);

#endif
