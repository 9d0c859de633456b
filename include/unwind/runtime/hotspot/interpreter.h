/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the callers of a run that starts in the interpreter. */
#ifndef KSTROBE_UNWIND_HOTSPOT_INTERPRETER_H
#define KSTROBE_UNWIND_HOTSPOT_INTERPRETER_H

#include "guess.h"

#define KSTROBE_A64_EXPRESSION_SP	20
#define KSTROBE_A64_CLEAR_LAST_SP	0xf81f03bf	/* stur xzr, [x29, #-16] */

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

	/* Below sp lies what an earlier call left. */
	if (top->fp + KSTROBE_JVM_METHOD < top->sp)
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
		__u64 expressions = kstrobe_jvm_reg(java, KSTROBE_A64_EXPRESSION_SP);

		/* arm64's sp may have risen, to meet the expression stack. */
		below.sp -= KSTROBE_JVM_SMALL_FRAME;
		if (kstrobe_jvm_try_near(java, &below, pc, sender) ||
		    kstrobe_jvm_try_near(java, top, pc, expressions & ~15ULL) ||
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
	/* An exception arrives far from where the link register points, and clears the mark. */
	if (!kstrobe_jvm_is_x86(java))
		return top->pc - kstrobe_jvm_frameless(java, top).pc < KSTROBE_JVM_SMALL_FRAME ||
		       kstrobe_jvm_read(&java->view, top->pc, 4) == KSTROBE_A64_CLEAR_LAST_SP;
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
	if (index >= 0 &&
	    (!last_sp || (interrupted && kstrobe_jvm_has_resumed(java, top, last_sp)))) {
		if (interrupted)
			live = kstrobe_jvm_index(java, kstrobe_jvm_reg(java, java->abi->bytecode));
		kstrobe_jvm_store_method(java, live < 0 ? index : live);
		return kstrobe_jvm_try(java, kstrobe_jvm_sender(java, top->fp));
	}
	return interrupted ? kstrobe_jvm_cross_between(java, top) :
			     kstrobe_jvm_cross_unwound(java, top);
}

#endif
