/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the callers of a run that starts in compiled code or in a stub. */
#ifndef KSTROBE_UNWIND_HOTSPOT_COMPILED_H
#define KSTROBE_UNWIND_HOTSPOT_COMPILED_H

#include "guess.h"

/* The callers of a blob that has a frame size, and was interrupted. */
static inline bool kstrobe_jvm_cross_sized(struct kstrobe_jvm_walk *java,
					   const struct kstrobe_jvm_blob *blob,
					   const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_partial part =
		kstrobe_jvm_partial(&java->view, java->machine, blob, top->pc);
	__u64 record = top->sp + part.depth - KSTROBE_FRAME_RECORD_SIZE;
	__u32 pushed = blob->is_nmethod ? record % 16 : 0;

	if (!part.saved)
		return kstrobe_jvm_try(java, kstrobe_jvm_linked(java, *top, part.depth));
	/* On x86_64, sp is out of line after one push, and also where there is no frame at all. */
	if (pushed && kstrobe_jvm_try(java, kstrobe_jvm_frameless(java, top)))
		return true;
	for (; pushed <= (part.depth == blob->size ? KSTROBE_JVM_MAX_PUSHED : 0); pushed += 16) {
		if (kstrobe_jvm_try(java, kstrobe_jvm_above(java, record + pushed)))
			return true;
	}
	return false;
}

static inline bool kstrobe_jvm_cross_nmethod(struct kstrobe_jvm_walk *java,
					     const struct kstrobe_jvm_blob *blob,
					     const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_view *view = &java->view;
	__u64 stubs = kstrobe_jvm_read(view, blob->address + view->layout->nmethod_stubs, 4);
	struct kstrobe_jvm_frame caller = kstrobe_jvm_frameless(java, top);

	/* Its own calls pass through stubs that follow its code. */
	if (top->pc - blob->address >= stubs && caller.pc - blob->address < stubs &&
	    kstrobe_jvm_try(java, caller))
		return true;
	kstrobe_jvm_store_blob(java, blob, top->pc);
	return blob->size ? kstrobe_jvm_cross_sized(java, blob, top) :
			    kstrobe_jvm_try(java, caller);
}

/* Stubs */

/* Compiled code leaves the frame pointer alone, so it may be that of any older frame. */
static inline bool kstrobe_jvm_cross_record(struct kstrobe_jvm_walk *java,
					    const struct kstrobe_jvm_frame *top)
{
	return top->fp - top->sp < KSTROBE_JVM_NEAR && kstrobe_jvm_interpreted(java, top) < 0 &&
	       kstrobe_jvm_try_pushed(java, kstrobe_jvm_above(java, top->fp));
}

/* The JVM's native code calls the call stub, and a few small ones. */
static inline bool kstrobe_jvm_leave_stub(struct kstrobe_jvm_walk *java,
					  const struct kstrobe_jvm_frame *top)
{
	__u64 from_call = top->pc - java->call_stub + KSTROBE_JVM_CALL_STUB_REACH;
	struct kstrobe_jvm_frame linked = kstrobe_jvm_frameless(java, top);
	struct kstrobe_jvm_frame recorded = kstrobe_jvm_above(java, top->fp);

	if (top->fp < top->sp)
		return kstrobe_jvm_leave(java, linked);
	if (from_call < 2 * KSTROBE_JVM_CALL_STUB_REACH && top->fp - top->sp < KSTROBE_JVM_NEAR)
		return kstrobe_jvm_leave(java, recorded);
	if (linked.pc != recorded.pc && kstrobe_jvm_leave(java, linked))
		return true;
	return top->fp - top->sp <= KSTROBE_JVM_SMALL_FRAME && kstrobe_jvm_leave(java, recorded);
}

/* The callers of a stub that has no frame size, and may or may not have a record. */
static inline bool kstrobe_jvm_cross_unsized(struct kstrobe_jvm_walk *java,
					     const struct kstrobe_jvm_frame *top,
					     struct kstrobe_jvm_frame linked)
{
	/* The link register outlasts the making of a record. */
	if (!kstrobe_jvm_is_x86(java) && kstrobe_jvm_above(java, top->fp).pc == linked.pc &&
	    kstrobe_jvm_cross_record(java, top))
		return true;
	if (!kstrobe_jvm_is_x86(java) && kstrobe_code_in_file(java->walk, linked.pc))
		return kstrobe_jvm_leave_stub(java, top);
	/* An adapter moves sp, and passes on the old one. */
	return kstrobe_jvm_try(java, linked) ||
	       kstrobe_jvm_try_near(java, top, linked.pc, kstrobe_jvm_sender_reg(java)) ||
	       kstrobe_jvm_cross_record(java, top) || kstrobe_jvm_try_pushed(java, linked) ||
	       kstrobe_jvm_leave_stub(java, top);
}

static inline bool kstrobe_jvm_cross_stub(struct kstrobe_jvm_walk *java,
					  const struct kstrobe_jvm_blob *blob,
					  const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame linked = kstrobe_jvm_frameless(java, top);
	enum kstrobe_record_state state =
		kstrobe_record_state(java->machine, (__u32)kstrobe_jvm_code(&java->view, top->pc));

	kstrobe_jvm_store_blob(java, blob, top->pc);
	if (state == KSTROBE_RECORD_AT_SP)
		linked = kstrobe_jvm_above(java, top->sp);
	if (state != KSTROBE_RECORD_UNKNOWN)
		return kstrobe_jvm_leave(java, linked) || kstrobe_jvm_try_pushed(java, linked);
	if (!blob->size)
		return kstrobe_jvm_cross_unsized(java, top, linked);

	/* A link that leads into the stub itself is left from a call of its own. */
	return (top->fp - top->sp < blob->size && kstrobe_jvm_cross_record(java, top)) ||
	       kstrobe_jvm_cross_sized(java, blob, top) ||
	       (kstrobe_jvm_blob(&java->view, linked.pc) != blob->address &&
		kstrobe_jvm_try(java, linked));
}

/* A stub that has called native code, or a compiled method that has. */
static inline bool kstrobe_jvm_cross_caller(struct kstrobe_jvm_walk *java,
					    const struct kstrobe_jvm_blob *blob,
					    const struct kstrobe_jvm_frame *top)
{
	__u64 record = top->sp + blob->size - KSTROBE_FRAME_RECORD_SIZE;

	if (blob->is_nmethod && kstrobe_jvm_try_pushed(java, *top))
		return true;
	kstrobe_jvm_store_blob(java, blob, top->pc);
	if (blob->is_nmethod)
		return false;
	if (blob->size)
		return kstrobe_jvm_try_pushed(java, kstrobe_jvm_above(java, record)) ||
		       kstrobe_jvm_cross_record(java, top);
	return kstrobe_jvm_cross_record(java, top) || kstrobe_jvm_cross_unwound(java, top);
}

#endif
