/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows a run of HotSpot's frames, each of which has made a call, to the native code that
 * entered it. Every frame is checked, so a run that is started from a wrong guess breaks off.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_RUN_H
#define KSTROBE_UNWIND_HOTSPOT_RUN_H

#include "chunks.h"
#include "fast.h"

/* Ends the run at a virtual thread's barrier. That proves little, so only the first guess may. */
static inline bool kstrobe_jvm_end_at_barrier(struct kstrobe_jvm_walk *java)
{
	java->end = KSTROBE_END_VIRTUAL_THREAD;
	return java->guesses <= 1 && java->view.layout->flags & KSTROBE_JVM_VIRTUAL_THREADS;
}

/*
 * Java code returns to a stub with no frame size in two cases. One has a frame record, and
 * leads to native code. The other is a barrier whose address the layout does not have.
 */
static inline bool kstrobe_jvm_end_run(struct kstrobe_jvm_walk *java,
				       const struct kstrobe_jvm_frame *frame)
{
	const __u64 *next = java->walk->next;

	if (frame->pc != java->call_stub &&
	    (next == java->first || KSTROBE_FRAME_KIND(next[-1]) != KSTROBE_FRAME_DETAIL))
		return false;
	if (frame->fp >= frame->sp &&
	    kstrobe_jvm_leave(java, kstrobe_jvm_by_record(java, frame->fp))) {
		kstrobe_jvm_store(java, KSTROBE_FRAME_ADDRESS, frame->pc, 0);
		return true;
	}
	return frame->pc != java->call_stub && kstrobe_jvm_end_at_barrier(java);
}

/*
 * Stores the run from @frame, and returns whether it checked out. Each round uses up some of the
 * budget of reads. This is not inline, since sparse would expand it at each of the many guesses.
 */
static bool kstrobe_jvm_follow(struct kstrobe_jvm_walk *java, struct kstrobe_jvm_frame frame)
{
	struct kstrobe_walk *walk = java->walk;
	struct kstrobe_jvm_blob blob;

	for (;;) {
		if (!kstrobe_jvm_in_interpreter(java, frame.pc) && frame.pc != java->call_stub)
			kstrobe_jvm_follow_fast(java, &frame);
		if (walk->next >= walk->limit)
			break;
		if (kstrobe_jvm_in_interpreter(java, frame.pc)) {
			int index = kstrobe_jvm_interpreted(java, &frame);

			if (index < 0)
				return false;
			kstrobe_jvm_store_method(java, index);
			frame = kstrobe_jvm_sender(java, frame.fp);
			continue;
		}
		if (frame.pc == java->call_stub && !KSTROBE_FRAME_KIND(frame.pc))
			return kstrobe_jvm_end_run(java, &frame);
		if (!kstrobe_jvm_find_blob(java, frame.pc, &blob))
			return false;
		if (!blob.size && kstrobe_jvm_is_barrier(java, frame.pc)) {
			if (!kstrobe_jvm_cross_barrier(java, blob.address, &frame))
				return kstrobe_jvm_end_at_barrier(java);
			continue;
		}
		if (!blob.size)
			return !blob.is_nmethod && kstrobe_jvm_end_run(java, &frame);
		if (blob.is_nmethod &&
		    (frame.sp % 16 || !kstrobe_jvm_undo_deopt(java, blob.address, &frame)))
			return false;
		kstrobe_jvm_store_blob(java, &blob, frame.pc);
		frame = kstrobe_jvm_by_record(java, frame.sp + blob.size - KSTROBE_JVM_RECORD_SIZE);
	}
	java->end = KSTROBE_END_DEPTH;
	return true;
}

/* Returns true if the run from @frame holds, with @java->end set. Otherwise it stores nothing. */
static inline bool kstrobe_jvm_try(struct kstrobe_jvm_walk *java, struct kstrobe_jvm_frame frame)
{
	struct kstrobe_walk *walk = java->walk;
	__u64 *next = walk->next, *limit = walk->limit;

	java->guesses++;
	if (kstrobe_jvm_follow(java, frame))
		return true;
	walk->next = next;
	walk->limit = limit;
	return false;
}

#endif
