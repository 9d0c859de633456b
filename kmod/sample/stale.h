/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out that a list of ranges is out of date, where no hook has said so. */
#ifndef KSTROBE_SAMPLE_STALE_H
#define KSTROBE_SAMPLE_STALE_H

#include "track/ranges.h"

/*
 * Returns the first of the current task's frames whose page is not the one that @ranges describes,
 * or @end.
 */
u64 *kstrobe_find_stale_frame(const struct kstrobe_ranges *ranges, u64 *frames, u64 *end);

#endif
