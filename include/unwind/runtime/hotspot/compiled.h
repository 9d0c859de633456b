/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the callers of a run that starts in compiled code. */
#ifndef KSTROBE_UNWIND_HOTSPOT_COMPILED_H
#define KSTROBE_UNWIND_HOTSPOT_COMPILED_H

#include "guess.h"
#include "leaf.h"

/* Returns whether the frame's record may as well lie 16 bytes above where it seems to. */
static inline bool kstrobe_jvm_has_rival(struct kstrobe_jvm_walk *java, const struct kstrobe_jvm_frame *top, __u64 record,
					 struct kstrobe_cached *entry)
{
	__u64 slot = record + record % 16 + 16 + KSTROBE_JVM_RECORD_RA;

	if (entry && (entry->findings & (KSTROBE_JVM_SEARCHED | KSTROBE_JVM_MAY_HIDE_PUSHES)) == KSTROBE_JVM_SEARCHED)
		return false;
	return kstrobe_jvm_heap(&java->view, kstrobe_jvm_call_site(java, kstrobe_jvm_word(&java->view, slot))) &&
	       kstrobe_jvm_leaf_may_hide_pushes(java, top->pc, entry);
}

/*
 * Tries the caller of a blob that seems to have no record. If it does have one, the link is left from
 * its own last call. The run from there checks out, and has the method twice.
 */
static inline bool kstrobe_jvm_try_linked(struct kstrobe_jvm_walk *java,
					  const struct kstrobe_jvm_blob *blob,
					  struct kstrobe_jvm_frame caller)
{
	struct kstrobe_jvm_view *view = &java->view;
	struct kstrobe_jvm_blob callee;

	/* A stub with no frame may pass a call on to any method. */
	if (kstrobe_jvm_blob(view, caller.pc) == blob->address &&
	    kstrobe_jvm_find_blob(java, kstrobe_jvm_callee(view, java->machine, caller.pc + 1), &callee) &&
	    callee.size && callee.address != blob->address)
		return false;
	return kstrobe_jvm_try(java, caller);
}

/* Finds the callers of a blob that has a frame size, and was interrupted. */
static inline bool kstrobe_jvm_cross_sized(struct kstrobe_jvm_walk *java,
					   const struct kstrobe_jvm_blob *blob,
					   const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_cached *entry;
	struct kstrobe_jvm_partial part = kstrobe_jvm_leaf(java, blob, top->pc, &entry);
	__u64 record = top->sp + part.depth - KSTROBE_JVM_RECORD_SIZE;

	if (!part.saved)
		return kstrobe_jvm_try_linked(java, blob, kstrobe_jvm_by_link(java, *top, part.depth));
	if (blob->is_nmethod && kstrobe_jvm_has_rival(java, top, record, entry))
		return false;
	/* On x86_64, sp is out of line where there is no frame at all, and after one push. */
	if (blob->is_nmethod && record % 16)
		return kstrobe_jvm_try(java, kstrobe_jvm_frameless(java, top)) ||
		       kstrobe_jvm_try(java, kstrobe_jvm_by_record(java, record + 8));
	return kstrobe_jvm_try(java, kstrobe_jvm_by_record(java, record));
}

static inline bool kstrobe_jvm_cross_nmethod(struct kstrobe_jvm_walk *java,
					     const struct kstrobe_jvm_blob *blob,
					     const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_view *view = &java->view;
	__u64 stubs = kstrobe_jvm_read(view, blob->address + view->layout->nmethod_stubs, 4);
	struct kstrobe_jvm_frame caller = kstrobe_jvm_frameless(java, top);

	/* A method's own calls pass through stubs that follow its code. */
	if (top->pc - blob->address >= stubs && caller.pc - blob->address < stubs &&
	    kstrobe_jvm_try(java, caller))
		return true;
	kstrobe_jvm_store_blob(java, blob, top->pc);
	/* Once it has frozen all of a virtual thread's frames, the stub by which that yields moves sp to the entry. */
	if (kstrobe_jvm_is_yielding(java) && (kstrobe_jvm_is_entry(java, top->sp) || kstrobe_jvm_is_entry(java, top->sp + 8)))
		return kstrobe_jvm_try(java, (struct kstrobe_jvm_frame) {
			.pc = kstrobe_jvm_word(view, view->layout->continuations.barrier) - 1, .sp = top->sp,
		});
	return blob->size ? kstrobe_jvm_cross_sized(java, blob, top) :
			    kstrobe_jvm_try(java, caller);
}

#endif
