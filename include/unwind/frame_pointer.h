/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks a user stack by frame pointers.
 *
 * The chain cannot show that it skipped a function with no frame record, nor tell a root from a
 * register that happens to be zero. So where tables exist, they confirm each link, and cross the
 * interrupted frame, whose record may be unbuilt. A stack is whole only if they confirmed all of
 * it.
 */
#ifndef KSTROBE_UNWIND_FRAME_POINTER_H
#define KSTROBE_UNWIND_FRAME_POINTER_H

#include "anchored.h"

/* Returns whether @rule agrees that the frame pointer leads to the current frame's caller. */
static __always_inline bool kstrobe_rule_confirms_link(struct kstrobe_walk *walk,
						       const struct kstrobe_machine *machine,
						       const struct kstrobe_rule *rule)
{
	__s64 record = (__s64)rule->offset[KSTROBE_SAVED_FP] - machine->record.fp_offset;
	__u64 cfa, fp;

	if (rule->kind < KSTROBE_RULE_OFFSET)
		return rule->kind == KSTROBE_RULE_SIGNAL;
	if (walk->regs.flags & KSTROBE_REGS_INTERRUPTED)
		return true;
	return rule->where[KSTROBE_SAVED_FP] == KSTROBE_WHERE_CFA &&
	       rule->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_CFA &&
	       rule->offset[KSTROBE_SAVED_RA] == record + machine->record.ra_offset &&
	       !kstrobe_walk_cfa(walk, machine, rule, &cfa) &&
	       !kstrobe_walk_reg(walk, machine, machine->fp, &fp) &&
	       (fp & walk->regs.address_mask) == cfa + (__u64)record;
}

/* Finds the record at the frame pointer, and reads its return address. */
static __always_inline bool kstrobe_walk_read_record(struct kstrobe_walk *walk,
						     const struct kstrobe_machine *machine,
						     __u64 *fp, __u64 *ra)
{
	if (kstrobe_walk_reg(walk, machine, machine->fp, fp))
		return false;
	*fp &= walk->regs.address_mask;
	if (*fp % machine->word_size || *fp < walk->regs.reg[machine->sp] ||
	    kstrobe_walk_read_word(walk, machine, *fp + machine->record.ra_offset, ra))
		return false;
	*ra &= walk->regs.address_mask;
	return true;
}

/*
 * Moves to the caller's frame. Unless the machine's record ends a frame, the new sp is a lower
 * bound.
 */
static __always_inline int kstrobe_step_frame_pointer(struct kstrobe_walk *walk,
						      const struct kstrobe_machine *machine)
{
	struct kstrobe_regs *regs = &walk->regs;
	__u64 fp, ra;

	if (!kstrobe_walk_read_record(walk, machine, &fp, &ra))
		return KSTROBE_END_FRAME_POINTER;

	walk->fp_slot = fp + machine->record.fp_offset;
	walk->bx_slot = 0;
	regs->known = kstrobe_reg_bit(machine->sp);
	regs->reg[machine->sp] = fp + machine->record.size;
	regs->pc = ra - 1;
	regs->flags = 0;
	return KSTROBE_WALK_ON;
}

/* Makes a loose sp exact, if the frame's rule says how far above sp the frame's own record lies. */
static inline void kstrobe_walk_fix_loose_sp(struct kstrobe_walk *walk,
					     const struct kstrobe_machine *machine)
{
	struct kstrobe_regs *regs = &walk->regs;
	const struct kstrobe_rule *rule;
	__u64 fp, sp;

	if (!(regs->flags & KSTROBE_REGS_LOOSE_SP))
		return;
	rule = kstrobe_rule_at(walk, regs->pc);
	if (!rule || rule->kind != KSTROBE_RULE_OFFSET || rule->cfa_reg != machine->sp ||
	    rule->where[KSTROBE_SAVED_FP] != KSTROBE_WHERE_CFA ||
	    kstrobe_walk_reg(walk, machine, machine->fp, &fp))
		return;
	sp = (fp & regs->address_mask) + machine->record.fp_offset -
	     (__u64)(__s64)rule->offset[KSTROBE_SAVED_FP] - (__u64)(__s64)rule->cfa_offset;
	if (sp > regs->reg[machine->sp])
		regs->reg[machine->sp] = sp;
}

/* Returns an enum kstrobe_end. */
static __always_inline int kstrobe_walk_frame_pointers(struct kstrobe_walk *walk,
						       const struct kstrobe_machine *machine)
{
	bool is_confirmed = true;
	int end;

	do {
		__u64 low = walk->regs.reg[machine->sp];
		const struct kstrobe_rule *rule = NULL;

		end = kstrobe_walk_enter(walk, machine, &rule);
		if (rule && rule->kind == KSTROBE_RULE_ROOT)
			end = KSTROBE_END_ROOT;
		if (end && end != KSTROBE_END_NO_TABLE && end != KSTROBE_END_ANONYMOUS)
			break;

		if (is_confirmed)
			is_confirmed = rule && kstrobe_rule_confirms_link(walk, machine, rule);
		if (is_confirmed)
			end = kstrobe_step(walk, machine, rule);
		else
			end = kstrobe_step_frame_pointer(walk, machine);
		if (!end)
			end = kstrobe_walk_merge(walk, machine, low);
	} while (!end);

	if (!is_confirmed && (end == KSTROBE_END_ROOT || end == KSTROBE_END_BAD_FRAME))
		return KSTROBE_END_FRAME_POINTER;
	return end;
}

#endif
