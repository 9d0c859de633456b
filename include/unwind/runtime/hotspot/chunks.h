/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows the frames that a virtual thread has on the Java heap.
 *
 * When such a thread yields, HotSpot freezes its frames into a list of stack chunks. When it
 * resumes, only the newest few are thawed, and the oldest of those returns to a barrier that thaws
 * more. The frames in a chunk are laid out as on a stack, except that an interpreted frame's
 * pointers into it are distances in words. Above the barrier lies the continuation's entry, which
 * is part of the frame from which the carrier thread runs it.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_CHUNKS_H
#define KSTROBE_UNWIND_HOTSPOT_CHUNKS_H

#include "frames.h"

/* The entry's pointer to the continuation lies within this many words, above any arguments. */
#define KSTROBE_JVM_ENTRY_REACH	32
/* The record of a frozen interpreted frame is looked for within this many bytes of its sp. */
#define KSTROBE_JVM_RECORD_REACH 1024
/* While frames are thawed, the entry is looked for so far up. A stale one lies less far below the real one. */
#define KSTROBE_JVM_MAX_THAWED	65536
#define KSTROBE_JVM_STALE_ENTRY	2048
#define KSTROBE_JVM_PAGE	4096
/* The stubs that thaw frames lie within this many bytes of the barrier, which is one of them. */
#define KSTROBE_JVM_THAW_REACH	512

/* Returns the address of the field whose offset the variable at @offset holds. */
static inline __u64 kstrobe_jvm_field(struct kstrobe_jvm_view *view, __u64 object, __u64 offset)
{
	return object ? object + kstrobe_jvm_read(view, offset, 4) : 0;
}

static inline __u64 kstrobe_jvm_int_field(struct kstrobe_jvm_view *view, __u64 object, __u64 offset)
{
	return kstrobe_jvm_read(view, kstrobe_jvm_field(view, object, offset), 4);
}

/* Returns the object that a field refers to, or zero. */
static inline __u64 kstrobe_jvm_object_field(struct kstrobe_jvm_view *view, __u64 object,
					     __u64 offset)
{
	const struct kstrobe_jvm_continuations *at = &view->layout->continuations;
	__u64 narrow, field = kstrobe_jvm_field(view, object, offset);

	if (!kstrobe_jvm_read(view, at->is_narrow, 1))
		return kstrobe_jvm_word(view, field);
	narrow = kstrobe_jvm_read(view, field, 4);
	if (!narrow)
		return 0;
	return kstrobe_jvm_word(view, at->narrow_base) +
	       (narrow << kstrobe_jvm_read(view, at->narrow_shift, 4) % 8);
}

/*
 * Moves @frame up to the entry, whose pc it has already. Returns the newest chunk, or zero.
 *
 * The entry is known by its continuation, the only object whose newest chunk points back at it. The
 * padding below the entry can hold a stale copy of that, so Java code must also have called it.
 */
static inline __u64 kstrobe_jvm_find_entry(struct kstrobe_jvm_walk *java,
					   struct kstrobe_jvm_frame *frame)
{
	const struct kstrobe_jvm_continuations *at = &java->view.layout->continuations;
	struct kstrobe_jvm_view *view = &java->view;
	__u64 slot = frame->sp + 8;
	struct kstrobe_jvm_blob blob;
	__u32 i;

	if (!kstrobe_jvm_find_blob(java, frame->pc, &blob))
		return 0;
	for (i = 0; i < KSTROBE_JVM_ENTRY_REACH; i++, slot += 8) {
		__u64 chunk, record, continuation = kstrobe_jvm_word(view, slot);

		frame->sp = (slot - 8) & ~15ULL;
		record = frame->sp + blob.size - KSTROBE_JVM_RECORD_SIZE;
		if (!kstrobe_jvm_heap(view, kstrobe_jvm_by_record(java, record).pc))
			continue;
		chunk = kstrobe_jvm_object_field(view, continuation, at->tail);
		if (chunk && kstrobe_jvm_object_field(view, chunk, at->chunk_owner) == continuation)
			return chunk;
	}
	return 0;
}

