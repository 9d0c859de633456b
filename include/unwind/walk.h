/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks a user stack by tables. It takes no lock, allocates nothing, and stores
 * a frame in each round, so the room for frames bounds its work.
 *
 * The file that includes this defines kstrobe_code_locate(), and the reads of
 * step.h.
 */
#ifndef KSTROBE_UNWIND_WALK_H
#define KSTROBE_UNWIND_WALK_H

#include "lookup.h"
#include "step.h"

/*
 * Fills in @place and returns KSTROBE_WALK_ON for a pc in a file with a table.
 * Otherwise it returns why not: after setting @place->frame for
 * KSTROBE_END_NO_TABLE and KSTROBE_END_ANONYMOUS, and KSTROBE_END_BAD_FRAME if
 * there is no code at @pc.
 */
static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_place *place);

/* NULL if @pc is not in a file with a table. */
static inline const struct kstrobe_rule *kstrobe_rule_at(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_place place;

	if (kstrobe_code_locate(walk, pc, &place))
		return NULL;
	return kstrobe_table_lookup(place.table, KSTROBE_FRAME_OFFSET(place.frame));
}

static inline bool kstrobe_code_in_file(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_place place;
	int end = kstrobe_code_locate(walk, pc, &place);

	return end == KSTROBE_WALK_ON || end == KSTROBE_END_NO_TABLE;
}

static __always_inline enum kstrobe_shape kstrobe_rule_shape(const struct kstrobe_rule *rule,
							     const struct kstrobe_machine *machine)
{
	if (rule->kind != KSTROBE_RULE_OFFSET || rule->flags & KSTROBE_RULE_INTERRUPTS ||
	    rule->cfa_offset <= 0 || rule->where[KSTROBE_SAVED_RA] != KSTROBE_WHERE_CFA ||
	    rule->offset[KSTROBE_SAVED_RA] >= 0 ||
	    rule->where[KSTROBE_SAVED_FP] > KSTROBE_WHERE_CFA ||
	    rule->where[KSTROBE_SAVED_BX] > KSTROBE_WHERE_CFA)
		return KSTROBE_SHAPE_OTHER;
	if (rule->cfa_reg == machine->sp)
		return KSTROBE_SHAPE_SP;
	return rule->cfa_reg == machine->fp ? KSTROBE_SHAPE_FP : KSTROBE_SHAPE_OTHER;
}

/*
 * Code at an entry point need not say that it has no caller. A step from it then
 * lands on the initial stack, with argc or an empty link register for an address.
 */
static __always_inline bool kstrobe_walk_past_entry(const struct kstrobe_walk *walk,
						    const struct kstrobe_machine *machine)
{
	const struct kstrobe_regs *regs = &walk->regs;

	if (machine->link == KSTROBE_NO_REG)
		return regs->reg[machine->sp] == regs->entry_sp + 8 && !regs->flags;
	return regs->reg[machine->sp] == regs->entry_sp && regs->pc == (__u64)-1;
}

/*
 * Stores the current frame, and finds its rule. A return address that points at
 * no code is not stored: it would be an invented frame.
 */
static __always_inline int kstrobe_walk_enter(struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine,
					      const struct kstrobe_rule **rule)
{
	bool interrupted = walk->regs.flags & KSTROBE_REGS_INTERRUPTED;
	__u64 pc = walk->regs.pc;
	struct kstrobe_cached *cached = kstrobe_cache_slot(walk->cache, pc);

	if (kstrobe_walk_past_entry(walk, machine))
		return KSTROBE_END_ROOT;
	if (walk->next >= walk->limit)
		return KSTROBE_END_DEPTH;

	if (cached->pc != pc || cached->tag != walk->tag) {
		struct kstrobe_place place = { 0, NULL };
		int end = kstrobe_code_locate(walk, pc, &place);

		if (end == KSTROBE_END_NO_TABLE || end == KSTROBE_END_ANONYMOUS)
			*walk->next++ = place.frame;
		else if (end && interrupted && KSTROBE_FRAME_KIND(pc) == KSTROBE_FRAME_ADDRESS)
			*walk->next++ = pc;
		if (end)
			return end;

		cached->pc = pc;
		cached->tag = walk->tag;
		cached->frame = place.frame;
		cached->rule =
			*kstrobe_table_lookup(place.table, KSTROBE_FRAME_OFFSET(place.frame));
		cached->keep = kstrobe_rule_keeps(&cached->rule, machine);
		cached->shape = kstrobe_rule_shape(&cached->rule, machine);
	}

	/* A handler returns to the start of the trampoline, with no call before it. */
	*walk->next++ = cached->frame + (cached->rule.kind == KSTROBE_RULE_SIGNAL && !interrupted);
	*rule = &cached->rule;
	return KSTROBE_WALK_ON;
}

