/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Carries a walk through a HotSpot JVM's generated code.
 *
 * Nothing describes the innermost frame of a run, which may be half built or half gone. So each
 * kind of code has a few guesses at its caller, in the order in which a wrong one is least likely
 * to hold. A guess stands only if every frame above it checks out.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_H
#define KSTROBE_UNWIND_HOTSPOT_H

#include "frames.h"

/* Reads for a whole walk: so many for each frame that there is room for, and some for guesses. */
#define KSTROBE_JVM_FRAME_FUEL		32
#define KSTROBE_JVM_SPARE_FUEL		4096

/* What compiled code may push beyond its frame */
#define KSTROBE_JVM_MAX_PUSHED		32
/* How far above sp a stub's record, or a callee's arguments, may end */
#define KSTROBE_JVM_NEAR		4096
/* The call stub's frame is larger than this, and its code lies within the other of its call. */
#define KSTROBE_JVM_SMALL_FRAME		64
#define KSTROBE_JVM_CALL_STUB_REACH	320

#define KSTROBE_X86_RAX			0
#define KSTROBE_A64_SENDER_X19		19
#define KSTROBE_A64_EXPRESSION_SP	20

static inline bool kstrobe_jvm_is_x86(const struct kstrobe_jvm_walk *java)
{
	return java->machine->link == KSTROBE_NO_REG;
}

/* Of the interrupted frame. */
static inline __u64 kstrobe_jvm_reg(const struct kstrobe_jvm_walk *java, __u32 reg)
{
	return java->walk->regs.known & kstrobe_reg_bit(reg) ? java->walk->regs.reg[reg] : 0;
}

static inline __u64 kstrobe_jvm_sender_reg(const struct kstrobe_jvm_walk *java)
{
	bool moved = !kstrobe_jvm_is_x86(java) && java->view.layout->flags & KSTROBE_JVM_SENDER_X19;

	return kstrobe_jvm_reg(java, moved ? KSTROBE_A64_SENDER_X19 : java->abi->sender_sp);
}

/* The caller, if the frame has no record and its return address is where the call left it. */
static inline struct kstrobe_jvm_frame kstrobe_jvm_linked(struct kstrobe_jvm_walk *java,
							  struct kstrobe_jvm_frame top, __u32 depth)
{
	top.sp += depth;
	top.pc = kstrobe_jvm_call_site(java, kstrobe_jvm_is_x86(java) ?
				       kstrobe_jvm_word(&java->view, top.sp - 8) :
				       kstrobe_jvm_reg(java, java->machine->link));
	return top;
}

static inline struct kstrobe_jvm_frame kstrobe_jvm_frameless(struct kstrobe_jvm_walk *java,
							     const struct kstrobe_jvm_frame *top)
{
	return kstrobe_jvm_linked(java, *top, kstrobe_jvm_is_x86(java) ? 8 : 0);
}

/* A guess whose sp comes from a register that may hold anything. */
static inline bool kstrobe_jvm_try_near(struct kstrobe_jvm_walk *java,
					const struct kstrobe_jvm_frame *top, __u64 pc, __u64 sp)
{
	/* An interpreted caller is found by its frame pointer alone. */
	if (kstrobe_jvm_in_interpreter(java, pc) || pc == java->call_stub)
		sp = top->sp;
	return sp - top->sp < KSTROBE_JVM_NEAR &&
	       kstrobe_jvm_try(java, (struct kstrobe_jvm_frame) { pc, sp, top->fp });
}

/* For a frame that called a stub or native code, and may have pushed registers first. */
static inline bool kstrobe_jvm_try_pushed(struct kstrobe_jvm_walk *java,
					  struct kstrobe_jvm_frame frame)
{
	__u64 last = frame.sp + KSTROBE_JVM_MAX_PUSHED;

	if (kstrobe_jvm_try(java, frame))
		return true;
	if (kstrobe_jvm_in_interpreter(java, frame.pc) || !kstrobe_jvm_heap(&java->view, frame.pc))
		return false;
	for (frame.sp = (frame.sp | 15) + 1; frame.sp <= last; frame.sp += 16) {
		if (kstrobe_jvm_try(java, frame))
			return true;
	}
	return false;
}

/* An exception has removed a frame, whose return address is among the few words left above sp. */
static inline bool kstrobe_jvm_cross_unwound(struct kstrobe_jvm_walk *java,
					     const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame caller = *top;
	__u64 slot;

	for (slot = top->sp; slot - top->sp < KSTROBE_JVM_MAX_PUSHED; slot += 8) {
		caller.pc = kstrobe_jvm_call_site(java, kstrobe_jvm_word(&java->view, slot));
		caller.sp = (slot | 15) + 1;
		if (kstrobe_jvm_try(java, caller))
			return true;
	}
	return false;
}

