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
#include "threads.h"

/* From 3.12 on, a frame with at least this for its owner is a loop's record, and ends that loop's run. */
#define KSTROBE_PYTHON_OWNED_BY_LOOP	3
/* In 3.11 and 3.12, the loop's native frame is smaller than this. */
#define KSTROBE_PYTHON_LOOP_FRAME	512
/* From 3.14 on, these bits of a reference say how it is counted. */
#define KSTROBE_PYTHON_TAG		3ULL
/* To find a run's anchor, the list is followed for so many times the frames that can be stored. */
#define KSTROBE_PYTHON_OVERRUN		8

struct kstrobe_python_frame {
	__u64 previous;
	__u64 code;		/* It is zero if the frame is not to be listed. */
	__u64 position;
	bool ends_run;
};

struct kstrobe_python_list {
	struct kstrobe_walk *walk;
	const struct kstrobe_python_layout *layout;
	struct kstrobe_anchored_frame *next, *end;
	struct kstrobe_python_last_source last_source;
	__u32 steps_left;
};

/* In a free-threaded build, each thread may run a copy of the bytecode. */
static __always_inline __u64 kstrobe_python_bytecode(struct kstrobe_python_reader *reader, __u64 frame,
						     __u64 code)
{
	const struct kstrobe_python_layout *layout = reader->layout;
	__u64 copy = layout->frame_copy ? kstrobe_python_read(reader, frame + layout->frame_copy, 4) : 0;

	if (!copy)
		return code + layout->code_bytecode;
	/* The array starts with its size. */
	return kstrobe_python_pointer(reader, kstrobe_python_pointer(reader, code + layout->code_copies) +
				      8 * (copy + 1));
}

static __always_inline void kstrobe_python_read_frame(struct kstrobe_python_reader *reader, __u64 at,
						      struct kstrobe_python_frame *frame)
{
	const struct kstrobe_python_layout *layout = reader->layout;
	__u64 instruction;
	__u8 owner;

	frame->previous = kstrobe_python_pointer(reader, at + layout->frame_previous);
	frame->code = kstrobe_python_pointer(reader, at + layout->frame_code) & ~KSTROBE_PYTHON_TAG;
	if (layout->minor < 11) {
		/* It is -1 before the first instruction, and counts bytes before 3.10. */
		instruction = kstrobe_python_read(reader, at + layout->frame_instruction, 4);
		frame->position = layout->minor == 10 ? (__u32)(instruction + 1) : (__u32)(instruction + 2) / 2;
		frame->ends_run = false;
		return;
	}

	owner = (__u8)(kstrobe_python_read(reader, at + (layout->frame_owner & ~3U), 4) >>
		       8 * (layout->frame_owner & 3));
	frame->ends_run = owner >= (layout->minor == 11 ? 1 : KSTROBE_PYTHON_OWNED_BY_LOOP);
	if (frame->ends_run && layout->minor > 11) {
		frame->code = 0;
		return;
	}
	instruction = kstrobe_python_pointer(reader, at + layout->frame_instruction);
	frame->position = (instruction + 2 - kstrobe_python_bytecode(reader, at, frame->code)) / 2;
}

static __always_inline void kstrobe_python_add_frame(struct kstrobe_python_list *list,
						     const struct kstrobe_python_frame *frame)
{
	__u64 stamp, position = frame->position;

	if (!frame->code || list->next == list->end)
		return;
	(void)KSTROBE_PYTHON_DO(list->walk, list->layout, kstrobe_python_stamp, frame->code, &list->last_source,
				&stamp);
	if (stamp == KSTROBE_STAMP_HIDDEN)
		return;
	if (position > KSTROBE_PYTHON_NO_POSITION)
		position = KSTROBE_PYTHON_NO_POSITION;
	list->next->frame = (__u64)KSTROBE_FRAME_PYTHON << 60 | KSTROBE_FRAME_VALUE(frame->code);
	list->next->detail = stamp << KSTROBE_SCRIPT_POSITION_BITS | position;
	list->next++;
}

/*
 * Lists the frames from the one at @at to the end of its run, and moves @at past that. Returns the address
 * of the frame that ends the run, or zero if the frames break off or come to their end before it.
 */
static inline __u64 kstrobe_python_list_run(struct kstrobe_python_list *own_list, __u64 *at)
{
	/* The compiler can keep a copy in registers. */
	struct kstrobe_python_list list = *own_list;
	__u64 next = *at, last = 0;

	for (; next && !last && list.steps_left; list.steps_left--) {
		struct kstrobe_python_frame frame = { 0 };

		if (!KSTROBE_PYTHON_DO(list.walk, list.layout, kstrobe_python_read_frame, next, &frame))
			break;
		kstrobe_python_add_frame(&list, &frame);
		last = frame.ends_run ? next : 0;
		next = frame.previous;
	}
	*own_list = list;
	*at = next;
	return last;
}

