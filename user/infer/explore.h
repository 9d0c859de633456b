/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the flow of control through one function of a region. */
#ifndef KSTROBE_INFER_EXPLORE_H
#define KSTROBE_INFER_EXPLORE_H

#include "infer/region.h"

enum kstrobe_trust {
	KSTROBE_TRUST_START,	/* a function does start here */
	KSTROBE_GUESS_START,	/* one may, if it returns */
	KSTROBE_GUESS_ENDLESS,	/* one may, if it at least makes a proper call */
	KSTROBE_GUESS_CASE,	/* a jump table may lead here */
};

/*
 * Gives a frame to all that can be reached from @at, where @frame holds. Returns 1,
 * or 0 with no frame changed if the code contradicts that or fails to prove a guess.
 */
int kstrobe_explore(struct kstrobe_region *region, uint32_t at, const struct kstrobe_frame *frame,
		    enum kstrobe_trust trust);

#endif
