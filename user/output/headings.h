/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists the headings under which a view shows its events, for an output that has a section for each. */
#ifndef KSTROBE_OUTPUT_HEADINGS_H
#define KSTROBE_OUTPUT_HEADINGS_H

#include "output/view.h"

/* Counts each heading's samples in @headings, in the order of the events. Returns 0 or -ENOMEM. */
int kstrobe_headings_count(struct kstrobe_tally *headings, const struct kstrobe_view *view);

/* Returns a heading as a view's @only takes it. */
static inline const char *kstrobe_headings_get(const struct kstrobe_tally *headings, size_t index)
{
	return (const char *)(uintptr_t)headings->keys.at[index].a;
}

#endif
