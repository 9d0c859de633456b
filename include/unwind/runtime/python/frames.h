/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists the sampled thread's Python frames, before the walk of its native stack.
 *
 * From 3.11 on, one call of the evaluation loop runs a whole run of frames, and keeps a record in its
 * native frame. That record is the run's anchor. Before 3.11, each frame has a call of the loop to itself,
 * and nothing leads to that. Those frames are stored at once, and the reader puts them in their places.
 */
#ifndef KSTROBE_UNWIND_PYTHON_FRAMES_H
#define KSTROBE_UNWIND_PYTHON_FRAMES_H

#include "code.h"
#include "fixed.h"
#include "threads.h"

/* From 3.12 on, a frame with at least this for its owner is a loop's record, and ends that loop's run. */
#define KSTROBE_PYTHON_OWNED_BY_LOOP	3
/* In 3.11 and 3.12, the loop's native frame is smaller than this. */
#define KSTROBE_PYTHON_LOOP_FRAME	512
/* From 3.14 on, these bits of a reference say how it is counted. */
#define KSTROBE_PYTHON_TAG		3ULL
/* To find a run's anchor, the list is followed for so many times the frames that can be stored. */
#define KSTROBE_PYTHON_OVERRUN		8

/* This is what changes with each frame. */
struct kstrobe_python_cursor {
	__u64 at;		/* the frame that is to be listed next */
	struct kstrobe_anchored_frame *next;
	__u32 steps_left;
};

struct kstrobe_python_list {
	struct kstrobe_walk *walk;
	const struct kstrobe_python_layout *layout;
	struct kstrobe_python_cursor cursor;
	struct kstrobe_anchored_frame *end;
	struct kstrobe_python_last_source last_source;
	__u64 anchor;		/* of the run, if that is known before its end */
	__u64 run_end;		/* the frame that has ended the run, or zero while that goes on */
};

/*
 * The functions that follow take the second number of the version as @minor. The
 * quick loop is compiled for each of the values that they tell apart.
 */

/* In a free-threaded build, each thread may run a copy of the bytecode. */
static __always_inline __u64 kstrobe_python_bytecode(struct kstrobe_python_reader *reader, __u32 minor,
						     struct kstrobe_python_object frame, __u64 code)
{
	const struct kstrobe_python_layout *layout = reader->layout;
	__u64 copy = minor >= 12 && layout->frame_copy ? kstrobe_python_field(reader, frame, layout->frame_copy, 4) : 0;

	if (likely(!copy))
		return code + layout->code_bytecode;
	/* The array starts with its size. */
	return kstrobe_python_read(reader, kstrobe_python_pointer(reader, code + layout->code_copies) + 8 * (copy + 1), 8);
}

/* A tag is the same in a pointer to an instruction as in that to its object, so it cancels out. */
static __always_inline __u64 kstrobe_python_position(struct kstrobe_python_reader *reader, __u32 minor,
						     struct kstrobe_python_object frame, __u64 code)
{
	__u64 position = kstrobe_python_field(reader, frame, reader->layout->frame_instruction, minor < 11 ? 4 : 8);

	/* Before 3.11, it is -1 until the first instruction. Before 3.10, it counts bytes. */
	if (minor < 11)
		position = minor == 10 ? (__u32)(position + 1) : (__u32)(position + 2) / 2;
	else
		position = (position + 2 - kstrobe_python_bytecode(reader, minor, frame, code)) / 2;
	return likely(position < KSTROBE_PYTHON_NO_POSITION) ? position : KSTROBE_PYTHON_NO_POSITION;
}

/* The owner is one byte. In 3.11, it starts a word of four. */
static __always_inline bool kstrobe_python_ends_run(struct kstrobe_python_reader *reader, __u32 minor,
						    struct kstrobe_python_object frame)
{
	__u32 offset = reader->layout->frame_owner;

	if (minor < 12)
		return minor == 11 && (__u8)kstrobe_python_field(reader, frame, offset, 4);
	return (__u8)(kstrobe_python_field(reader, frame, offset & ~3U, 4) >> 8 * (offset & 3)) >=
	       KSTROBE_PYTHON_OWNED_BY_LOOP;
}

/*
 * Stores @frame, whose code object is at @address, in @to. Returns false if the frame is one to leave out.
 * Of the code object, an open reader has to get all, and a slow one makes do with what is in memory.
 */
static __always_inline bool kstrobe_python_store_frame(struct kstrobe_python_reader *reader, __u32 minor,
						       struct kstrobe_python_list *list, struct kstrobe_python_object frame,
						       __u64 address, struct kstrobe_anchored_frame *to)
{
	struct kstrobe_python_object code = kstrobe_python_object(address);
	__u64 stamp, position = kstrobe_python_position(reader, minor, frame, address);

	if (unlikely(reader->has_failed))
		return false;
	to->anchor = list->anchor;
	to->frame = (__u64)KSTROBE_FRAME_PYTHON << 60 | code.address;
	stamp = kstrobe_python_stamp(reader, code, minor >= 12, &list->last_source);
	if (unlikely(reader->has_failed) && !reader->is_open) {
		stamp = kstrobe_python_stamp_of_pointers(reader->walk, reader->layout, address);
		reader->has_failed = false;
	}
	to->detail = stamp << KSTROBE_SCRIPT_POSITION_BITS | position;
	return minor < 12 || stamp != KSTROBE_STAMP_HIDDEN;
}

