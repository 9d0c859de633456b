/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the callers of a run that starts in a stub. */
#ifndef KSTROBE_UNWIND_HOTSPOT_STUBS_H
#define KSTROBE_UNWIND_HOTSPOT_STUBS_H

#include "compiled.h"
#include "poll.h"

/* A stub that saves the general registers has done so within this many bytes of code. */
#define KSTROBE_JVM_STUB_SAVING		256
/* A stub has the stack in pieces for this many bytes of code before and after it drops a frame. */
#define KSTROBE_JVM_BEFORE_DROP		24
#define KSTROBE_JVM_AFTER_DROP		320
/* An adapter saves at least this much below the general registers, and its return address lies so far above r13. */
#define KSTROBE_JVM_X86_FPU_STATE	512
#define KSTROBE_JVM_X86_PAST_R13	136

/*
 * A stub that deoptimizes a method drops its frame, by the only sum of sp and a register in any
 * stub, and then builds interpreted frames. Until they are filled in, these show earlier calls.
 */
static inline bool kstrobe_jvm_is_deoptimizing(struct kstrobe_jvm_walk *java,
					       const struct kstrobe_jvm_blob *blob, __u64 pc,
					       bool interrupted)
{
	struct kstrobe_jvm_view *view = &java->view;
	__u32 bytes;
	__u64 back;

	if (blob->is_nmethod || !blob->size)
		return false;
	back = pc - kstrobe_jvm_code_start(view, blob->address);
	back = back < KSTROBE_JVM_AFTER_DROP ? back : KSTROBE_JVM_AFTER_DROP;
	bytes = (__u32)back + (interrupted ? KSTROBE_JVM_BEFORE_DROP : 0) + 4;
	return kstrobe_jvm_search(view, pc - back, bytes, java->abi->drop_frame,
				  java->abi->drop_length);
}

/*
 * Returns whether @pc is early in a stub that starts by making a record, and then saves registers.
 */
static inline bool kstrobe_jvm_is_saving(struct kstrobe_jvm_walk *java,
					 const struct kstrobe_jvm_blob *blob, __u64 pc)
{
	struct kstrobe_jvm_view *view = &java->view;
	__u64 start = kstrobe_jvm_code_start(view, blob->address);
	__u32 second = (__u32)kstrobe_jvm_code(view, start + java->abi->push_length);

	return pc - start < KSTROBE_JVM_STUB_SAVING &&
	       kstrobe_record_state(java->machine, second) == KSTROBE_RECORD_AT_SP;
}

/*
 * Compiled code leaves the frame pointer alone, so it may be that of any older frame. What
 * looks like an interpreted one, but reaches below sp, is left from a call that has returned.
 */
static inline bool kstrobe_jvm_cross_record(struct kstrobe_jvm_walk *java,
					    const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame caller = kstrobe_jvm_by_record(java, top->fp);
	__u64 size = top->fp - top->sp;

	if (size >= KSTROBE_JVM_NEAR ||
	    (size >= java->abi->fixed_size && kstrobe_jvm_interpreted(java, top) >= 0))
		return false;
	/* x86_64's entry barrier pushes -1 between the return address and its record. */
	if (caller.pc == (__u64)-2) {
		caller.pc = kstrobe_jvm_by_record(java, top->fp + 8).pc;
		caller.sp += 8;
	}
	return kstrobe_jvm_try_pushed(java, caller);
}

/*
 * Leaves a stub whose caller is the JVM's native code: the call stub, or one of a few small ones.
 */
static inline bool kstrobe_jvm_leave_stub(struct kstrobe_jvm_walk *java,
					  const struct kstrobe_jvm_frame *top)
{
	__u64 from_call = top->pc - java->call_stub + KSTROBE_JVM_CALL_STUB_REACH;
	struct kstrobe_jvm_frame linked = kstrobe_jvm_frameless(java, top);
	struct kstrobe_jvm_frame recorded = kstrobe_jvm_by_record(java, top->fp);

	if (top->fp < top->sp)
		return kstrobe_jvm_leave(java, linked);
	if (from_call < 2 * KSTROBE_JVM_CALL_STUB_REACH && top->fp - top->sp < KSTROBE_JVM_NEAR)
		return kstrobe_jvm_leave(java, recorded);
	if (linked.pc != recorded.pc && kstrobe_jvm_leave(java, linked))
		return true;
	return top->fp - top->sp <= KSTROBE_JVM_SMALL_FRAME && kstrobe_jvm_leave(java, recorded);
}

