/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Carries a walk past a pc at which there is no code. A call through a bad pointer faults at its
 * target, where no instruction has run yet. A crash handler then runs on top of that frame.
 */
#ifndef KSTROBE_UNWIND_BAD_CALL_H
#define KSTROBE_UNWIND_BAD_CALL_H

#include "opcodes.h"
#include "runtime/memory.h"
#include "tables.h"

static inline bool kstrobe_any_reg_holds(const struct kstrobe_regs *regs,
					 const struct kstrobe_machine *machine, __u64 value)
{
	__u32 reg;

	for (reg = 0; reg < machine->nr_regs; reg++) {
		if (regs->known & kstrobe_reg_bit(reg) && kstrobe_strip(machine, regs->reg[reg], regs->address_mask) == value)
			return true;
	}
	return false;
}

/* Returns whether the interrupted frame has just been entered by a call. */
static inline bool kstrobe_walk_is_at_callee(struct kstrobe_walk *walk,
					     const struct kstrobe_machine *machine)
{
	const struct kstrobe_rule entry = kstrobe_rule_at_entry(machine);
	const struct kstrobe_regs *regs = &walk->regs;
	__u64 ra, sp = regs->reg[machine->sp];

	/* A thread's own pc may lie in code that is not listed yet, so that takes more evidence. */
	if (!(regs->flags & KSTROBE_REGS_FROM_CONTEXT) && !kstrobe_any_reg_holds(regs, machine, regs->pc))
		return false;
	/* A return to a bad address has popped it, and what lies above it is no return address. */
	if (machine->call_pushes && regs->pc &&
	    kstrobe_memory_read(&walk->memory, sp - machine->word_size, machine->word_size) == regs->pc)
		return false;
	if (kstrobe_walk_return_address(walk, machine, &entry, sp + (__u64)entry.cfa_offset, &ra))
		return false;
	ra &= regs->address_mask;
	return kstrobe_code_exists(walk, ra - 1) &&
	       kstrobe_ends_in_call(machine, kstrobe_memory_read_unaligned(&walk->memory, ra - 8));
}

static noinline __maybe_unused bool kstrobe_walk_undo_call(struct kstrobe_walk *walk, const struct kstrobe_machine *machine)
{
	const struct kstrobe_rule entry = kstrobe_rule_at_entry(machine);

	return !kstrobe_code_exists(walk, walk->regs.pc) && kstrobe_walk_is_at_callee(walk, machine) &&
	       !kstrobe_step_call(walk, machine, &entry);
}

/* If a walk has stopped with @end at a bad call's target, this moves it to the caller and returns true. */
static __always_inline bool kstrobe_walk_leave_bad_call(struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine, int end)
{
	return end == KSTROBE_END_BAD_FRAME && walk->regs.flags & KSTROBE_REGS_INTERRUPTED && kstrobe_walk_undo_call(walk, machine);
}

#endif