enum kstrobe_python_progress { KSTROBE_PYTHON_FAILED, KSTROBE_PYTHON_GOES_ON, KSTROBE_PYTHON_ENDED };

/* Lists the frame at @cursor. If a read fails, the cursor stays where it was. */
static __always_inline enum kstrobe_python_progress
kstrobe_python_list_frame(struct kstrobe_python_reader *reader, __u32 minor, struct kstrobe_python_list *list,
			  struct kstrobe_python_cursor *cursor)
{
	struct kstrobe_python_object frame = kstrobe_python_object(cursor->at);
	__u64 code = kstrobe_python_field(reader, frame, reader->layout->frame_code, 8), previous;
	bool ends_run = minor > 11 && kstrobe_python_ends_run(reader, minor, frame);
	struct kstrobe_anchored_frame *to = cursor->next;

	if (minor > 11)
		code &= ~KSTROBE_PYTHON_TAG;
	if (likely(code && to != list->end && !ends_run) && kstrobe_python_store_frame(reader, minor, list, frame, code, to))
		to++;
	if (minor == 11)
		ends_run = kstrobe_python_ends_run(reader, minor, frame);
	previous = kstrobe_python_field(reader, frame, reader->layout->frame_previous, 8);
	if (unlikely(reader->has_failed))
		return KSTROBE_PYTHON_FAILED;

	if (unlikely(ends_run))
		list->run_end = frame.address;
	cursor->next = to;
	cursor->at = previous;
	return likely(--cursor->steps_left && previous && !ends_run) ? KSTROBE_PYTHON_GOES_ON : KSTROBE_PYTHON_ENDED;
}

static __always_inline bool kstrobe_python_run_goes_on(const struct kstrobe_python_list *list)
{
	return !list->run_end && list->cursor.at && list->cursor.steps_left;
}

/* Lists frames for as long as no read fails. */
static __always_inline void kstrobe_python_list_open(struct kstrobe_python_list *list, __u32 minor)
{
	struct kstrobe_python_reader reader = {
		.walk = list->walk, .is_open = true,
		/* These versions take the most reads, so their offsets are compiled in. */
		.layout = minor < 12 ? &kstrobe_python_fixed_layouts[minor - KSTROBE_PYTHON_OLDEST] : list->layout,
	};
	struct kstrobe_python_cursor cursor = list->cursor;

	if (!kstrobe_python_run_goes_on(list) || !kstrobe_stack_open(list->walk))
		return;
	while (kstrobe_python_list_frame(&reader, minor, list, &cursor) == KSTROBE_PYTHON_GOES_ON)
		continue;
	kstrobe_stack_close(list->walk);
	list->cursor = cursor;
}

static noinline void kstrobe_python_list_quickly(struct kstrobe_python_list *list)
{
	__u32 minor = list->layout->minor;

	if (minor < 10)
		kstrobe_python_list_open(list, 9);
	else if (minor == 10)
		kstrobe_python_list_open(list, 10);
	else if (minor == 11)
		kstrobe_python_list_open(list, 11);
	else
		kstrobe_python_list_open(list, 12);
}

static noinline bool kstrobe_python_list_slowly(struct kstrobe_python_list *list)
{
	struct kstrobe_python_reader reader = { .walk = list->walk, .layout = list->layout };

	return kstrobe_python_list_frame(&reader, list->layout->minor, list, &list->cursor) != KSTROBE_PYTHON_FAILED;
}

/*
 * Lists the frames from the one at @at to the end of its run, and moves @at past that. Returns the address
 * of the frame that ends the run, or zero if the frames break off or come to their end before it.
 */
static inline __u64 kstrobe_python_list_run(struct kstrobe_python_list *list, __u64 *at)
{
	list->cursor.at = *at;
	list->run_end = 0;
	do {
		kstrobe_python_list_quickly(list);
	} while (kstrobe_python_run_goes_on(list) && kstrobe_python_list_slowly(list));
	*at = list->cursor.at & KSTROBE_PYTHON_ADDRESS_MASK;
	return list->run_end;
}

static __always_inline void kstrobe_python_read_next_loop(struct kstrobe_python_reader *reader,
							  const struct kstrobe_python_thread *loop,
							  struct kstrobe_python_thread *next)
{
	next->cframe = kstrobe_python_outer_loop(reader, loop->cframe);
	next->frame = next->cframe ? kstrobe_python_current_frame(reader, next->cframe) : 0;
}

/* The rest return false if the list breaks off. They then keep the runs that are whole. */
static inline bool kstrobe_python_list_since_3_13(struct kstrobe_python_list *list, __u64 frame)
{
	while (frame && list->cursor.next < list->end) {
		struct kstrobe_anchored_frame *first = list->cursor.next;
		__u64 record = kstrobe_python_list_run(list, &frame);

		if (!record) {
			list->cursor.next = first;
			return false;
		}
		for (; first < list->cursor.next; first++)
			first->anchor = record & ~KSTROBE_ANCHOR_RECORD;
	}
	return true;
}

