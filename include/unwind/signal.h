/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel changes a thread's registers one by one as it enters a signal handler, and again in
 * rt_sigreturn. A sample in between has a mixture of two frames, from which a walk could reach a root
 * by a wrong way. The signal frame is complete by then, and has the interrupted frame's registers.
 */
#ifndef KSTROBE_UNWIND_SIGNAL_H
#define KSTROBE_UNWIND_SIGNAL_H

#include "step.h"

/* Besides the pc, the kernel sets three arguments, sp, and at most two more registers for a handler. */
#define KSTROBE_SET_FOR_HANDLER		6
/* This allows for the largest sets of vector registers. A 32-bit program has a quarter as many. */
#define KSTROBE_MAX_SIGNAL_FRAME	16384

static inline bool kstrobe_walk_holds(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
				      __u64 address, __u64 value)
{
	__u64 word;

	return !kstrobe_walk_read_word(walk, machine, address, &word) && word == value;
}

static inline bool kstrobe_signal_has_mark(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
					   __u64 frame)
{
	__u64 mark;

	return !kstrobe_walk_read_32(walk, frame + machine->signal_mark_at, &mark) && mark == machine->signal_mark;
}

static inline bool kstrobe_signal_has_reg(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
					  __u64 frame, __u32 reg)
{
	return reg < machine->nr_regs &&
	       kstrobe_walk_holds(walk, machine, frame + machine->signal_reg[reg], walk->regs.reg[reg]);
}

/* An old signal frame may lie anywhere by chance, but then most of its registers differ from the thread's. */
static inline __u32 kstrobe_signal_count_changes(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
						 __u64 frame)
{
	__u32 reg, count = 0;

	for (reg = 0; reg < machine->nr_regs; reg++)
		count += !kstrobe_signal_has_reg(walk, machine, frame, reg);
	return count;
}

static inline bool kstrobe_signal_is_half_delivered(struct kstrobe_walk *walk,
						    const struct kstrobe_machine *machine, __u64 frame)
{
	bool has_old_part = kstrobe_walk_holds(walk, machine, frame + machine->signal_pc, walk->regs.pc) ||
			    (machine->link != KSTROBE_NO_REG &&
			     (kstrobe_signal_has_reg(walk, machine, frame, machine->link) ||
			      kstrobe_signal_has_reg(walk, machine, frame, machine->fp)));

	return has_old_part && kstrobe_signal_count_changes(walk, machine, frame) <= KSTROBE_SET_FOR_HANDLER;
}

/* Takes every register from the signal frame at @frame. */
static inline int kstrobe_signal_restore(struct kstrobe_walk *walk, const struct kstrobe_machine *machine, __u64 frame)
{
	static const struct kstrobe_rule trampoline = { .kind = KSTROBE_RULE_SIGNAL };

	walk->regs.reg[machine->sp] = frame;
	return kstrobe_step_context(walk, machine, &trampoline);
}

/* rt_sigreturn has restored sp, and so at least half of the registers. Their frame lies below, or on another stack. */
static inline int kstrobe_signal_finish_return(struct kstrobe_walk *walk, const struct kstrobe_machine *machine)
{
	const __u64 step = kstrobe_is_32_bit(machine) ? 4 : 16;
	__u64 word, sp = walk->regs.reg[machine->sp], frame = (sp - machine->signal_mark_at) & -step;

	for (; sp - frame < KSTROBE_MAX_SIGNAL_FRAME / 16 * step; frame -= step) {
		if (kstrobe_walk_read_word(walk, machine, frame + machine->signal_reg[machine->sp], &word))
			break;
		if (word == sp && kstrobe_signal_has_mark(walk, machine, frame) &&
		    kstrobe_signal_count_changes(walk, machine, frame) <= machine->nr_regs / 2U)
			return kstrobe_signal_restore(walk, machine, frame);
	}
	return KSTROBE_END_TRANSITION;
}

/*
 * Gives the walk of a thread that is in the kernel one frame's registers. Returns KSTROBE_WALK_ON, or an
 * enum kstrobe_end.
 */
static inline int kstrobe_walk_settle(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
				      enum kstrobe_signal_state state)
{
	__u64 frame = walk->regs.reg[machine->sp];

	if (kstrobe_is_32_bit(machine) && state == KSTROBE_SIGNAL_RETURNING_PLAIN) {
		frame += (__u64)machine->plain_signal.at_sigreturn;
		state = KSTROBE_SIGNAL_RETURNING;
	}
	/* The pc is of no use in rt_sigreturn: it lies past the trampoline, where another function may start. */
	if (unlikely(state == KSTROBE_SIGNAL_RETURNING))
		return kstrobe_signal_has_mark(walk, machine, frame) ? kstrobe_signal_restore(walk, machine, frame) :
								       kstrobe_signal_finish_return(walk, machine);
	frame += machine->call_pushes;
	if (kstrobe_is_32_bit(machine) &&
	    kstrobe_signal_has_mark(walk, machine, frame + (__u64)machine->plain_signal.at_trampoline))
		frame += (__u64)machine->plain_signal.at_trampoline;
	if (likely(!kstrobe_signal_has_mark(walk, machine, frame)))
		return state == KSTROBE_SIGNAL_AT_HANDLER ? KSTROBE_END_TRANSITION : KSTROBE_WALK_ON;
	return kstrobe_signal_is_half_delivered(walk, machine, frame) ? kstrobe_signal_restore(walk, machine, frame) :
									KSTROBE_WALK_ON;
}

#endif
