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
#define KSTROBE_SET_FOR_HANDLER	6

static inline bool kstrobe_walk_holds(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
				      __u64 address, __u64 value)
{
	__u64 word;

	return !kstrobe_walk_read_word(walk, machine, address, &word) && word == value;
}

/* An old signal frame may lie at sp by chance, but then most of its registers differ from the thread's. */
static inline bool kstrobe_signal_is_half_delivered(struct kstrobe_walk *walk,
						    const struct kstrobe_machine *machine, __u64 frame)
{
	bool has_old_part = kstrobe_walk_holds(walk, machine, frame + machine->signal_pc, walk->regs.pc);
	__u32 reg, nr_changed = 0;

	for (reg = 0; reg < machine->nr_regs; reg++) {
		if (!kstrobe_walk_holds(walk, machine, frame + machine->signal_reg[reg], walk->regs.reg[reg]))
			nr_changed++;
		else if (machine->link != KSTROBE_NO_REG && (reg == machine->link || reg == machine->fp))
			has_old_part = true;
	}
	return has_old_part && nr_changed <= KSTROBE_SET_FOR_HANDLER;
}

/*
 * Gives the walk of a thread that is in the kernel one frame's registers. Returns KSTROBE_WALK_ON, or an
 * enum kstrobe_end.
 */
static inline int kstrobe_walk_settle(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
				      enum kstrobe_signal_state state)
{
	static const struct kstrobe_rule trampoline = { .kind = KSTROBE_RULE_SIGNAL };
	bool is_returning = state == KSTROBE_SIGNAL_RETURNING;
	__u64 mark, frame = walk->regs.reg[machine->sp] + (is_returning ? 0 : machine->call_pushes);

	if (likely(kstrobe_walk_read_32(walk, frame + machine->signal_mark_at, &mark) || mark != machine->signal_mark))
		return state == KSTROBE_SIGNAL_UNKNOWN ? KSTROBE_WALK_ON : KSTROBE_END_TRANSITION;
	if (is_returning ? !kstrobe_walk_holds(walk, machine, frame + machine->signal_pc, walk->regs.pc) :
			   !kstrobe_signal_is_half_delivered(walk, machine, frame))
		return KSTROBE_WALK_ON;
	walk->regs.reg[machine->sp] = frame;
	return kstrobe_step_context(walk, machine, &trampoline);
}

#endif