/*
 * A virtual thread's entry has no parent, then its continuation, a chunk, and a flag that says what it is. In some
 * builds, one more word comes before these.
 */
static inline bool kstrobe_jvm_is_entry(struct kstrobe_jvm_walk *java, __u64 parent)
{
	const struct kstrobe_jvm_continuations *at = &java->view.layout->continuations;
	struct kstrobe_jvm_view *view = &java->view;
	__u64 chunk, continuation;

	if (kstrobe_jvm_read(view, parent + 24, 4) != 1 || kstrobe_jvm_word(view, parent))
		return false;
	continuation = kstrobe_jvm_word(view, parent + 8);
	chunk = kstrobe_jvm_object_field(view, continuation, at->tail);
	return chunk && kstrobe_jvm_object_field(view, chunk, at->chunk_owner) == continuation;
}

/*
 * Moves @frame up to the entry, over the space that has been set aside for all of the thread's frames. That
 * may hold a stale entry from when the carrier's own frames were larger, so the search goes on a little further.
 */
static inline bool kstrobe_jvm_find_bare_entry(struct kstrobe_jvm_walk *java, struct kstrobe_jvm_frame *frame)
{
	__u32 height, end = KSTROBE_JVM_MAX_THAWED;
	__u64 word, base = frame->sp & ~15ULL;

	frame->pc = kstrobe_jvm_word(&java->view, java->view.layout->continuations.entry_pc) - 1;
	frame->sp = 0;
	for (height = 0; height < end; height += 8) {
		/* Some of that space may never have been touched. */
		if ((base + height) % KSTROBE_JVM_PAGE == 0 && !kstrobe_memory_fetch(java->view.memory, base + height, &word)) {
			height += KSTROBE_JVM_PAGE - 8;
		} else if (kstrobe_jvm_is_entry(java, base + height)) {
			end = frame->sp ? end : height + KSTROBE_JVM_STALE_ENTRY;
			frame->sp = (base + height) & ~15ULL;
		}
	}
	return frame->sp;
}

/* Reads the pc and the frame pointer of a frozen frame. The second counts in words from the record. */
static inline struct kstrobe_jvm_frame kstrobe_jvm_by_frozen_record(struct kstrobe_jvm_walk *java, __u64 record)
{
	struct kstrobe_jvm_frame frame = kstrobe_jvm_by_record(java, record);

	frame.fp = record + 8 * frame.fp;
	return frame;
}

/*
 * While the JVM freezes more frames into a chunk, they overwrite the record of the chunk's newest frame. The
 * chunk has that frame's pc as well. If the frame is interpreted, it is the first above @sp.
 */
static inline struct kstrobe_jvm_frame kstrobe_jvm_by_chunk(struct kstrobe_jvm_walk *java, __u64 chunk, __u64 sp)
{
	struct kstrobe_jvm_view *view = &java->view;
	struct kstrobe_jvm_frame frame = {
		.pc = kstrobe_jvm_word(view, kstrobe_jvm_field(view, chunk, view->layout->continuations.chunk_pc)) - 1,
		.sp = sp, .fp = sp + java->abi->fixed_size,
	};

	while (kstrobe_jvm_in_interpreter(java, frame.pc) && frame.fp - sp < KSTROBE_JVM_RECORD_REACH &&
	       kstrobe_jvm_interpreted(java, &frame) < 0)
		frame.fp += 8;
	return frame;
}

/*
 * Stores a frozen frame, which starts at @sp if it is compiled. Moves that to its caller, and @record to where that
 * has its pc. Returns the last byte that the frame reaches, or zero.
 */
