// SPDX-License-Identifier: GPL-2.0-only
/* Makes any bytes safe to show. */
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"

/* Controls, line breaks, changes of direction and the codes that XML forbids are not shown. */
static bool is_shown(uint32_t code)
{
	return code >= 0x20 && (code < 0x7f || code >= 0xa0) && (code < 0x2028 || code > 0x202e) &&
	       (code < 0x2066 || code > 0x2069) && (code < 0xd800 || code > 0xdfff) &&
	       code != 0xfffe && code != 0xffff && code <= 0x10ffff;
}

/* Returns the length of the UTF-8 character at @text, or 0 if it has to be escaped. */
static size_t shown_length(const unsigned char *text)
{
	static const uint32_t lowest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t i, length;
	uint32_t code;

	if (text[0] < 0x80)
		return is_shown(text[0]);
	if (text[0] < 0xc0 || text[0] >= 0xf8)
		return 0;

	length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
	code = text[0] & (0x7f >> length);
	for (i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code >= lowest[length] && is_shown(code) ? length : 0;
}

size_t kstrobe_text_clean(char *to, size_t room, const char *text)
{
	size_t used = 0;

	while (*text) {
		size_t length = shown_length((const unsigned char *)text);

		if (used + (length ?: KSTROBE_TEXT_GROWTH) >= room)
			break;
		if (length) {
			memcpy(to + used, text, length);
			used += length;
			text += length;
		} else {
			used += snprintf(to + used, room - used, "\\x%02x", (unsigned char)*text++);
		}
	}
	to[used] = '\0';
	return used;
}

char *kstrobe_text_copy(const char *text)
{
	size_t room = KSTROBE_TEXT_GROWTH * strlen(text) + 1;
	char *clean = malloc(room);

	if (clean)
		kstrobe_text_clean(clean, room, text);
	else
		kstrobe_no_memory();
	return clean;
}

void kstrobe_text_write(const char *text, FILE *to)
{
	char clean[KSTROBE_TEXT_GROWTH * PATH_MAX];

	kstrobe_text_clean(clean, sizeof(clean), text);
	fputs(clean, to);
}

void kstrobe_text_format(char *to, size_t room, const char *format, va_list arguments)
{
	char raw[PATH_MAX + 512];

	vsnprintf(raw, sizeof(raw), format, arguments);
	kstrobe_text_clean(to, room, raw);
}

void kstrobe_text_write_quoted(const char *text, FILE *to)
{
	char clean[PATH_MAX * KSTROBE_TEXT_GROWTH];
	const char *at;

	kstrobe_text_clean(clean, sizeof(clean), text);
	fputc('"', to);
	for (at = clean; *at; at++) {
		if (*at == '"')
			fputs("\\x22", to);
		else
			fputc(*at, to);
	}
	fputc('"', to);
}
