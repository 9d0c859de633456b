/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the flow of control through one function of a region. */
#ifndef KSTROBE_TABLE_INFER_EXPLORE_H
#define KSTROBE_TABLE_INFER_EXPLORE_H

#include "table/infer/region.h"

/* How sure the caller is of the offset from which it asks to explore. */
enum kstrobe_trust {
	KSTROBE_TRUST_START,	/* a function does start here */
	KSTROBE_GUESS_START,	/* a function starts here, provided that it returns */
	KSTROBE_GUESS_ENDLESS,	/* a function starts here, provided that it makes a proper call */
	KSTROBE_GUESS_DISPATCH,	/* likewise, provided that it keeps to the ABI up to a computed jump */
	KSTROBE_GUESS_CASE,	/* a jump table may lead here */
	KSTROBE_GUESS_TAIL,	/* the code returns with this frame, on a path with no call */
};

/*
 * Gives a frame to all the code that can be reached from @at, where the frame is @frame. Returns 1
 * on success, or -ENOMEM. Returns 0, with no frame changed, if the code contradicts @frame or does
 * not prove a guess.
 */
int kstrobe_explore(struct kstrobe_region *region, uint32_t at, const struct kstrobe_frame *frame,
		    enum kstrobe_trust trust);

#endif
