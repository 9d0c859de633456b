/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the callers of a run that starts in the interpreter. */
#ifndef KSTROBE_UNWIND_HOTSPOT_INTERPRETER_H
#define KSTROBE_UNWIND_HOTSPOT_INTERPRETER_H

#include "guess.h"

#define KSTROBE_A64_EXPRESSION_SP	20
#define KSTROBE_A64_CLEAR_LAST_SP	0xf81f03bf	/* stur xzr, [x29, #-16] */

/*
 * Reads what may be no method at all, and checks that its class points back at its constant pool.
 */
static inline bool kstrobe_jvm_verify_method(struct kstrobe_jvm_walk *java, __u64 address)
{
	return kstrobe_jvm_read_method(java, address) &&
	       kstrobe_jvm_word(&java->view, java->method.holder + java->view.layout->class_pool) ==
	       java->method.pool;
}

/* Guesses the caller of a frame whose frame pointer is set, but some of whose slots are not. */
static inline bool kstrobe_jvm_cross_unfinished(struct kstrobe_jvm_walk *java,
						const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame caller = kstrobe_jvm_by_record(java, top->fp);
	__u64 method = kstrobe_jvm_word(&java->view, top->fp + KSTROBE_JVM_METHOD);

	/* Below sp lies what an earlier call left. */
	if (top->fp + KSTROBE_JVM_METHOD < top->sp)
		method = kstrobe_jvm_reg(java, java->abi->method);
	if (!kstrobe_jvm_verify_method(java, method))
		return false;
	kstrobe_jvm_store_method(java, 0);
	return kstrobe_jvm_try_near(java, &caller, caller.pc, kstrobe_jvm_sender_reg(java)) ||
	       kstrobe_jvm_try(java, kstrobe_jvm_sender(java, top->fp));
}

/* On its way out, x86_64 has the caller's sp in rbx, and pops the return address into r13. */
static inline bool kstrobe_jvm_cross_x86_leaving(struct kstrobe_jvm_walk *java,
						 const struct kstrobe_jvm_frame *top, __u64 pc)
{
	__u64 sp = kstrobe_jvm_reg(java, java->abi->method);

	return sp - top->sp < KSTROBE_JVM_NEAR &&
	       (kstrobe_jvm_try_near(java, top, pc, sp) ||
		kstrobe_jvm_try_near(java, top, kstrobe_jvm_sender_reg(java) - 1, sp));
}

/* On its way in, x86_64 keeps the return address in rax while it pushes the locals. */
static inline bool kstrobe_jvm_cross_x86_entering(struct kstrobe_jvm_walk *java,
						  const struct kstrobe_jvm_frame *top, __u64 pc)
{
	__u64 sender = kstrobe_jvm_sender_reg(java);

	return sender - top->sp < KSTROBE_JVM_NEAR &&
	       (kstrobe_jvm_try_near(java, top, pc, sender) ||
		kstrobe_jvm_try_near(java, top, kstrobe_jvm_reg(java, KSTROBE_X86_RAX) - 1, sender));
}

/* On arm64, sp may have risen to meet the expression stack. */
static inline bool kstrobe_jvm_cross_a64_entering(struct kstrobe_jvm_walk *java,
						  const struct kstrobe_jvm_frame *top, __u64 pc)
{
	__u64 expressions = kstrobe_jvm_reg(java, KSTROBE_A64_EXPRESSION_SP);
	struct kstrobe_jvm_frame below = *top;

	below.sp -= KSTROBE_JVM_SMALL_FRAME;
	return kstrobe_jvm_try_near(java, &below, pc, kstrobe_jvm_sender_reg(java)) ||
	       kstrobe_jvm_try_near(java, top, pc, expressions & ~15ULL) ||
	       kstrobe_jvm_try_near(java, top, pc, top->sp);
}

/*
 * Guesses the caller of a method that is being entered or left. The frame pointer is that caller's.
 */
static inline bool kstrobe_jvm_cross_between(struct kstrobe_jvm_walk *java,
					     const struct kstrobe_jvm_frame *top)
{
	__u64 pc = kstrobe_jvm_frameless(java, top).pc;
	enum kstrobe_isa_id isa = java->machine->isa;
	bool is_crossed = false;

	if (!kstrobe_jvm_verify_method(java, kstrobe_jvm_reg(java, java->abi->method)))
		return isa == KSTROBE_ISA_X86_64 && kstrobe_jvm_cross_x86_leaving(java, top, pc);

	kstrobe_jvm_store_method(java, 0);
	switch (isa) {
	case KSTROBE_ISA_X86_64:
		is_crossed = kstrobe_jvm_cross_x86_entering(java, top, pc);
		break;
	case KSTROBE_ISA_A64:
		is_crossed = kstrobe_jvm_cross_a64_entering(java, top, pc);
		break;
	default:
		break;
	}
	if (!is_crossed) {
		/* The register may be left from an earlier call, so its method is taken back. */
		java->walk->next -= 2;
		java->walk->limit--;
	}
	return is_crossed;
}

/* Returns whether a frame that is marked as calling has just been returned to. */
static inline bool kstrobe_jvm_has_resumed(struct kstrobe_jvm_walk *java,
					   const struct kstrobe_jvm_frame *top, __u64 last_sp)
{
	switch (java->machine->isa) {
	case KSTROBE_ISA_X86_64:
		/* Newer JVMs count words from the frame pointer. */
		if ((__s64)last_sp < 0)
			last_sp = top->fp + 8 * last_sp;
		return last_sp - top->sp <= KSTROBE_JVM_RECORD_SIZE;
	case KSTROBE_ISA_A64:
		/*
		 * An exception arrives far from where the link register points, and clears the
		 * mark.
		 */
		return top->pc - kstrobe_jvm_frameless(java, top).pc < KSTROBE_JVM_SMALL_FRAME ||
		       kstrobe_jvm_read(&java->view, top->pc, 4) == KSTROBE_A64_CLEAR_LAST_SP;
	default:
		break;
	}
	return false;
}

static inline bool kstrobe_jvm_cross_interpreter(struct kstrobe_jvm_walk *java,
						 const struct kstrobe_jvm_frame *top,
						 bool interrupted)
{
	__u64 last_sp = kstrobe_jvm_word(&java->view, top->fp + KSTROBE_JVM_LAST_SP);
	int live = -1, index;

	if (interrupted && top->fp - top->sp <= java->abi->fixed_size - kstrobe_jvm_slots_lacking(java))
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