static inline __u64 kstrobe_jvm_step_frozen(struct kstrobe_jvm_walk *java, struct kstrobe_jvm_frame frame,
					    __u64 *record, __u64 *sp)
{
	struct kstrobe_jvm_view *view = &java->view;
	struct kstrobe_jvm_blob blob;

	if (kstrobe_jvm_in_interpreter(java, frame.pc)) {
		int index = kstrobe_jvm_interpreted(java, &frame);

		if (index < 0)
			return 0;
		kstrobe_jvm_store_method(java, index);
		*record = frame.fp;
		*sp = frame.fp + 8 * kstrobe_jvm_word(view, frame.fp + KSTROBE_JVM_SENDER_SP);
		/* The slot above the bytecode's leads to the first local, which is the highest. */
		return frame.fp + 8 * kstrobe_jvm_word(view, frame.fp + java->abi->bytecode_slot + 8) + 7;
	}

	frame.sp = *sp;
	if (!kstrobe_jvm_find_blob(java, frame.pc, &blob) || !blob.size ||
	    (blob.is_nmethod && !kstrobe_jvm_undo_deopt(java, blob.address, &frame)))
		return 0;
	kstrobe_jvm_store_blob(java, &blob, frame.pc);
	*sp += blob.size;
	*record = *sp - KSTROBE_JVM_RECORD_SIZE;
	/* No frame fits in the size of a record, so that much may be left as padding. */
	return *sp + KSTROBE_JVM_RECORD_SIZE - 1;
}

static inline bool kstrobe_jvm_is_barrier(struct kstrobe_jvm_walk *java, __u64 pc)
{
	return pc + 1 == kstrobe_jvm_word(&java->view, java->view.layout->continuations.barrier);
}

/* A frame that has just been copied still returns to the barrier. */
static inline bool kstrobe_jvm_may_be_frame(struct kstrobe_jvm_walk *java, const struct kstrobe_jvm_frame *frame)
{
	if (kstrobe_jvm_in_interpreter(java, frame->pc))
		return kstrobe_jvm_interpreted(java, frame) >= 0;
	return kstrobe_jvm_heap(&java->view, frame->pc) && !kstrobe_jvm_is_barrier(java, frame->pc);
}

static inline bool kstrobe_jvm_is_yielding(struct kstrobe_jvm_walk *java)
{
	return java->innermost && java->innermost == kstrobe_jvm_word(&java->view, java->view.layout->continuations.yield);
}

/* Stores the frames of @chunk, as far as there is room. Returns whether they checked out. */
static inline bool kstrobe_jvm_follow_chunk(struct kstrobe_jvm_walk *java, __u64 chunk)
{
	const struct kstrobe_jvm_continuations *at = &java->view.layout->continuations;
	struct kstrobe_jvm_view *view = &java->view;
	__u64 start = kstrobe_jvm_field(view, chunk, at->chunk_frames);
	__u64 sp = start + 8 * kstrobe_jvm_int_field(view, chunk, at->chunk_sp);
	__u64 end = start + 8 * kstrobe_jvm_int_field(view, chunk, at->chunk_end);
	__u64 record = sp - KSTROBE_JVM_RECORD_SIZE, reached = sp - 1;
	struct kstrobe_jvm_frame frame = kstrobe_jvm_by_frozen_record(java, record);

	if (at->chunk_arguments)
		end -= 8 * kstrobe_jvm_int_field(view, chunk, at->chunk_arguments);
	if (sp >= end)
		return end > start;
	if (kstrobe_jvm_is_yielding(java) && !kstrobe_jvm_may_be_frame(java, &frame))
		frame = kstrobe_jvm_by_chunk(java, chunk, sp);
	while (reached < end - 1) {
		if (java->walk->next >= java->walk->limit)
			return true;
		reached = kstrobe_jvm_step_frozen(java, frame, &record, &sp);
		if (!reached || record >= end)
			return false;
		frame = kstrobe_jvm_by_frozen_record(java, record);
	}
	return true;
}