/*
 * Crosses as many frames as are cached and of a common shape. It stops short of
 * any other, and of any trouble, and leaves that frame to kstrobe_step().
 */
static __always_inline void kstrobe_walk_warm(struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine)
{
	__u64 pc = walk->regs.pc, sp = walk->regs.reg[machine->sp];
	__u64 fp_slot = walk->fp_slot, bx_slot = walk->bx_slot;
	const __u64 tag = walk->tag, mask = walk->regs.address_mask;
	struct kstrobe_rule_cache *cache = walk->cache;
	__u64 *next = walk->next, *limit = walk->limit;
	__u32 known = walk->regs.known;

	if (!kstrobe_stack_open(walk))
		return;
	while (next < limit) {
		const struct kstrobe_cached *cached = kstrobe_cache_slot(cache, pc);
		const struct kstrobe_rule *rule = &cached->rule;
		__u64 cfa, ra;

		if (unlikely(cached->pc != pc || cached->tag != tag))
			break;
		if (likely(cached->shape == KSTROBE_SHAPE_SP)) {
			cfa = sp + (__u64)(__s64)rule->cfa_offset;
		} else {
			if (cached->shape != KSTROBE_SHAPE_FP || !fp_slot ||
			    !kstrobe_stack_read(walk, fp_slot, &cfa))
				break;
			cfa = kstrobe_strip(machine, cfa + (__u64)(__s64)rule->cfa_offset, mask);
			if (cfa <= sp)
				break;
		}
		if (!kstrobe_stack_read(walk, cfa + (__u64)(__s64)rule->offset[KSTROBE_SAVED_RA],
					&ra))
			break;

		*next++ = cached->frame;
		known &= cached->keep;
		if (rule->where[KSTROBE_SAVED_FP])
			fp_slot = cfa + (__u64)(__s64)rule->offset[KSTROBE_SAVED_FP];
		if (machine->bx != KSTROBE_NO_REG && rule->where[KSTROBE_SAVED_BX])
			bx_slot = cfa + (__u64)(__s64)rule->offset[KSTROBE_SAVED_BX];
		sp = cfa;
		pc = kstrobe_strip(machine, ra, mask) - 1;
	}
	kstrobe_stack_close(walk);

	if (next == walk->next)
		return;
	walk->next = next;
	walk->fp_slot = fp_slot;
	walk->bx_slot = bx_slot;
	walk->regs.pc = pc;
	walk->regs.known = known;
	walk->regs.flags = 0;
	walk->regs.reg[machine->sp] = sp;
}

/*
 * Returns an enum kstrobe_end. After KSTROBE_END_NO_TABLE, @walk stands at the
 * last frame stored: to go on once there is a table, take that frame back and
 * call again.
 */
static __always_inline int kstrobe_walk_tables(struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine)
{
	const struct kstrobe_rule *rule;
	int end;

	do {
		kstrobe_walk_warm(walk, machine);
		end = kstrobe_walk_enter(walk, machine, &rule);
		if (!end)
			end = kstrobe_step(walk, machine, rule);
	} while (!end);
	return end;
}

#endif
