/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges a call by a glance at its callee, or at the code that follows it. */
#ifndef KSTROBE_TABLE_INFER_CALLS_H
#define KSTROBE_TABLE_INFER_CALLS_H

#include "table/infer/region.h"

/*
 * Returns true if the code at @at goes straight on to a return, and calls nothing but such code.
 * Assembly does not align its stack for a helper like that. This uses up some of the region's steps.
 */
bool kstrobe_is_helper(struct kstrobe_region *region, int64_t at);

/*
 * Returns false if the code at @start branches before it raises sp. A compiler pops a call's
 * arguments before the next branch, unless the call does not return.
 */
bool kstrobe_pops_before_branch(const struct kstrobe_region *region, uint32_t start);

#endif