static inline bool kstrobe_jvm_is_same_frame(const __u64 *a, const __u64 *b)
{
	return a < b && a[0] == b[0] &&
	       (KSTROBE_FRAME_KIND(a[0]) != KSTROBE_FRAME_INTERPRETED || a[1] == b[1]);
}

/* Removes the stored frames from @start up to @end. */
static inline void kstrobe_jvm_drop_frames(struct kstrobe_walk *walk, __u64 *start, __u64 *end)
{
	const __u64 *word;

	for (word = start; word < end; word++)
		walk->limit -= KSTROBE_FRAME_KIND(*word) == KSTROBE_FRAME_DETAIL;
	while (end < walk->next)
		*start++ = *end++;
	walk->next = start;
}

/*
 * For a moment after they have been frozen, frames are on the stack too. This sees to it that none
 * is stored both before @frozen and after it, or returns false.
 */
static inline bool kstrobe_jvm_keep_once(struct kstrobe_jvm_walk *java, __u64 *frozen)
{
	struct kstrobe_walk *walk = java->walk;
	__u64 *caller = java->first + 2;

	/* The JVM may have preempted the thread in a call that it made, but recursion looks the same. */
	if (!kstrobe_jvm_is_yielding(java))
		return walk->regs.flags & KSTROBE_REGS_INTERRUPTED ||
		       !kstrobe_jvm_is_same_frame(java->first, frozen);

	/* The stub by which a thread yields freezes all the frames from its caller's on. */
	if (!kstrobe_jvm_is_same_frame(caller, frozen))
		return true;
	if (walk->next >= walk->limit)
		return false;
	kstrobe_jvm_drop_frames(walk, caller, frozen);
	return true;
}

static inline bool kstrobe_jvm_follow_chunks(struct kstrobe_jvm_walk *java, __u64 chunk)
{
	const struct kstrobe_jvm_continuations *at = &java->view.layout->continuations;
	struct kstrobe_walk *walk = java->walk;
	__u64 *frozen = walk->next;

	/* A list that goes round ends with the budget. */
	for (; chunk; chunk = kstrobe_jvm_object_field(&java->view, chunk, at->chunk_parent)) {
		if (!kstrobe_jvm_follow_chunk(java, chunk))
			return false;
		if (walk->next >= walk->limit)
			break;
	}
	return walk->next > frozen && kstrobe_jvm_keep_once(java, frozen);
}

/* @pc lies in the run's innermost blob. */
static inline bool kstrobe_jvm_thaws(struct kstrobe_jvm_walk *java, __u64 pc)
{
	__u64 barrier = kstrobe_jvm_word(&java->view, java->view.layout->continuations.barrier);

	return pc - barrier + KSTROBE_JVM_THAW_REACH < 2 * KSTROBE_JVM_THAW_REACH &&
	       kstrobe_jvm_blob(&java->view, barrier) == java->innermost;
}

/*
 * @frame is the barrier, in @blob. Stores the frozen frames, and moves @frame to the entry's.
 * Otherwise it returns false, and stores nothing.
 */
static inline bool kstrobe_jvm_cross_barrier(struct kstrobe_jvm_walk *java, __u64 blob,
					     struct kstrobe_jvm_frame *frame)
{
	struct kstrobe_jvm_view *view = &java->view;
	struct kstrobe_walk *walk = java->walk;
	__u64 *next = walk->next, *limit = walk->limit;

	frame->pc = kstrobe_jvm_word(view, view->layout->continuations.entry_pc) - 1;
	/* The stubs that thaw frames are in the same blob, and have the stack in pieces. */
	if (java->innermost == blob ||
	    !kstrobe_jvm_follow_chunks(java, kstrobe_jvm_find_entry(java, frame))) {
		walk->next = next;
		walk->limit = limit;
		return false;
	}
	return true;
}

#endif
