/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What can be known of a function's stack frame by reading its instructions.
 *
 * Every position in a frame is a depth: a distance in bytes below the canonical frame address
 * (CFA), which is the value that sp had before the call.
 */
#ifndef KSTROBE_ISA_FRAME_H
#define KSTROBE_ISA_FRAME_H

#include "isa/place.h"
#include "uapi/kstrobe_table.h"

/* This stands for a depth that is not known, or for a caller's value that has been lost. */
#define KSTROBE_UNKNOWN		INT32_MIN
/* This stands for a caller's value that is still in its register. */
#define KSTROBE_UNSAVED		INT32_MAX

/* The function is the outermost one of its thread. */
#define KSTROBE_FRAME_ROOT		(1U << 0)
/* The function has made a system call, which may have been clone. */
#define KSTROBE_FRAME_AFTER_SYSCALL	(1U << 1)
/* The function has pointed sp at another stack, and has made no call since. */
#define KSTROBE_FRAME_OTHER_STACK	(1U << 2)

struct kstrobe_frame {
	int32_t sp, fp;				/* where these two registers point */
	int32_t saved[KSTROBE_NR_SAVED];	/* where the caller's values are */
	uint32_t flags;
	/*
	 * To realign its stack, GCC's i386 code keeps the CFA in a register, and starts afresh with a copy
	 * of the return address. The depths then count from above that copy.
	 */
	int32_t drap;				/* that register's number plus one, or 0 */
	int32_t drap_slot;			/* where the register has been saved, or 0 */
	struct kstrobe_place cfa;		/* where it is, if neither @sp nor @fp is known */
	struct kstrobe_place ra;		/* where a copy of it is, if it is in no slot */
};

/* Starts a straight run of instructions, by making @values say what @frame does. */
void kstrobe_frame_start_run(const struct kstrobe_machine *machine,
			     const struct kstrobe_frame *frame, struct kstrobe_reg_values *values);
/* Applies the @nr moves of one instruction to @frame and to @values. */
void kstrobe_frame_apply(const struct kstrobe_machine *machine, struct kstrobe_frame *frame,
			 struct kstrobe_reg_values *values, const struct kstrobe_move *moves, size_t nr);
/*
 * Notes what an instruction, whose first move is @move, does to a realigned frame. If it pushes the word below the
 * one that a register points at, that is @copies_from. Returns true if the frame's depths now count from elsewhere.
 */
bool kstrobe_frame_follow_drap(const struct kstrobe_machine *machine, struct kstrobe_frame *frame,
			       const struct kstrobe_move *move, unsigned int copies_from);
/* Returns the depth at which a register points, or KSTROBE_UNKNOWN. */
int32_t kstrobe_frame_depth(const struct kstrobe_reg_values *values, unsigned int reg);

/* Returns true if the frame pointer points at a frame record, which is its own saved value. */
bool kstrobe_frame_has_record(const struct kstrobe_frame *frame);

static inline bool kstrobe_frame_is_root(const struct kstrobe_frame *frame)
{
	return frame->flags & KSTROBE_FRAME_ROOT;
}

/* Returns true if two paths that meet can be describing the same frame. */
bool kstrobe_frames_agree(const struct kstrobe_frame *a, const struct kstrobe_frame *b);
/* Keeps in @frame only what @known says too. Returns true if that is all of @known. */
bool kstrobe_frames_meet(struct kstrobe_frame *frame, const struct kstrobe_frame *known);

/* Returns the size of what a call instruction pushes, which is the depth of sp at an entry. */
static inline int32_t kstrobe_call_size(const struct kstrobe_machine *machine)
{
	return machine->link == KSTROBE_NO_REG ? machine->word_size : 0;
}

/* Returns the enum kstrobe_where for a word in memory at an offset from the register @base. */
static inline uint8_t kstrobe_where_based(const struct kstrobe_machine *machine, unsigned int base)
{
	if (base == machine->sp)
		return KSTROBE_WHERE_SP;
	return base == machine->fp ? KSTROBE_WHERE_FP : KSTROBE_WHERE_BASED + base;
}

/* Returns the unwind rule that finds the caller of this frame. */
struct kstrobe_rule kstrobe_frame_rule(const struct kstrobe_machine *machine,
				       const struct kstrobe_frame *frame);

/* Does the reverse. Returns false unless @rule bases the CFA on sp or fp, and keeps all else in the frame or in registers. */
bool kstrobe_frame_from_rule(const struct kstrobe_machine *machine, const struct kstrobe_rule *rule,
			     struct kstrobe_frame *frame);

#endif
