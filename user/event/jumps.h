/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the places in a file that may jump to the start of another function. */
#ifndef KSTROBE_EVENT_JUMPS_H
#define KSTROBE_EVENT_JUMPS_H

#include "event/functions.h"

struct kstrobe_jump {
	uint32_t start;		/* the start of the function that it leads to */
	uint32_t from;		/* the offset of the jump itself */
};

/* These are sorted by start. */
struct kstrobe_jumps {
	struct kstrobe_jump *at;
	size_t nr, room;
};

/*
 * Finds each unconditional direct jump to a function. It does not follow the flow of control, so it
 * also finds bytes that only look like such a jump. Returns 0 or -ENOMEM.
 */
int kstrobe_jumps_find(const struct kstrobe_object *object, struct kstrobe_jumps *jumps);

#endif
