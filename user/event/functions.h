/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What placing a probe needs to know of a file's functions: where each starts and ends, and what
 * its frame is like. Each object here has been read by kstrobe_object_read_for_probes(), and each
 * offset is a file offset.
 */
#ifndef KSTROBE_EVENT_FUNCTIONS_H
#define KSTROBE_EVENT_FUNCTIONS_H

#include "symbol/object.h"

/* What the unwind information says of the frame at an instruction. */
enum kstrobe_frame_state {
	KSTROBE_FRAME_UNKNOWN,
	KSTROBE_FRAME_EMPTY,		/* the stack is as it was at the entry */
	KSTROBE_FRAME_BY_SP,		/* the function has a frame of a fixed size */
	KSTROBE_FRAME_BY_POINTER,	/* it has a frame that the frame pointer leads to */
	KSTROBE_FRAME_ELSEWHERE,	/* it has popped its return address, or changes stacks */
	KSTROBE_FRAME_OUTERMOST,
};

static inline bool kstrobe_frame_is_built(enum kstrobe_frame_state state)
{
	return state == KSTROBE_FRAME_BY_SP || state == KSTROBE_FRAME_BY_POINTER;
}

/* Returns the best symbol of the function that holds @offset, or NULL. */
const struct kstrobe_symbol *kstrobe_function_at(const struct kstrobe_object *object,
						 uint32_t offset);

bool kstrobe_is_in_plt(const struct kstrobe_object *object, uint32_t offset);
/* Returns true if @offset lies in the critical section of a restartable sequence. */
bool kstrobe_is_in_rseq(const struct kstrobe_object *object, uint32_t offset);

/*
 * Compiles the object's table from its unwind information alone, unless that has been tried. The
 * three functions below know more afterwards. Returns 0 or -ENOMEM.
 */
int kstrobe_load_cfi(struct kstrobe_object *object);
/* Finds the function, or the cold part of one, that holds @offset. */
bool kstrobe_function_extent(const struct kstrobe_object *object, uint32_t offset,
			     struct kstrobe_extent *extent);
enum kstrobe_frame_state kstrobe_frame_at(const struct kstrobe_object *object, uint32_t offset);
/* Returns true if the unwind rule changes at @offset. */
bool kstrobe_row_starts_at(const struct kstrobe_object *object, uint32_t offset);

#endif