/*
 * A loop's frames must end just at @end, where the next loop has its innermost. In 3.11, throw() also links
 * each generator that it passes through, and those still have their marks from when they last ran.
 */
static inline bool kstrobe_python_list_loop(struct kstrobe_python_list *list, __u64 frame, __u64 end)
{
	do {
		if (!kstrobe_python_list_run(list, &frame))
			return false;
	} while (frame != end && list->layout->minor == 11);
	return frame == end;
}

static inline bool kstrobe_python_list_loops(struct kstrobe_python_list *list, struct kstrobe_python_thread loop)
{
	while (loop.frame && list->cursor.next < list->end) {
		struct kstrobe_anchored_frame *first = list->cursor.next;
		struct kstrobe_python_thread next = { 0 };

		list->anchor = loop.cframe & ~KSTROBE_ANCHOR_RECORD;
		if (!KSTROBE_PYTHON_DO(list->walk, list->layout, kstrobe_python_read_next_loop, &loop, &next) ||
		    !kstrobe_python_list_loop(list, loop.frame, next.frame)) {
			list->cursor.next = first;
			return false;
		}
		loop = next;
	}
	return true;
}

/*
 * A loop links its record a moment before it has put a frame in that. So if the list breaks off at once,
 * at a record in the innermost native frame, it is tried again from the next one.
 */
static inline bool kstrobe_python_list_before_3_13(struct kstrobe_python_list *list,
						   struct kstrobe_python_thread loop, __u64 sp)
{
	const struct kstrobe_anchored_frame *first = list->cursor.next;
	bool may_be_starting = loop.cframe - sp < KSTROBE_PYTHON_LOOP_FRAME;
	struct kstrobe_python_thread next = { 0 };
	__u32 steps = list->cursor.steps_left;

	for (; !kstrobe_python_list_loops(list, loop); loop = next, may_be_starting = false) {
		if (!may_be_starting || list->cursor.next != first ||
		    !KSTROBE_PYTHON_DO(list->walk, list->layout, kstrobe_python_read_next_loop, &loop, &next) ||
		    !next.cframe)
			return false;
		list->cursor.steps_left = steps;
	}
	return true;
}

/* Each of these frames has at least two native ones, for which most of the space is left. */
static inline bool kstrobe_python_list_before_3_11(struct kstrobe_python_list *list, __u64 frame)
{
	const struct kstrobe_anchored_frame *listed = list->cursor.next;
	struct kstrobe_walk *walk = list->walk;

	list->cursor.steps_left = (__u32)(walk->limit - walk->next) / 3;
	kstrobe_python_list_run(list, &frame);
	for (; listed < list->cursor.next; listed++)
		kstrobe_walk_store_detailed(walk, listed->frame, listed->detail);
	return !frame;
}

static inline bool kstrobe_python_list_state(struct kstrobe_python_list *list, const struct kstrobe_python_thread *thread,
					     __u64 sp)
{
	if (list->layout->minor < 11)
		return kstrobe_python_list_before_3_11(list, thread->frame);
	if (list->layout->minor < 13)
		return kstrobe_python_list_before_3_13(list, *thread, sp);
	return kstrobe_python_list_since_3_13(list, thread->frame);
}

/*
 * Gives @walk the thread's Python frames, in @frames. That has an entry for each frame that the walk can
 * still store, and one more. Returns how many frames it has listed.
 */
static inline __u32 kstrobe_python_list_frames(struct kstrobe_python *python, struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine,
					       struct kstrobe_anchored_frame *frames)
{
	__u32 nr, room = (__u32)(walk->limit - walk->next);
	struct kstrobe_python_list list = {
		.walk = walk, .layout = python->layout, .end = frames + room,
		.cursor = { .next = frames, .steps_left = KSTROBE_PYTHON_OVERRUN * room },
	};
	struct kstrobe_python_thread thread;
	bool is_whole;

	walk->memory.budget = KSTROBE_SCRIPT_READS;
	if (!kstrobe_python_find_thread(python, walk, &thread))
		return 0;
	walk->runs_script = true;
	/* A subinterpreter's caller is the main interpreter. Among more than those two, the order is not known. */
	do {
		is_whole = kstrobe_python_list_state(&list, &thread, walk->regs.reg[machine->sp]);
		if (likely(!thread.older) || !is_whole)
			break;
		is_whole = kstrobe_python_search(python, walk, thread.older, &thread) && !(thread.frame && thread.older);
	} while (is_whole && thread.frame);

	nr = (__u32)(list.cursor.next - frames);
	walk->anchored = list.layout->minor < 11 ? list.cursor.next : frames;
	if (!is_whole)
		*list.cursor.next++ = (struct kstrobe_anchored_frame) { .anchor = KSTROBE_ANCHOR_BROKEN };
	walk->nr_anchored = (__u32)(list.cursor.next - walk->anchored);
	return nr;
}

#endif
