/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A poll in a loop faults when the thread is to stop. The signal's handler keeps the poll's pc
 * in the thread, and returns to a stub. No call was made, so the link register and the stack
 * hold old addresses, until the stub has saved the registers and puts that pc in its record.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_POLL_H
#define KSTROBE_UNWIND_HOTSPOT_POLL_H

#include "guess.h"

/* The stub has done so within this many bytes of code, even with the widest vectors. */
#define KSTROBE_JVM_POLL_SAVING		1536

#define KSTROBE_X86_LOAD_POLL		0x9f8b49	/* mov rbx, [r15 + N] */
#define KSTROBE_A64_LOAD_POLL		0xf9400394	/* ldr x20, [x28, #N] */

/*
 * If @blob is that stub, returns the instruction that is yet to put the poll's pc in the record; or
 * zero.
 */
static inline __u64 kstrobe_jvm_poll_store(struct kstrobe_jvm_walk *java,
					   const struct kstrobe_jvm_blob *blob, __u64 pc)
{
	struct kstrobe_jvm_view *view = &java->view;
	__u64 store, done = pc - kstrobe_jvm_code_start(view, blob->address);

	if (!blob->size || done >= KSTROBE_JVM_POLL_SAVING)
		return 0;
	store = kstrobe_jvm_search(view, pc, KSTROBE_JVM_POLL_SAVING - (__u32)done,
				   java->abi->store_poll_pc, 4);
	return store && kstrobe_jvm_blob(view, store) == blob->address ? store : 0;
}

/* The load before @store tells where in the thread the pc is. Returns zero if there is none. */
static inline __u64 kstrobe_jvm_poll_pc(struct kstrobe_jvm_walk *java, __u64 store)
{
	struct kstrobe_jvm_view *view = &java->view;
	__u64 load, thread = kstrobe_jvm_reg(java, java->abi->thread);

	switch (java->machine->isa) {
	case KSTROBE_ISA_X86_64:
		load = kstrobe_jvm_code(view, store - 7);
		if ((load & 0xffffff) != KSTROBE_X86_LOAD_POLL)
			return 0;
		return kstrobe_jvm_word(view, thread + (__u32)(load >> 24));
	case KSTROBE_ISA_A64:
		load = kstrobe_jvm_read(view, store - 4, 4);
		if ((load & 0xffc003ff) != KSTROBE_A64_LOAD_POLL)
			return 0;
		return kstrobe_jvm_word(view, thread + 8 * (load >> 10 & 0xfff));
	default:
		break;
	}
	return 0;
}

/* On x86_64, the stub's first instruction pushes a slot for the return address. */
static inline bool kstrobe_jvm_cross_poll(struct kstrobe_jvm_walk *java,
					  const struct kstrobe_jvm_blob *blob,
					  const struct kstrobe_jvm_frame *top,
					  enum kstrobe_record_state state, __u64 store)
{
	struct kstrobe_jvm_frame caller;

	if (top->pc == kstrobe_jvm_code_start(&java->view, blob->address))
		caller = *top;
	else if (state == KSTROBE_RECORD_ABSENT)
		caller = kstrobe_jvm_frameless(java, top);
	else if (state == KSTROBE_RECORD_AT_SP)
		caller = kstrobe_jvm_by_record(java, top->sp);
	else
		caller = kstrobe_jvm_by_record(java, top->fp);
	caller.pc = kstrobe_jvm_call_site(java, kstrobe_jvm_poll_pc(java, store));
	return kstrobe_jvm_try(java, caller);
}

#endif
