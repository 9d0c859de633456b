/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What can be known of a function's stack frame by reading its instructions.
 *
 * Every position in a frame is a depth: a distance in bytes below the canonical frame address
 * (CFA), which is the value that sp had before the call.
 */
#ifndef KSTROBE_ISA_FRAME_H
#define KSTROBE_ISA_FRAME_H

#include "base/util.h"
#include "uapi/kstrobe_table.h"
#include "unwind/machine.h"

/* This stands for a depth that is not known, or for a caller's value that has been lost. */
#define KSTROBE_UNKNOWN		INT32_MIN
/* This stands for a caller's value that is still in its register. */
#define KSTROBE_UNSAVED		INT32_MAX

/* The function is the outermost one of its thread. */
#define KSTROBE_FRAME_ROOT		(1U << 0)
/* The function has made a system call, which may have been clone. */
#define KSTROBE_FRAME_AFTER_SYSCALL	(1U << 1)

struct kstrobe_frame {
	int32_t sp, fp;				/* where these two registers point */
	int32_t saved[KSTROBE_NR_SAVED];	/* where the caller's values are */
	uint32_t flags;
};

/* Returns the depth that lies @more bytes below @depth, or KSTROBE_UNKNOWN. */
int32_t kstrobe_frame_deeper(int32_t depth, int64_t more);
/* Moves sp. A saved value whose slot this frees is taken to be back in its register. */
void kstrobe_frame_set_sp(struct kstrobe_frame *frame, int32_t depth);
/* Notes that a register has been stored at @depth. */
void kstrobe_frame_store(struct kstrobe_frame *frame, enum kstrobe_saved which, int32_t depth);
/* Notes that a register has been overwritten. */
void kstrobe_frame_clobber(struct kstrobe_frame *frame, enum kstrobe_saved which);

/* Returns true if the frame pointer points at a frame record, which is its own saved value. */
bool kstrobe_frame_has_record(const struct kstrobe_frame *frame);

/* Returns the size of what a call instruction pushes, which is the depth of sp at an entry. */
static inline int32_t kstrobe_call_size(const struct kstrobe_machine *machine)
{
	return machine->link == KSTROBE_NO_REG ? machine->word_size : 0;
}

/* Returns the unwind rule that finds the caller of this frame. */
struct kstrobe_rule kstrobe_frame_rule(const struct kstrobe_machine *machine,
				       const struct kstrobe_frame *frame);

#endif
