/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a profile as the JSON that the HTML page shows. */
#ifndef KSTROBE_OUTPUT_PAGE_DATA_H
#define KSTROBE_OUTPUT_PAGE_DATA_H

#include "output/view.h"

#define KSTROBE_LIVE_DATA "profile.json"

/* The text has no "<", so it can stand inside a script element. Returns 0 or a negative errno. */
int kstrobe_page_write_data(const struct kstrobe_view *view, FILE *to);

#endif
