/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a table of the intervals that have the most samples, in plain text. */
#ifndef KSTROBE_OUTPUT_BUSIEST_H
#define KSTROBE_OUTPUT_BUSIEST_H

#include "output/view.h"

/* Writes the table for the view's one heading. Returns 0 or a negative errno. */
int kstrobe_busiest_write(const struct kstrobe_view *view, FILE *to);

#endif
