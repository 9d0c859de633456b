/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the HTML page. */
#ifndef KSTROBE_OUTPUT_HTML_H
#define KSTROBE_OUTPUT_HTML_H

#include "output/view.h"

#define KSTROBE_LIVE_DATA "profile.json"

/* Writes a page that keeps fetching KSTROBE_LIVE_DATA from its own server. */
int kstrobe_html_write_live(const struct kstrobe_view *view, FILE *to);

#endif
