/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a table of an event's slowest calls, in plain text. */
#ifndef KSTROBE_OUTPUT_SLOWEST_H
#define KSTROBE_OUTPUT_SLOWEST_H

#include "output/view.h"

/* The event is a return probe's, and the profile has each sample. Returns 0 or a negative errno. */
int kstrobe_slowest_write(const struct kstrobe_view *view, uint32_t event, FILE *to);

#endif
