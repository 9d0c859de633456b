/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a table of the calls in which threads were off their CPUs, in plain text. */
#ifndef KSTROBE_OUTPUT_CALL_SITES_H
#define KSTROBE_OUTPUT_CALL_SITES_H

#include "output/view.h"

/* @total is the weight of all that the view shows, in @unit. Returns 0 or a negative errno. */
int kstrobe_call_sites_write(const struct kstrobe_view *view, uint64_t total, const char *unit, FILE *to);

#endif
