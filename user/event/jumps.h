/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the places in a file that may jump to the start of another function. */
#ifndef KSTROBE_EVENT_JUMPS_H
#define KSTROBE_EVENT_JUMPS_H

#include "event/program.h"

struct kstrobe_jump {
	uint32_t start;		/* of the function that it leads to */
	uint32_t from;
};

/* By their start. */
struct kstrobe_jumps {
	struct kstrobe_jump *at;
	size_t nr, room;
};

/*
 * It finds each unconditional direct jump, and also bytes that only look like one, since it does
 * not decode. Fails only for want of memory.
 */
int kstrobe_jumps_find(const struct kstrobe_program *program, struct kstrobe_jumps *jumps);

#endif
