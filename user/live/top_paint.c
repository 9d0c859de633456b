// SPDX-License-Identifier: GPL-2.0-only
/* Puts text on any terminal, from a VT100 on. */
#include <langinfo.h>
#include <wchar.h>

#include "base/text.h"
#include "live/top_paint.h"

#define SHADES 3

enum hue { USER, INLINED, KERNEL, JIT, OTHER, CUT, MATCH, NR_HUES };

static const struct {
	short rich[SHADES];	/* These are for a terminal with 256 colours. */
	short plain;		/* This is for any other. */
} hues[] = {
	[USER] = { .rich = { 209, 215, 216 }, .plain = COLOR_YELLOW },
	[INLINED] = { .rich = { 223, 223, 224 }, .plain = COLOR_YELLOW },
	[KERNEL] = { .rich = { 110, 117, 153 }, .plain = COLOR_CYAN },
	[JIT] = { .rich = { 108, 114, 150 }, .plain = COLOR_GREEN },
	[OTHER] = { .rich = { 250, 252, 251 }, .plain = COLOR_WHITE },
	[CUT] = { .rich = { 183, 183, 183 }, .plain = COLOR_MAGENTA },
	[MATCH] = { .rich = { 84, 84, 84 }, .plain = COLOR_RED },
};

static short box_pair(unsigned int hue, unsigned int shade)
{
	return (short)(1 + hue * (SHADES + 1) + shade);
}

void paint_init(void)
{
	unsigned int hue, shade;

	if (!has_colors() || getenv("NO_COLOR") || start_color() == ERR)
		return;
	use_default_colors();
	for (hue = 0; hue < NR_HUES; hue++) {
		for (shade = 0; shade < SHADES; shade++)
			init_pair(box_pair(hue, shade), COLORS >= 256 ? 16 : COLOR_BLACK,
				  (short)(COLORS >= 256 ? hues[hue].rich[shade] : hues[hue].plain));
		init_pair(box_pair(hue, SHADES), hues[hue].plain, -1);
	}
}

static enum hue hue_of(const struct kstrobe_label *label)
{
	switch (label->kind) {
	case KSTROBE_CODE_NATIVE:
		return USER;
	case KSTROBE_CODE_INLINED:
		return INLINED;
	case KSTROBE_CODE_KERNEL:
		return KERNEL;
	case KSTROBE_CODE_JIT:
		return JIT;
	default:
		return label->kind == KSTROBE_LABEL_CUT ? CUT : OTHER;
	}
}

attr_t paint_box_style(const struct kstrobe_label *label, bool is_match)
{
	uint64_t hash = 0;
	const char *text;

	if (COLORS <= 0)
		return is_match ? A_BOLD | A_UNDERLINE : A_NORMAL;
	for (text = label->text; *text; text++)
		hash = kstrobe_hash(hash, (unsigned char)*text);
	return COLOR_PAIR(box_pair(is_match ? MATCH : hue_of(label), hash % SHADES));
}

attr_t paint_name_style(const struct kstrobe_label *label)
{
	enum hue hue = hue_of(label);

	return COLORS > 0 && (hue == KERNEL || hue == JIT || hue == CUT) ?
	       COLOR_PAIR(box_pair(hue, SHADES)) : A_NORMAL;
}

/* Takes the next character of clean text. One that the terminal cannot show becomes a "?". */
static wchar_t next_character(const char **text)
{
	wchar_t character = (unsigned char)**text;
	size_t length = 1;

	while (((*text)[length] & 0xc0) == 0x80)
		length++;
	if (length > 1 && (strcmp(nl_langinfo(CODESET), "UTF-8") != 0 ||
			   mbrtowc(&character, *text, length, &(mbstate_t) { 0 }) != length ||
			   wcwidth(character) < 0))
		character = '?';
	*text += length;
	return character;
}

void paint(int row, int column, int width, attr_t style, const char *format, ...)
{
	char clean[2048];
	const char *text = clean;
	va_list arguments;

	va_start(arguments, format);
	kstrobe_text_format(clean, sizeof(clean), format, arguments);
	va_end(arguments);
	width = MIN(width, COLS - column);
	if (move(row, column) == ERR)
		return;
	attrset(style);
	while (*text) {
		wchar_t character = next_character(&text);

		if (wcwidth(character) > width)
			break;
		width -= wcwidth(character);
		addnwstr(&character, 1);
	}
	while (width-- > 0)
		addch(' ');
	attrset(A_NORMAL);
}
