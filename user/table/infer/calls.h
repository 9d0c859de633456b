/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges a call by a glance at its callee, by the code that follows it, or by the callee's other calls. */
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

/* Returns true if the code at @start calls before it branches, with no prologue that saves the link register or finds the GOT. */
bool kstrobe_calls_before_branch(const struct kstrobe_region *region, uint32_t start);

/* Returns the bytes of arguments that the callee of the @call at @at pops, as one that returns a struct does on i386. */
uint16_t kstrobe_callee_pops(struct kstrobe_region *region, uint32_t at, const struct kstrobe_insn *call);

/* Returns true if most of the calls in the explored code find sp aligned as today's ABI asks. */
bool kstrobe_calls_are_aligned(const struct kstrobe_region *region);

/*
 * Adds to region->doubtful each callee that the explored code shows not to return, at more than a few of its calls.
 * Returns 1 if some code has its frame from the return of such a callee, or else 0 or -ENOMEM.
 */
int kstrobe_find_doubtful_callees(struct kstrobe_region *region);
/* Returns true if the @call at @at has one of those callees. */
bool kstrobe_call_is_in_doubt(const struct kstrobe_region *region, uint32_t at, const struct kstrobe_insn *call);

#endif
