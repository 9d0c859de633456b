/* SPDX-License-Identifier: GPL-2.0-only */
/* A profile as the JSON that the HTML page shows. */
#ifndef KSTROBE_OUTPUT_PAGE_DATA_H
#define KSTROBE_OUTPUT_PAGE_DATA_H

#include "output/view.h"

/* It has no "<", so it can stand inside a script element. */
int kstrobe_page_write_data(const struct kstrobe_view *view, FILE *to);

#endif