static inline bool kstrobe_jvm_cross_x86_stub(struct kstrobe_jvm_walk *java,
					      const struct kstrobe_jvm_blob *blob,
					      const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame linked = kstrobe_jvm_frameless(java, top);
	__u64 sender = kstrobe_jvm_sender_reg(java), own = blob->address;
	struct kstrobe_jvm_view *view = &java->view;
	__u32 depth;

	/* An adapter keeps the return address in rax while it moves sp. */
	if (kstrobe_x86_has_sender(view, top->pc) &&
	    (kstrobe_jvm_try_near(java, top, linked.pc, sender) ||
	     kstrobe_jvm_try_near(java, top, kstrobe_jvm_reg(java, KSTROBE_X86_RAX) - 1, sender)))
		return true;
	if (kstrobe_x86_has_popped(view, top->pc) &&
	    kstrobe_jvm_try_near(java, top, kstrobe_jvm_reg(java, KSTROBE_X86_RAX) - 1, sender))
		return true;
	if (kstrobe_jvm_try_pushed(java, linked) || kstrobe_jvm_cross_record(java, top))
		return true;
	/* Above what the stub has pushed lies the return address of a call to the stub. */
	for (depth = 16; depth <= KSTROBE_JVM_STUB_PUSHES; depth += 8) {
		linked = kstrobe_jvm_by_link(java, *top, depth);
		if (!kstrobe_jvm_heap(view, linked.pc))
			continue;
		if (kstrobe_jvm_blob(view, kstrobe_x86_callee(view, linked.pc + 1)) == own)
			return kstrobe_jvm_try_pushed(java, linked);
	}
	return kstrobe_jvm_leave_stub(java, top);
}

static inline bool kstrobe_jvm_cross_a64_stub(struct kstrobe_jvm_walk *java,
					      const struct kstrobe_jvm_blob *blob,
					      const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame linked = kstrobe_jvm_frameless(java, top);
	struct kstrobe_jvm_view *view = &java->view;
	__u64 start = kstrobe_jvm_code_start(view, blob->address);

	/* The link register outlasts the making of a record. */
	if (kstrobe_jvm_by_record(java, top->fp).pc == linked.pc &&
	    kstrobe_jvm_cross_record(java, top))
		return true;
	if (kstrobe_code_in_file(java->walk, linked.pc))
		return kstrobe_jvm_leave_stub(java, top);
	if (kstrobe_a64_has_sender(view, top->pc, kstrobe_jvm_sender_number(java)) &&
	    kstrobe_jvm_try_near(java, top, linked.pc, kstrobe_jvm_sender_reg(java)))
		return true;
	linked.sp += kstrobe_a64_stub_depth(view, start, top->pc);
	return kstrobe_jvm_try_pushed(java, linked) || kstrobe_jvm_cross_record(java, top) ||
	       kstrobe_jvm_leave_stub(java, top);
}

/* Guesses the caller of a stub that has no frame size, and may or may not have a record. */
static inline bool kstrobe_jvm_cross_unsized(struct kstrobe_jvm_walk *java,
					     const struct kstrobe_jvm_blob *blob,
					     const struct kstrobe_jvm_frame *top)
{
	switch (java->machine->isa) {
	case KSTROBE_ISA_X86_64:
		return kstrobe_jvm_cross_x86_stub(java, blob, top);
	case KSTROBE_ISA_A64:
		return kstrobe_jvm_cross_a64_stub(java, blob, top);
	default:
		break;
	}
	return false;
}

