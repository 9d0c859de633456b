/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the callers of a run that starts in compiled code. */
#ifndef KSTROBE_UNWIND_HOTSPOT_COMPILED_H
#define KSTROBE_UNWIND_HOTSPOT_COMPILED_H

#include "guess.h"

/* Finds the callers of a blob that has a frame size, and was interrupted. */
static inline bool kstrobe_jvm_cross_sized(struct kstrobe_jvm_walk *java,
					   const struct kstrobe_jvm_blob *blob,
					   const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_partial part =
		kstrobe_jvm_partial(&java->view, java->machine, blob, top->pc);
	__u64 record = top->sp + part.depth - KSTROBE_JVM_RECORD_SIZE;

	if (!part.saved)
		return kstrobe_jvm_try(java, kstrobe_jvm_by_link(java, *top, part.depth));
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
	return blob->size ? kstrobe_jvm_cross_sized(java, blob, top) :
			    kstrobe_jvm_try(java, caller);
}

#endif
