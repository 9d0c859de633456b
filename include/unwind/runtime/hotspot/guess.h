/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Nothing describes the innermost frame of a run, which may be half built or half gone. So each
 * kind of code has a few guesses at its caller, and these are what they share.
 *
 * No guess tries one sp after another: frames have unused slots, where the return addresses of
 * earlier calls linger, and lead on to real frames. And no loop compares addresses, which the
 * process chooses and which can wrap.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_GUESS_H
#define KSTROBE_UNWIND_HOTSPOT_GUESS_H

#include "run.h"

/* The code that passes on an exception has pushed fewer bytes than this. */
#define KSTROBE_JVM_UNWOUND		32
/* A stub with no record pushes at most this many bytes. */
#define KSTROBE_JVM_STUB_PUSHES		128
/* A stub's record, or a callee's arguments, end within this many bytes above sp. */
#define KSTROBE_JVM_NEAR		4096
/* The call stub's frame is larger than this. */
#define KSTROBE_JVM_SMALL_FRAME		64
/* The call stub's code lies within this many bytes of its call. */
#define KSTROBE_JVM_CALL_STUB_REACH	320

#define KSTROBE_X86_RAX			0
#define KSTROBE_A64_SENDER_X19		19

/* Returns a register of the innermost frame, or zero if it is not known. */
static inline __u64 kstrobe_jvm_reg(const struct kstrobe_jvm_walk *java, __u32 reg)
{
	return java->walk->regs.known & kstrobe_reg_bit(reg) ? java->walk->regs.reg[reg] : 0;
}

/* Returns the number of the register in which an interpreted method gets its caller's sp. */
static inline __u32 kstrobe_jvm_sender_number(const struct kstrobe_jvm_walk *java)
{
	if (java->machine->isa == KSTROBE_ISA_A64 &&
	    java->view.layout->flags & KSTROBE_JVM_SENDER_X19)
		return KSTROBE_A64_SENDER_X19;
	return java->abi->sender_sp;
}

static inline __u64 kstrobe_jvm_sender_reg(const struct kstrobe_jvm_walk *java)
{
	return kstrobe_jvm_reg(java, kstrobe_jvm_sender_number(java));
}

/*
 * Returns the caller of a frame of @depth bytes whose return address is still where the call left
 * it.
 */
static inline struct kstrobe_jvm_frame kstrobe_jvm_by_link(struct kstrobe_jvm_walk *java,
							   struct kstrobe_jvm_frame top,
							   __u32 depth)
{
	const struct kstrobe_machine *machine = java->machine;
	__u64 address;

	top.sp += depth;
	if (machine->call_pushes)
		address = kstrobe_jvm_word(&java->view, top.sp - machine->call_pushes);
	else
		address = kstrobe_jvm_reg(java, machine->link);
	top.pc = kstrobe_jvm_call_site(java, address);
	return top;
}

static inline struct kstrobe_jvm_frame kstrobe_jvm_frameless(struct kstrobe_jvm_walk *java,
							     const struct kstrobe_jvm_frame *top)
{
	return kstrobe_jvm_by_link(java, *top, java->machine->call_pushes);
}

/* Tries a guess whose sp comes from a register that may hold anything. */
static inline bool kstrobe_jvm_try_near(struct kstrobe_jvm_walk *java,
					const struct kstrobe_jvm_frame *top, __u64 pc, __u64 sp)
{
	/* An interpreted caller is found by its frame pointer alone. */
	if (kstrobe_jvm_in_interpreter(java, pc) || pc == java->call_stub)
		sp = top->sp;
	return sp - top->sp < KSTROBE_JVM_NEAR &&
	       kstrobe_jvm_try(java, (struct kstrobe_jvm_frame) { .pc = pc, .sp = sp, .fp = top->fp });
}

/* Tries a frame that called a stub or native code, and may have pushed registers first. */
static inline bool kstrobe_jvm_try_pushed(struct kstrobe_jvm_walk *java,
					  struct kstrobe_jvm_frame frame)
{
	struct kstrobe_jvm_blob blob;

	if (kstrobe_jvm_find_blob(java, frame.pc, &blob))
		frame.sp += kstrobe_jvm_pushed(&java->view, java->machine, &blob, frame.pc + 1);
	return kstrobe_jvm_try(java, frame);
}

/* An exception has removed a frame, whose return address is among the few words left above sp. */
static inline bool kstrobe_jvm_cross_unwound(struct kstrobe_jvm_walk *java,
					     const struct kstrobe_jvm_frame *top)
{
	struct kstrobe_jvm_frame caller = *top;
	__u32 pushed;

	for (pushed = 0; pushed < KSTROBE_JVM_UNWOUND; pushed += 8) {
		__u64 slot = top->sp + pushed;

		caller.pc = kstrobe_jvm_call_site(java, kstrobe_jvm_word(&java->view, slot));
		caller.sp = (slot | 15) + 1;
		if (kstrobe_jvm_try(java, caller))
			return true;
	}
	return false;
}

#endif
