/* SPDX-License-Identifier: GPL-2.0-only */
/* Carries a walk across the return addresses that uretprobes have replaced. */
#ifndef KSTROBE_UNWIND_HIJACK_H
#define KSTROBE_UNWIND_HIJACK_H

#include "state.h"

/* The kernel follows no more calls than this in one thread. */
#define KSTROBE_MAX_HIJACKS	64
#define KSTROBE_MIN_PAGE	4096

/* Those that the walk has not passed yet. */
struct kstrobe_hijacks {
	const struct kstrobe_hijack *next, *end;
};

/*
 * For a walk that has ended with @end. If it stands at the trampoline, this moves it to the
 * real caller and returns true. Each success uses up an entry, so a loop over this ends.
 */
static inline bool kstrobe_walk_unhijack(struct kstrobe_walk *walk,
					 const struct kstrobe_machine *machine, int end,
					 struct kstrobe_hijacks *hijacks)
{
	struct kstrobe_regs *regs = &walk->regs;
	bool interrupted = regs->flags & KSTROBE_REGS_INTERRUPTED;
	/* x86_64's breakpoint leaves the pc one byte on. */
	__u64 trampoline = interrupted ? regs->pc & ~1ULL : regs->pc + 1;

	if (trampoline % KSTROBE_MIN_PAGE ||
	    (end != KSTROBE_END_ANONYMOUS && (end != KSTROBE_END_BAD_FRAME || interrupted)))
		return false;
	while (hijacks->next < hijacks->end &&
	       (hijacks->next->sp & regs->address_mask) != regs->reg[machine->sp])
		hijacks->next++;
	if (hijacks->next == hijacks->end)
		return false;

	walk->next -= end == KSTROBE_END_ANONYMOUS;
	regs->pc = (hijacks->next++->address & regs->address_mask) - 1;
	regs->known &= ~kstrobe_reg_bit(machine->link);
	regs->flags = 0;
	return true;
}

#endif
