/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the sampled thread's PyThreadState.
 *
 * CPython's own thread-local pointer is NULL while a thread has released the GIL, and the place of its
 * pthread key depends on the C library. But each state is on its interpreter's list, and holds the
 * result of pthread_self(). If that list is long, the state is also looked for round the thread pointer,
 * where the key keeps it. The process's other threads then have theirs at the same distance.
 */
#ifndef KSTROBE_UNWIND_PYTHON_THREADS_H
#define KSTROBE_UNWIND_PYTHON_THREADS_H

#include "reader.h"

/* pthread_self() is the thread pointer on x86_64, and lies less than this below it on arm64. */
#define KSTROBE_PYTHON_THREAD_REACH	4096
#define KSTROBE_PYTHON_MANY_THREADS	16
#define KSTROBE_PYTHON_MAX_THREADS	16384

struct kstrobe_python_thread {
	__u64 state;
	__u64 cframe;		/* in 3.11 and 3.12, the innermost loop's record on the native stack */
	__u64 frame;		/* the innermost, or zero if the thread runs no Python code */
	__u64 older;		/* where the list of interpreters goes on, or zero after the main one */
	__u32 nr_tried;
};

/* Returns the innermost frame of the loop whose record is at @cframe. */
static __always_inline __u64 kstrobe_python_current_frame(struct kstrobe_python_reader *reader, __u64 cframe)
{
	return kstrobe_python_pointer(reader, cframe + (reader->layout->minor == 11 ? 8 : 0));
}

/* Returns the record of the next loop outwards, or zero. */
static __always_inline __u64 kstrobe_python_outer_loop(struct kstrobe_python_reader *reader, __u64 cframe)
{
	return kstrobe_python_pointer(reader, cframe + (reader->layout->minor == 11 ? 16 : 8));
}

/* A thread has a state for each interpreter that it has entered. Returns true for one that runs code. */
static __always_inline bool kstrobe_python_try_state(struct kstrobe_python_reader *reader, __u64 state,
						     struct kstrobe_python_thread *thread)
{
	const struct kstrobe_python_layout *layout = reader->layout;
	__u64 frame, self = kstrobe_python_pointer(reader, state + layout->thread_id);

	if (reader->walk->thread_pointer - self >= KSTROBE_PYTHON_THREAD_REACH)
		return false;
	frame = kstrobe_python_pointer(reader, state + layout->thread_frame);
	thread->cframe = frame;
	if (frame && (layout->minor == 11 || layout->minor == 12)) {
		frame = kstrobe_python_current_frame(reader, frame);
		/* A loop links its record before it has put a frame in that, and the stack may have had a zero there. */
		if (unlikely(!frame)) {
			thread->cframe = kstrobe_python_outer_loop(reader, thread->cframe);
			frame = thread->cframe ? kstrobe_python_current_frame(reader, thread->cframe) : 0;
		}
	}
	/* From 3.15 on, every thread has a frame that only marks the end of its list. */
	if (frame && layout->minor >= 15 && !kstrobe_python_pointer(reader, frame + layout->frame_previous))
		frame = 0;
	thread->state = state;
	thread->frame = frame;
	return frame;
}

/* The slot has only one of a thread's states, so it serves only while there is one interpreter. */
static __always_inline void kstrobe_python_try_slot(struct kstrobe_python_reader *reader, __u64 head, __u64 slot,
						    struct kstrobe_python_thread *thread)
{
	__u64 state = kstrobe_python_pointer(reader, slot), interpreter = kstrobe_python_pointer(reader, head);

	if (state && interpreter && !kstrobe_python_pointer(reader, interpreter + reader->layout->interpreter_next))
		kstrobe_python_try_state(reader, state, thread);
}

static __always_inline void kstrobe_python_search_lists(struct kstrobe_python_reader *reader, __u64 head,
							struct kstrobe_python_thread *thread)
{
	const struct kstrobe_python_layout *layout = reader->layout;
	__u64 state, interpreter = kstrobe_python_pointer(reader, head);
	__u32 nr_tried = 0;

	while (interpreter && nr_tried++ < KSTROBE_PYTHON_MAX_THREADS) {
		state = kstrobe_python_pointer(reader, interpreter + layout->interpreter_threads);
		head = interpreter + layout->interpreter_next;
		interpreter = kstrobe_python_pointer(reader, head);
		while (state && nr_tried++ < KSTROBE_PYTHON_MAX_THREADS) {
			if (kstrobe_python_try_state(reader, state, thread)) {
				thread->older = interpreter ? head : 0;
				thread->nr_tried = nr_tried;
				return;
			}
			state = kstrobe_python_pointer(reader, state + layout->thread_next);
		}
	}
}

/* Searches the interpreters from the pointer at @head on. Returns false if they cannot be read. */
static inline bool kstrobe_python_search(const struct kstrobe_python *python, struct kstrobe_walk *walk, __u64 head,
					 struct kstrobe_python_thread *thread)
{
	*thread = (struct kstrobe_python_thread) { 0 };
	return KSTROBE_PYTHON_DO(walk, python->layout, kstrobe_python_search_lists, head, thread);
}

/* Looks from the thread pointer on, by @step. Returns the distance of a word that is @state, or zero. */
static inline __s32 kstrobe_python_find_slot(struct kstrobe_walk *walk, __u64 state, __s32 step)
{
	__s32 distance;
	__u64 word;

	for (distance = step; distance / step < KSTROBE_PYTHON_THREAD_REACH / 8; distance += step) {
		if (kstrobe_walk_read_64(walk, walk->thread_pointer + (__u64)(__s64)distance, &word))
			break;
		if ((word & walk->regs.address_mask) == state)
			return distance;
	}
	return 0;
}

/* Returns false if the sampled thread runs no Python code, or its state cannot be read. */
static inline bool kstrobe_python_find_thread(struct kstrobe_python *python, struct kstrobe_walk *walk,
					      struct kstrobe_python_thread *thread)
{
	__u64 slot = walk->thread_pointer + (__u64)(__s64)python->thread_slot;
	__u64 head = python->loop + python->layout->interpreters;

	*thread = (struct kstrobe_python_thread) { 0 };
	if (python->thread_slot && KSTROBE_PYTHON_DO(walk, python->layout, kstrobe_python_try_slot, head, slot, thread) &&
	    thread->frame)
		return true;
	if (!kstrobe_python_search(python, walk, head, thread) || !thread->frame)
		return false;

	if (thread->nr_tried > KSTROBE_PYTHON_MANY_THREADS && !thread->older)
		python->thread_slot = kstrobe_python_find_slot(walk, thread->state, 8) ?:
				      kstrobe_python_find_slot(walk, thread->state, -8);
	return true;
}

#endif