/* Compiled code */

/* The callers of a blob that has a frame size, and was interrupted. */
static inline bool kstrobe_jvm_cross_sized(struct kstrobe_jvm_walk *java,
					   const struct kstrobe_jvm_blob *blob,
					   const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_partial part =
		kstrobe_jvm_partial(&java->view, java->machine, blob, top->pc);
	__u64 record = top->sp + part.depth - KSTROBE_FRAME_RECORD_SIZE, last;

	if (!part.saved)
		return kstrobe_jvm_try(java, kstrobe_jvm_linked(java, *top, part.depth));
	last = record + (part.depth == blob->size ? KSTROBE_JVM_MAX_PUSHED : 0);
	for (record += blob->is_nmethod ? record % 16 : 0; record <= last; record += 16) {
		if (kstrobe_jvm_try(java, kstrobe_jvm_above(java, record)))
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
	return blob->size ? kstrobe_jvm_cross_sized(java, blob, top) : kstrobe_jvm_try(java, caller);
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

/* The interpreter */

/* Reads a method that no frame vouches for. */
static inline bool kstrobe_jvm_loose_method(struct kstrobe_jvm_walk *java, __u64 address)
{
	return kstrobe_jvm_read_method(java, address) &&
	       kstrobe_jvm_word(&java->view, java->method.holder + java->view.layout->class_pool) ==
	       java->method.pool;
}

/* The frame pointer is set, but some slots are not. */
static inline bool kstrobe_jvm_cross_unfinished(struct kstrobe_jvm_walk *java,
						const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame caller = kstrobe_jvm_above(java, top->fp);
	__u64 method = kstrobe_jvm_word(&java->view, top->fp + KSTROBE_JVM_METHOD);

	if (kstrobe_jvm_is_x86(java) && top->fp + KSTROBE_JVM_METHOD < top->sp)
		method = kstrobe_jvm_reg(java, java->abi->method);
	if (!kstrobe_jvm_loose_method(java, method))
		return false;
	kstrobe_jvm_store_method(java, 0);
	return kstrobe_jvm_try_near(java, &caller, caller.pc, kstrobe_jvm_sender_reg(java)) ||
	       kstrobe_jvm_try(java, kstrobe_jvm_sender(java, top->fp));
}

/* A method is being entered or left, and the frame pointer is its caller's. */
static inline bool kstrobe_jvm_cross_between(struct kstrobe_jvm_walk *java,
					     const struct kstrobe_jvm_frame *top)
{
	__u64 pc = kstrobe_jvm_frameless(java, top).pc, sender = kstrobe_jvm_sender_reg(java);
	__u64 method = kstrobe_jvm_reg(java, java->abi->method);
	struct kstrobe_walk *walk = java->walk;
	struct kstrobe_jvm_frame below = *top;

	/* On its way out, x86_64 has the caller's sp in rbx, and pops the address into r13. */
	if (!kstrobe_jvm_loose_method(java, method))
		return kstrobe_jvm_is_x86(java) && method - top->sp < KSTROBE_JVM_NEAR &&
		       (kstrobe_jvm_try_near(java, top, pc, method) ||
			kstrobe_jvm_try_near(java, top, sender - 1, method));

	/* On the way in, it keeps the address in rax while it makes room for locals. */
	kstrobe_jvm_store_method(java, 0);
	if (kstrobe_jvm_is_x86(java)) {
		if (sender - top->sp < KSTROBE_JVM_NEAR &&
		    (kstrobe_jvm_try_near(java, top, pc, sender) ||
		     kstrobe_jvm_try_near(java, top, kstrobe_jvm_reg(java, KSTROBE_X86_RAX) - 1,
					  sender)))
			return true;
	} else {
		/* arm64's sp may have risen, to meet the expression stack. */
		below.sp -= KSTROBE_JVM_SMALL_FRAME;
		if (kstrobe_jvm_try_near(java, &below, pc, sender) ||
		    kstrobe_jvm_try_near(java, top, pc,
					 kstrobe_jvm_reg(java, KSTROBE_A64_EXPRESSION_SP) & ~15ULL) ||
		    kstrobe_jvm_try_near(java, top, pc, top->sp))
			return true;
	}
	walk->next -= 2;
	walk->limit--;
	return false;
}

/* Whether a frame that is marked as calling has just been returned to. */
static inline bool kstrobe_jvm_has_resumed(struct kstrobe_jvm_walk *java,
					   const struct kstrobe_jvm_frame *top, __u64 last_sp)
{
	if (!kstrobe_jvm_is_x86(java))
		return top->pc - kstrobe_jvm_frameless(java, top).pc < KSTROBE_JVM_SMALL_FRAME;
	/* Newer JVMs count words from the frame pointer. */
	if ((__s64)last_sp < 0)
		last_sp = top->fp + 8 * last_sp;
	return last_sp - top->sp <= KSTROBE_FRAME_RECORD_SIZE;
}

static inline bool kstrobe_jvm_cross_interpreter(struct kstrobe_jvm_walk *java,
						 const struct kstrobe_jvm_frame *top,
						 bool interrupted)
{
	__u64 last_sp = kstrobe_jvm_word(&java->view, top->fp + KSTROBE_JVM_LAST_SP);
	int live = -1, index;

	if (interrupted && top->fp - top->sp <= java->abi->fixed_size)
		return kstrobe_jvm_cross_unfinished(java, top);

	index = kstrobe_jvm_interpreted(java, top);
	if (index >= 0 && (!last_sp || (interrupted && kstrobe_jvm_has_resumed(java, top, last_sp)))) {
		if (interrupted)
			live = kstrobe_jvm_index(java, kstrobe_jvm_reg(java, java->abi->bytecode));
		kstrobe_jvm_store_method(java, live < 0 ? index : live);
		return kstrobe_jvm_try(java, kstrobe_jvm_sender(java, top->fp));
	}
	return interrupted ? kstrobe_jvm_cross_between(java, top) :
			     kstrobe_jvm_cross_unwound(java, top);
}

/* Before a walk's first kstrobe_jvm_cross(). It needs room for twice its frames. */
static inline void kstrobe_jvm_walk_init(struct kstrobe_jvm_walk *java, struct kstrobe_walk *walk,
					 const struct kstrobe_machine *machine,
					 const struct kstrobe_jvm_layout *layout)
{
	struct kstrobe_jvm_view *view = &java->view;
	__u64 queue;

	view->layout = layout;
	view->fuel = KSTROBE_JVM_SPARE_FUEL +
		     KSTROBE_JVM_FRAME_FUEL * (__u32)(walk->limit - walk->next);
	java->walk = walk;
	java->machine = machine;
	java->abi = kstrobe_jvm_is_x86(java) ? &kstrobe_jvm_x86_64 : &kstrobe_jvm_arm64;
	java->method.address = 0;

	kstrobe_jvm_read_heaps(view);
	queue = kstrobe_jvm_word(view, layout->interpreter);
	java->interpreter = kstrobe_jvm_word(view, queue + layout->queue_start);
	java->interpreter_size = kstrobe_jvm_read(view, queue + layout->queue_size, 4);
	java->call_stub = kstrobe_jvm_word(view, layout->call_stub) - 1;
}

/*
 * For a walk that has ended with KSTROBE_END_ANONYMOUS, in one of the JVM's heaps. Returns
 * KSTROBE_WALK_ON once it stands at native code again, or an enum kstrobe_end.
 */
static inline int kstrobe_jvm_cross(struct kstrobe_jvm_walk *java)
{
	struct kstrobe_walk *walk = java->walk;
	struct kstrobe_jvm_frame top = { walk->regs.pc, walk->regs.reg[java->machine->sp], 0 };
	bool held, interrupted = walk->regs.flags & KSTROBE_REGS_INTERRUPTED;
	struct kstrobe_jvm_blob blob;

	java->first = --walk->next;
	kstrobe_walk_reg(walk, java->machine, java->machine->fp, &top.fp);
	java->guesses = 0;
	if (kstrobe_jvm_in_interpreter(java, top.pc))
		held = kstrobe_jvm_cross_interpreter(java, &top, interrupted);
	else if (!kstrobe_jvm_find_blob(java, top.pc, &blob))
		held = false;
	else if (!interrupted)
		held = kstrobe_jvm_cross_caller(java, &blob, &top);
	else if (blob.is_nmethod)
		held = kstrobe_jvm_cross_nmethod(java, &blob, &top);
	else
		held = kstrobe_jvm_cross_stub(java, &blob, &top);

	if (walk->next == java->first)
		*walk->next++ = top.pc;
	return held ? java->end : KSTROBE_END_JAVA_FRAME;
}

#endif
