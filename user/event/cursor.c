// SPDX-License-Identifier: GPL-2.0-only
/* Takes identifiers and numbers from text, and says where that text is wrong. */
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/log.h"
#include "event/cursor.h"

/* A message quotes this much of the text on either side of the column. */
#define QUOTED 60

size_t kstrobe_identifier_length(const char *text)
{
	if (isdigit((unsigned char)*text))
		return 0;
	return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
}

bool kstrobe_cursor_take_number(struct kstrobe_cursor *cursor, uint64_t *number)
{
	const char *digits = cursor->at + (*cursor->at == '-' || *cursor->at == '+');
	char *end;

	if (!isdigit((unsigned char)*digits))
		return false;
	errno = 0;
	*number = *cursor->at == '-' ? (uint64_t)strtoll(cursor->at, &end, 0) : strtoull(cursor->at, &end, 0);
	if (errno)
		return false;
	cursor->at = end;
	return true;
}

int kstrobe_cursor_fail(const struct kstrobe_cursor *cursor, const char *format, ...)
{
	size_t before = cursor->at - cursor->text, skipped = before - MIN(before, QUOTED);
	va_list arguments;
	char reason[768];

	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	return kstrobe_fail(-EINVAL, "at column %zu of '%s%.*s%s': %s", before + 1, skipped ? "..." : "",
			    (int)(before - skipped + QUOTED), cursor->text + skipped,
			    strlen(cursor->at) > QUOTED ? "..." : "", reason);
}
