// SPDX-License-Identifier: GPL-2.0-only
/* Puts text on any terminal, from a VT100 on. */
#include <langinfo.h>
#include <wchar.h>

#include "base/text.h"
#include "live/top_paint.h"

#define SHADES 3

enum ink { USER, INLINED, KERNEL, JIT, OTHER, CUT, MATCH, NR_INKS };

static const struct {
	short rich[SHADES];	/* of 256 colours */
	short plain;
} inks[] = {
	[USER] = { { 209, 215, 216 }, COLOR_YELLOW },
	[INLINED] = { { 223, 223, 224 }, COLOR_YELLOW },
	[KERNEL] = { { 110, 117, 153 }, COLOR_CYAN },
	[JIT] = { { 108, 114, 150 }, COLOR_GREEN },
	[OTHER] = { { 250, 252, 251 }, COLOR_WHITE },
	[CUT] = { { 183, 183, 183 }, COLOR_MAGENTA },
	[MATCH] = { { 84, 84, 84 }, COLOR_RED },
};

static short box_pair(unsigned int ink, unsigned int shade)
{
	return (short)(1 + ink * (SHADES + 1) + shade);
}

void paint_init(void)
{
	unsigned int ink, shade;

	if (!has_colors() || getenv("NO_COLOR") || start_color() == ERR)
		return;
	use_default_colors();
	for (ink = 0; ink < NR_INKS; ink++) {
		for (shade = 0; shade < SHADES; shade++)
			init_pair(box_pair(ink, shade), COLORS >= 256 ? 16 : COLOR_BLACK,
				  (short)(COLORS >= 256 ? inks[ink].rich[shade] : inks[ink].plain));
		init_pair(box_pair(ink, SHADES), inks[ink].plain, -1);
	}
}

static enum ink ink_of(const struct kstrobe_label *label)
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
	return COLOR_PAIR(box_pair(is_match ? MATCH : ink_of(label), hash % SHADES));
}

attr_t paint_name_style(const struct kstrobe_label *label)
{
	enum ink ink = ink_of(label);

	return COLORS > 0 && (ink == KERNEL || ink == JIT || ink == CUT) ?
	       COLOR_PAIR(box_pair(ink, SHADES)) : A_NORMAL;
}

/* Of clean text. What the terminal cannot show becomes a question mark. */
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
