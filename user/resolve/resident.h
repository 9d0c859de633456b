/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out which of the pages that were touched in a recording are still resident. */
#ifndef KSTROBE_RESOLVE_RESIDENT_H
#define KSTROBE_RESOLVE_RESIDENT_H

#include "profile/profile.h"
#include "resolve/heap.h"

/*
 * Sets the amount of each block of KSTROBE_ROLE_TOUCH to the anonymous memory that its fault brought in, and that
 * its process still has. The heap has settled. Returns 0 or a negative errno.
 */
int kstrobe_resident_weigh(struct kstrobe_heap *heap, const struct kstrobe_profile *profile);

#endif
