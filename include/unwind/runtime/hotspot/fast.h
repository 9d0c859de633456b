/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Steps over plain compiled frames, which are most of a busy JVM's, with user access held open.
 *
 * This is a short cut through kstrobe_jvm_follow(), and makes the same checks. It gives no verdict
 * of its own: at a failed read, a failed check or any other kind of frame, it leaves that frame to
 * the general code.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_FAST_H
#define KSTROBE_UNWIND_HOTSPOT_FAST_H

#include "../../step.h"
#include "code.h"

/* The segment map takes a pc to its block in this many reads, unless the heap is fragmented. */
#define KSTROBE_JVM_FAST_HOPS	4
/* A frame takes at most this many reads. */
#define KSTROBE_JVM_FAST_READS	(KSTROBE_JVM_FAST_HOPS + 8)

/* Reads an aligned field of 1, 2, 4 or 8 bytes, while user access is open. */
static __always_inline bool kstrobe_jvm_peek(struct kstrobe_walk *walk, __u64 address, __u32 size,
					     __u64 *value)
{
	address &= walk->regs.address_mask;
	if (size >= 4)
		return kstrobe_stack_read(walk, address, size, value);
	if (!kstrobe_stack_read(walk, address & ~3ULL, 4, value))
		return false;
	*value = *value >> 8 * (address & 3) & (size == 1 ? 0xff : 0xffff);
	return true;
}

/* Returns the live nmethod that holds @pc, or zero. */
static __always_inline __u64 kstrobe_jvm_peek_nmethod(struct kstrobe_walk *walk,
						      const struct kstrobe_jvm_view *view, __u64 pc)
{
	const struct kstrobe_jvm_heap *heap = kstrobe_jvm_heap(view, pc);
	const struct kstrobe_jvm_layout *layout = view->layout;
	__u64 segment, back, block, is_used, header_size;
	__u32 hops = 0;

	if (!heap || KSTROBE_FRAME_KIND(pc))
		return 0;
	segment = (pc - heap->start) >> heap->shift;
	do {
		if (++hops > KSTROBE_JVM_FAST_HOPS ||
		    !kstrobe_jvm_peek(walk, heap->map + segment, 1, &back) ||
		    back == KSTROBE_JVM_FREE_SEGMENT || back > segment)
			return 0;
		segment -= back;
	} while (back);

	block = heap->start + (segment << heap->shift);
	if (!kstrobe_jvm_peek(walk, block + layout->block_used, 1, &is_used) || is_used != 1)
		return 0;
	block += layout->block_size;
	if (!kstrobe_jvm_peek(walk, block + layout->blob_header_size, 2, &header_size))
		return 0;
	return header_size == layout->nmethod_size ? block : 0;
}

/* Returns true only if the handler in @field could be read, and @pc is not a call of it. */
static __always_inline bool kstrobe_jvm_peek_not_handler(struct kstrobe_walk *walk,
							 const struct kstrobe_jvm_layout *layout,
							 __u64 blob, __u32 field, __u64 pc)
{
	__u64 handler;

	if (layout->flags & KSTROBE_JVM_OFFSETS)
		return kstrobe_jvm_peek(walk, blob + field, 4, &handler) && pc + 1 != blob + handler;
	return kstrobe_jvm_peek(walk, blob + field, 8, &handler) && pc + 1 != handler;
}

/* Stores @frame and moves it to its caller, or returns false and changes nothing. */
static __always_inline bool kstrobe_jvm_step_fast(struct kstrobe_walk *walk,
						  const struct kstrobe_jvm_view *view,
						  struct kstrobe_jvm_frame *frame)
{
	__u64 pc = frame->pc, blob = kstrobe_jvm_peek_nmethod(walk, view, pc);
	const struct kstrobe_jvm_layout *layout = view->layout;
	__u64 words, id, record, fp, return_address;

	if (!blob || frame->sp % 16 ||
	    !kstrobe_jvm_peek(walk, blob + layout->blob_frame_size, 4, &words) ||
	    words <= 1 || words > KSTROBE_JVM_MAX_FRAME_WORDS ||
	    !kstrobe_jvm_peek_not_handler(walk, layout, blob, layout->nmethod_deopt, pc) ||
	    !kstrobe_jvm_peek_not_handler(walk, layout, blob, layout->nmethod_deopt_handle, pc) ||
	    !kstrobe_jvm_peek(walk, blob + layout->nmethod_id, 4, &id))
		return false;
	record = frame->sp + 8 * words - KSTROBE_JVM_RECORD_SIZE;
	if (!kstrobe_jvm_peek(walk, record, 8, &fp) ||
	    !kstrobe_jvm_peek(walk, record + KSTROBE_JVM_RECORD_RA, 8, &return_address))
		return false;

	kstrobe_walk_store_detailed(walk, (__u64)KSTROBE_FRAME_COMPILED << 60 | pc, id);
	frame->pc = (return_address & walk->regs.address_mask) - 1;
	frame->sp = record + KSTROBE_JVM_RECORD_SIZE;
	frame->fp = fp;
	return true;
}

/* Stores the plain compiled frames from @frame on, and returns the first that is left. */
static inline struct kstrobe_jvm_frame kstrobe_jvm_follow_fast(struct kstrobe_walk *walk,
							       const struct kstrobe_jvm_view *view,
							       struct kstrobe_jvm_frame frame)
{
	if (!kstrobe_stack_open(walk))
		return frame;
	while (walk->next < walk->limit && walk->memory.budget >= KSTROBE_JVM_FAST_READS) {
		walk->memory.budget -= KSTROBE_JVM_FAST_READS;
		if (!kstrobe_jvm_step_fast(walk, view, &frame))
			break;
	}
	kstrobe_stack_close(walk);
	return frame;
}

#endif