static inline void kstrobe_python_anchor_run(const struct kstrobe_python_list *list,
					     struct kstrobe_anchored_frame *first, __u64 anchor)
{
	for (; first < list->next; first++)
		first->anchor = anchor;
}

static __always_inline void kstrobe_python_read_next_loop(struct kstrobe_python_reader *reader,
							  const struct kstrobe_python_thread *loop,
							  struct kstrobe_python_thread *next)
{
	next->cframe = kstrobe_python_pointer(reader, loop->cframe + (reader->layout->minor == 11 ? 16 : 8));
	next->frame = next->cframe ? kstrobe_python_current_frame(reader, next->cframe) : 0;
}

/* The rest return false if the list breaks off. They then keep the runs that are whole. */
static inline bool kstrobe_python_list_since_3_13(struct kstrobe_python_list *list, __u64 frame)
{
	while (frame && list->next < list->end) {
		struct kstrobe_anchored_frame *first = list->next;
		__u64 record = kstrobe_python_list_run(list, &frame);

		if (!record) {
			list->next = first;
			return false;
		}
		kstrobe_python_anchor_run(list, first, record);
	}
	return true;
}

/* A run must end just where the next loop has its innermost frame. */
static inline bool kstrobe_python_list_loops(struct kstrobe_python_list *list, struct kstrobe_python_thread loop)
{
	while (loop.frame && list->next < list->end) {
		struct kstrobe_anchored_frame *first = list->next;
		struct kstrobe_python_thread next = { 0 };

		if (!KSTROBE_PYTHON_DO(list->walk, list->layout, kstrobe_python_read_next_loop, &loop, &next) ||
		    !kstrobe_python_list_run(list, &loop.frame) || loop.frame != next.frame) {
			list->next = first;
			return false;
		}
		kstrobe_python_anchor_run(list, first, loop.cframe);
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
	const struct kstrobe_anchored_frame *first = list->next;
	bool may_be_starting = loop.cframe - sp < KSTROBE_PYTHON_LOOP_FRAME;
	struct kstrobe_python_thread next = { 0 };
	__u32 steps = list->steps_left;

	for (; !kstrobe_python_list_loops(list, loop); loop = next, may_be_starting = false) {
		if (!may_be_starting || list->next != first ||
		    !KSTROBE_PYTHON_DO(list->walk, list->layout, kstrobe_python_read_next_loop, &loop, &next) ||
		    !next.cframe)
			return false;
		list->steps_left = steps;
	}
	return true;
}

/* Each of these frames has at least two native ones, for which most of the space is left. */
static inline bool kstrobe_python_list_before_3_11(struct kstrobe_python_list *list, __u64 frame)
{
	const struct kstrobe_anchored_frame *listed = list->next;
	struct kstrobe_walk *walk = list->walk;

	list->steps_left = (__u32)(walk->limit - walk->next) / 3;
	kstrobe_python_list_run(list, &frame);
	for (; listed < list->next; listed++)
		kstrobe_walk_store_detailed(walk, listed->frame, listed->detail);
	return !frame;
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
		.walk = walk, .layout = python->layout, .next = frames, .end = frames + room,
		.steps_left = KSTROBE_PYTHON_OVERRUN * room,
	};
	struct kstrobe_python_thread thread;
	bool is_whole;

	walk->memory.budget = KSTROBE_PYTHON_SLOW_READS;
	if (!kstrobe_python_find_thread(python, walk, &thread))
		return 0;
	walk->runs_script = true;
	if (list.layout->minor < 11)
		is_whole = kstrobe_python_list_before_3_11(&list, thread.frame);
	else if (list.layout->minor < 13)
		is_whole = kstrobe_python_list_before_3_13(&list, thread, walk->regs.reg[machine->sp]);
	else
		is_whole = kstrobe_python_list_since_3_13(&list, thread.frame);

	nr = (__u32)(list.next - frames);
	walk->anchored = list.layout->minor < 11 ? list.next : frames;
	if (!is_whole)
		*list.next++ = (struct kstrobe_anchored_frame) { .anchor = KSTROBE_ANCHOR_BROKEN };
	walk->nr_anchored = (__u32)(list.next - walk->anchored);
	return nr;
}

#endif
