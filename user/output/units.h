/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of a profile's events may be added up, and which profiles may be compared. */
#ifndef KSTROBE_OUTPUT_UNITS_H
#define KSTROBE_OUTPUT_UNITS_H

#include "output/view.h"

/*
 * Stores the first event of each unit, in the profile's order. It leaves out the units that have
 * no samples, unless no unit has any. Returns 0 or -ENOMEM.
 */
int kstrobe_units_list(const struct kstrobe_view *view, struct kstrobe_numbers *events);

/* These return 0, or an error that names the events and says what to do. */

/* Checks a format that has one sum. Before a recording has begun, all of its events count. */
int kstrobe_units_check_single(const struct kstrobe_view *view, const char *format);
/* Checks that the view and its baseline each measure one thing, and the same one. */
int kstrobe_units_check_comparable(const struct kstrobe_view *view);

#endif