/* The stub that thaws a virtual thread's frames runs on its entry, below the space that those will take. */
static inline bool kstrobe_jvm_cross_thaw(struct kstrobe_jvm_walk *java, const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame entry = *top;

	return kstrobe_jvm_thaws(java, top->pc) && kstrobe_jvm_find_bare_entry(java, &entry) &&
	       kstrobe_jvm_try(java, entry);
}

static inline bool kstrobe_jvm_cross_stub(struct kstrobe_jvm_walk *java,
					  const struct kstrobe_jvm_blob *blob,
					  const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame linked = kstrobe_jvm_frameless(java, top);
	enum kstrobe_record_state state =
		kstrobe_record_state(java->machine, (__u32)kstrobe_jvm_code(&java->view, top->pc));
	__u64 store = kstrobe_jvm_poll_store(java, blob, top->pc);

	kstrobe_jvm_store_blob(java, blob, top->pc);
	if (store)
		return kstrobe_jvm_cross_poll(java, blob, top, state, store);
	if (!blob->size && kstrobe_jvm_cross_thaw(java, top))
		return true;
	if (state == KSTROBE_RECORD_AT_SP)
		linked = kstrobe_jvm_by_record(java, top->sp);
	if (state != KSTROBE_RECORD_UNKNOWN)
		return kstrobe_jvm_leave(java, linked) || kstrobe_jvm_try_pushed(java, linked);
	if (!blob->size)
		return kstrobe_jvm_cross_unsized(java, blob, top);

	/* The slots that the stub has yet to fill may hold the remains of an interpreted frame. */
	if (top->fp - top->sp < blob->size && kstrobe_jvm_is_saving(java, blob, top->pc))
		return kstrobe_jvm_try_pushed(java, kstrobe_jvm_by_record(java, top->fp));

	/* A link that leads into the stub itself is left from a call of its own. */
	return (top->fp - top->sp < blob->size && kstrobe_jvm_cross_record(java, top)) ||
	       kstrobe_jvm_cross_sized(java, blob, top) ||
	       (kstrobe_jvm_blob(&java->view, linked.pc) != blob->address &&
		kstrobe_jvm_try(java, linked));
}

/*
 * Before an adapter on x86_64 has the JVM patch its caller, it aligns sp and saves every register. One of
 * those is the old sp, which points just past them at the return address.
 */
static inline bool kstrobe_jvm_cross_adapter(struct kstrobe_jvm_walk *java, const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_view *view = &java->view;
	struct kstrobe_jvm_frame caller = *top;
	__u32 depth;

	if (java->machine->isa != KSTROBE_ISA_X86_64)
		return false;
	for (depth = KSTROBE_JVM_X86_FPU_STATE; depth < KSTROBE_JVM_NEAR; depth += 16) {
		__u64 slot = top->sp + depth, old_sp = kstrobe_jvm_word(view, slot);

		if (old_sp - slot != KSTROBE_JVM_X86_PAST_R13)
			continue;
		caller.pc = kstrobe_jvm_call_site(java, kstrobe_jvm_word(view, old_sp));
		caller.sp = old_sp + 8;
		return kstrobe_jvm_try(java, caller);
	}
	return false;
}

/* Crosses a run whose innermost frame, a stub or a compiled method, has called native code. */
static inline bool kstrobe_jvm_cross_caller(struct kstrobe_jvm_walk *java,
					    const struct kstrobe_jvm_blob *blob,
					    const struct kstrobe_jvm_frame *top)
{
	__u64 record = top->sp + blob->size - KSTROBE_JVM_RECORD_SIZE;

	if (blob->is_nmethod && kstrobe_jvm_try_pushed(java, *top))
		return true;
	kstrobe_jvm_store_blob(java, blob, top->pc);
	if (blob->is_nmethod)
		return false;
	if (blob->size)
		return kstrobe_jvm_try_pushed(java, kstrobe_jvm_by_record(java, record)) ||
		       kstrobe_jvm_cross_record(java, top);
	return kstrobe_jvm_cross_thaw(java, top) || kstrobe_jvm_cross_record(java, top) ||
	       kstrobe_jvm_cross_unwound(java, top) || kstrobe_jvm_cross_adapter(java, top);
}

#endif
