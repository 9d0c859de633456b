/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks a user stack by frame pointers.
 *
 * The chain cannot show that it skipped a function with no frame record, nor
 * tell a root from a register that happens to be zero. So where tables exist,
 * they vouch for each link, and cross the interrupted frame, whose record may be
 * unbuilt. A stack is whole only if they vouched for all of it.
 */
#ifndef KSTROBE_UNWIND_FRAME_POINTER_H
#define KSTROBE_UNWIND_FRAME_POINTER_H

#include "opcodes.h"
#include "walk.h"

static __always_inline bool kstrobe_rule_vouches(struct kstrobe_walk *walk,
						 const struct kstrobe_machine *machine,
						 const struct kstrobe_rule *rule)
{
	__s64 fp_offset = rule->offset[KSTROBE_SAVED_FP];
	__u64 cfa, fp;

	if (rule->kind < KSTROBE_RULE_OFFSET)
		return rule->kind == KSTROBE_RULE_SIGNAL;
	if (walk->regs.flags & KSTROBE_REGS_INTERRUPTED)
		return true;
	return rule->where[KSTROBE_SAVED_FP] == KSTROBE_WHERE_CFA &&
	       rule->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_CFA &&
	       rule->offset[KSTROBE_SAVED_RA] == fp_offset + KSTROBE_FRAME_RECORD_RA &&
	       !kstrobe_walk_cfa(walk, machine, rule, &cfa) &&
	       !kstrobe_walk_reg(walk, machine, machine->fp, &fp) &&
	       (fp & walk->regs.address_mask) == cfa + (__u64)fp_offset;
}

/* Finds the record at the frame pointer, and reads its return address. */
static __always_inline bool kstrobe_walk_record(struct kstrobe_walk *walk,
						const struct kstrobe_machine *machine, __u64 *fp,
						__u64 *ra)
{
	if (kstrobe_walk_reg(walk, machine, machine->fp, fp))
		return false;
	*fp &= walk->regs.address_mask;
	if (*fp % 8 || *fp < walk->regs.reg[machine->sp] ||
	    kstrobe_walk_load(walk, *fp + KSTROBE_FRAME_RECORD_RA, ra))
		return false;
	*ra &= walk->regs.address_mask;
	return true;
}

/* On arm64, the new sp is only a lower bound: locals lie above the record. */
static __always_inline int kstrobe_step_frame_pointer(struct kstrobe_walk *walk,
						      const struct kstrobe_machine *machine)
{
	struct kstrobe_regs *regs = &walk->regs;
	__u64 fp, ra;

	if (!kstrobe_walk_record(walk, machine, &fp, &ra))
		return KSTROBE_END_FRAME_POINTER;

	walk->fp_slot = fp;
	walk->bx_slot = 0;
	regs->known = kstrobe_reg_bit(machine->sp);
	regs->reg[machine->sp] = fp + KSTROBE_FRAME_RECORD_SIZE;
	regs->pc = ra - 1;
	regs->flags = 0;
	return KSTROBE_WALK_ON;
}

/* Returns an enum kstrobe_end. */
static __always_inline int kstrobe_walk_frame_pointers(struct kstrobe_walk *walk,
						       const struct kstrobe_machine *machine)
{
	bool vouched = true;
	int end;

	do {
		const struct kstrobe_rule *rule = NULL;

		end = kstrobe_walk_enter(walk, machine, &rule);
		if (rule && rule->kind == KSTROBE_RULE_ROOT)
			end = KSTROBE_END_ROOT;
		if (end && end != KSTROBE_END_NO_TABLE && end != KSTROBE_END_ANONYMOUS)
			break;

		vouched = vouched && rule && kstrobe_rule_vouches(walk, machine, rule);
		if (vouched)
			end = kstrobe_step(walk, machine, rule);
		else
			end = kstrobe_step_frame_pointer(walk, machine);
	} while (!end);

	if (!vouched && (end == KSTROBE_END_ROOT || end == KSTROBE_END_BAD_FRAME))
		return KSTROBE_END_FRAME_POINTER;
	return end;
}

#endif
