/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts text on any terminal, from a VT100 on. */
#ifndef KSTROBE_LIVE_TOP_PAINT_H
#define KSTROBE_LIVE_TOP_PAINT_H

#include <curses.h>

#include "output/tree.h"

/* The rows between the headings and the last line */
#define BODY_TOP	2
#define BODY_ROWS	MAX(LINES - BODY_TOP - 1, 1)

void paint_init(void);
/* Fills @width columns, and cuts the text to fit them. */
void paint(int row, int column, int width, attr_t style, const char *format, ...) __printf(5, 6);

/* For a frame's box; for its name in a table. */
attr_t paint_box_style(const struct kstrobe_label *label, bool is_match);
attr_t paint_name_style(const struct kstrobe_label *label);

#endif
