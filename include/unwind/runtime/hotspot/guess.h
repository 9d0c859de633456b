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

#include "frames.h"

/* What the code that passes on an exception has pushed, and what a stub with no record may */
#define KSTROBE_JVM_UNWOUND		32
#define KSTROBE_JVM_STUB_PUSHES		128
/* How far above sp a stub's record, or a callee's arguments, may end */
#define KSTROBE_JVM_NEAR		4096
/* The call stub's frame is larger than this, and its code lies within the other of its call. */
#define KSTROBE_JVM_SMALL_FRAME		64
#define KSTROBE_JVM_CALL_STUB_REACH	320

#define KSTROBE_X86_RAX			0
#define KSTROBE_A64_SENDER_X19		19

static inline bool kstrobe_jvm_is_x86(const struct kstrobe_jvm_walk *java)
{
	return java->machine->link == KSTROBE_NO_REG;
}

/* Of the interrupted frame. */
static inline __u64 kstrobe_jvm_reg(const struct kstrobe_jvm_walk *java, __u32 reg)
{
	return java->walk->regs.known & kstrobe_reg_bit(reg) ? java->walk->regs.reg[reg] : 0;
}

static inline __u32 kstrobe_jvm_sender_number(const struct kstrobe_jvm_walk *java)
{
	bool moved = !kstrobe_jvm_is_x86(java) && java->view.layout->flags & KSTROBE_JVM_SENDER_X19;

	return moved ? KSTROBE_A64_SENDER_X19 : java->abi->sender_sp;
}

static inline __u64 kstrobe_jvm_sender_reg(const struct kstrobe_jvm_walk *java)
{
	return kstrobe_jvm_reg(java, kstrobe_jvm_sender_number(java));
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
