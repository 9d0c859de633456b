/* SPDX-License-Identifier: GPL-2.0-only */
/* Carries a walk across the return addresses that uretprobes have replaced. */
#ifndef KSTROBE_UNWIND_HIJACK_H
#define KSTROBE_UNWIND_HIJACK_H

#include "state.h"

/* The kernel follows no more calls than this in one thread. */
#define KSTROBE_MAX_HIJACKS	64
/* The trampoline starts a page, and no machine has smaller pages than this. */
#define KSTROBE_MIN_PAGE	4096

static inline void kstrobe_walk_pass_hijack(struct kstrobe_walk *walk)
{
	walk->hijacks++;
	walk->nr_hijacks--;
}

/*
 * If a walk that has stopped with @end stands at the trampoline, this moves it to the real caller
 * and returns true. Each success uses up one of @walk->hijacks, so a loop over this function ends.
 */
static inline bool kstrobe_walk_unhijack(struct kstrobe_walk *walk,
					 const struct kstrobe_machine *machine, int end)
{
	struct kstrobe_regs *regs = &walk->regs;
	bool interrupted = regs->flags & KSTROBE_REGS_INTERRUPTED;
	/* The trampoline is a breakpoint, which may leave the pc one byte further on. */
	__u64 trampoline = interrupted ? regs->pc & ~1ULL : regs->pc + 1;

	if (!walk->nr_hijacks || trampoline % KSTROBE_MIN_PAGE)
		return false;
	if (end != KSTROBE_END_ANONYMOUS && (end != KSTROBE_END_BAD_FRAME || interrupted))
		return false;
	while (walk->nr_hijacks &&
	       (walk->hijacks->sp & regs->address_mask) != regs->reg[machine->sp])
		kstrobe_walk_pass_hijack(walk);
	if (!walk->nr_hijacks)
		return false;

	/* Anonymous code has been stored as a frame, but the trampoline is none. */
	if (end == KSTROBE_END_ANONYMOUS)
		walk->next--;
	regs->pc = (walk->hijacks->address & regs->address_mask) - 1;
	regs->known &= ~kstrobe_reg_bit(machine->link);
	regs->flags = 0;
	kstrobe_walk_pass_hijack(walk);
	return true;
}

#endif
