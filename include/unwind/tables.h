/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks through native code by its tables, and caches each rule that it looks up.
 *
 * The file that includes this defines kstrobe_code_locate(), and the reads of step.h.
 */
#ifndef KSTROBE_UNWIND_TABLES_H
#define KSTROBE_UNWIND_TABLES_H

#include "opcodes.h"
#include "step.h"

#define KSTROBE_NO_TOP (~0ULL)

/*
 * For a pc in a file with a table, this fills in @info and returns KSTROBE_WALK_ON. For other code
 * it sets @info->frame, and returns KSTROBE_END_NO_TABLE or KSTROBE_END_ANONYMOUS. If there is no
 * code at @pc it returns KSTROBE_END_BAD_FRAME, and if it cannot tell, KSTROBE_END_RANGE_LIMIT.
 */
static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_code_info *info);

/* Returns NULL if @pc is not in a file with a table. */
static inline const struct kstrobe_rule *kstrobe_rule_at(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_code_info info;

	if (kstrobe_code_locate(walk, pc, &info))
		return NULL;
	return kstrobe_table_lookup(info.table, KSTROBE_FRAME_OFFSET(info.frame));
}

static inline bool kstrobe_code_exists(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_code_info info;

	return kstrobe_code_locate(walk, pc, &info) != KSTROBE_END_BAD_FRAME;
}

static inline bool kstrobe_code_in_file(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_code_info info;
	int end = kstrobe_code_locate(walk, pc, &info);

	return end == KSTROBE_WALK_ON || end == KSTROBE_END_NO_TABLE;
}

/* Returns whether the register is either saved below the CFA or left alone. */
static __always_inline bool kstrobe_saved_plainly(const struct kstrobe_rule *rule, int which)
{
	if (rule->offset[which] < 0)
		return rule->where[which] == KSTROBE_WHERE_CFA;
	return rule->where[which] == KSTROBE_WHERE_SAME;
}

/*
 * Returns where such a register is saved. One that is left alone has an offset of zero, and keeps
 * @slot.
 */
static __always_inline __u64 kstrobe_plain_slot(const struct kstrobe_rule *rule, int which,
						__u64 cfa, __u64 slot)
{
	__u64 saved = cfa + (__u64)(__s64)rule->offset[which];

	return saved < cfa ? saved : slot;
}

/* Returns the return address's offset from the CFA. Where calls push it, that is a constant. */
static __always_inline __u64 kstrobe_ra_offset(const struct kstrobe_cached *cached,
					       const struct kstrobe_machine *machine)
{
	if (machine->call_pushes)
		return -(__u64)machine->call_pushes;
	return (__u64)(__s64)cached->rule.offset[KSTROBE_SAVED_RA];
}

static __always_inline enum kstrobe_shape kstrobe_rule_shape(const struct kstrobe_rule *rule,
							     const struct kstrobe_machine *machine)
{
	__s32 ra_offset = rule->offset[KSTROBE_SAVED_RA];

	if (rule->kind != KSTROBE_RULE_OFFSET || rule->flags & ~KSTROBE_RULE_SAVES_OTHERS ||
	    rule->cfa_offset <= 0 || rule->where[KSTROBE_SAVED_RA] != KSTROBE_WHERE_CFA ||
	    (machine->call_pushes ? ra_offset != -machine->call_pushes : ra_offset >= 0) ||
	    !kstrobe_saved_plainly(rule, KSTROBE_SAVED_FP) ||
	    (machine->bx != KSTROBE_NO_REG && !kstrobe_saved_plainly(rule, KSTROBE_SAVED_BX)))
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

	if (machine->call_pushes)
		return regs->reg[machine->sp] == regs->entry_sp + machine->call_pushes &&
		       !regs->flags;
	return regs->reg[machine->sp] == regs->entry_sp && regs->pc == (__u64)-1;
}

/*
 * Returns true if the code shows that no call can have left @address. A wrong rule has then taken
 * some other pointer for a return address. Code that is not in memory shows nothing.
 */
static __always_inline bool kstrobe_walk_refutes_return(struct kstrobe_walk *walk,
							const struct kstrobe_machine *machine,
							__u64 address)
{
	__u32 shift = 8 * (address & 7);
	__u64 code, last = 0;
	bool is_read;

	if (!kstrobe_stack_open(walk))
		return false;
	is_read = kstrobe_stack_read(walk, (address - 8) & ~7ULL, 8, &code) &&
		  kstrobe_stack_read(walk, (address - 1) & ~7ULL, 8, &last);
	kstrobe_stack_close(walk);
	if (!is_read)
		return false;
	if (shift)
		code = code >> shift | last << (64 - shift);
	return !kstrobe_ends_in_call(machine, code) && !kstrobe_ends_in_breakpoint(machine, code);
}

/*
 * Caches the current frame's rule, or ends the walk there. A return address that follows no call
 * is not stored: it would be an invented frame. Only those of roots and signal trampolines are
 * planted without one. The caller has checked the limit.
 */
static __always_inline int kstrobe_walk_cache_rule(struct kstrobe_walk *walk,
						   const struct kstrobe_machine *machine,
						   struct kstrobe_cached **result)
{
	bool interrupted = walk->regs.flags & KSTROBE_REGS_INTERRUPTED;
	struct kstrobe_code_info info = { .table = NULL };
	const struct kstrobe_rule *rule;
	struct kstrobe_cached *cached;
	__u64 pc = walk->regs.pc;
	int end = kstrobe_code_locate(walk, pc, &info);

	if (unlikely(end)) {
		if (end == KSTROBE_END_NO_TABLE || end == KSTROBE_END_ANONYMOUS)
			*walk->next++ = info.frame;
		else if (interrupted && KSTROBE_FRAME_KIND(pc) == KSTROBE_FRAME_ADDRESS)
			*walk->next++ = pc;
		return end;
	}

	if (unlikely(info.table->machine != machine->elf_machine)) {
		*walk->next++ = info.frame;
		return KSTROBE_END_NO_RULE;
	}
	rule = kstrobe_table_lookup(info.table, KSTROBE_FRAME_OFFSET(info.frame));
	if (!interrupted && kstrobe_rule_has_cfa(rule) &&
	    unlikely(kstrobe_walk_refutes_return(walk, machine, pc + 1)))
		return KSTROBE_END_BAD_FRAME;

	cached = kstrobe_cache_evict(walk->cache, pc, interrupted);
	cached->pc = pc;
	cached->key = kstrobe_cache_key(walk->tag, kstrobe_rule_shape(rule, machine));
	cached->frame = info.frame + !!(rule->flags & KSTROBE_RULE_PLANTED);
	cached->caller = cached;
	cached->rule = *rule;
	cached->keep = kstrobe_rule_keeps(rule, machine);
	*result = cached;
	return KSTROBE_WALK_ON;
}

/* Says why the walk ends before the current frame, if it does. */
static __always_inline int kstrobe_walk_check(const struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine)
{
	if (kstrobe_walk_past_entry(walk, machine))
		return KSTROBE_END_ROOT;
	return walk->next >= walk->limit ? KSTROBE_END_DEPTH : KSTROBE_WALK_ON;
}

/*
 * A signal handler returns to the start of its trampoline, so that address has no call before it.
 */
static __always_inline void kstrobe_walk_store(struct kstrobe_walk *walk,
					       const struct kstrobe_cached *cached)
{
	*walk->next++ = cached->frame + (cached->rule.kind == KSTROBE_RULE_SIGNAL &&
					 !(walk->regs.flags & KSTROBE_REGS_INTERRUPTED));
}

/* Stores the current frame, and finds its rule. */
static __always_inline int kstrobe_walk_enter(struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine,
					      const struct kstrobe_rule **rule)
{
	struct kstrobe_cached *cached = kstrobe_cache_find(walk->cache, walk->regs.pc, walk->tag);
	int end = kstrobe_walk_check(walk, machine);

	if (!end && !cached)
		end = kstrobe_walk_cache_rule(walk, machine, &cached);
	if (end)
		return end;
	kstrobe_walk_store(walk, cached);
	*rule = &cached->rule;
	return KSTROBE_WALK_ON;
}

/* If the frame has KSTROBE_SHAPE_FP, finds what its offset is added to. User access is open. */
static __always_inline bool kstrobe_walk_base_on_fp(struct kstrobe_walk *walk,
						    const struct kstrobe_machine *machine,
						    const struct kstrobe_cached *cached,
						    __u64 fp_slot, __u64 sp, __u64 *base)
{
	__u64 offset = (__u64)(__s64)cached->rule.cfa_offset, fp, cfa;

	if (kstrobe_cached_shape(cached) != KSTROBE_SHAPE_FP || !fp_slot ||
	    !kstrobe_stack_read(walk, fp_slot, machine->word_size, &fp))
		return false;
	cfa = kstrobe_strip(machine, fp + offset, walk->regs.address_mask);
	*base = cfa - offset;
	return cfa > sp;
}

/*
 * The warm loop. Starting at the frame of @cached, it crosses frames for as long as they are cached
 * and of a common shape, start no higher than @top, and have return addresses that can be read. Unless it
 * has reached the limit, it returns the entry of the frame at which it stopped, or NULL if that frame
 * has none. A @top that is the constant KSTROBE_NO_TOP costs nothing.
 *
 * A function mostly has the caller that it had before, so the CPU can go on from that
 * entry while the return address is still being read.
 */
static __always_inline struct kstrobe_cached *
kstrobe_walk_warm(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
		  struct kstrobe_cached *cached, __u64 top)
{
	__u64 pc = walk->regs.pc, sp = walk->regs.reg[machine->sp];
	__u64 fp_slot = walk->fp_slot, bx_slot = walk->bx_slot;
	const __u64 sp_key = kstrobe_cache_key(walk->tag, KSTROBE_SHAPE_SP);
	struct kstrobe_cached *callee = cached;
	const __u64 mask = walk->regs.address_mask;
	__u64 *next = walk->next, *limit = walk->limit;
	__u32 known = walk->regs.known;

	if (kstrobe_cached_shape(cached) == KSTROBE_SHAPE_OTHER || next >= limit ||
	    !kstrobe_stack_open(walk))
		return cached;
	do {
		__u64 cfa = sp, ra;

		if (unlikely(cached->pc != pc || cached->key != sp_key)) {
			if (!kstrobe_cached_is(cached, pc, walk->tag)) {
				cached = kstrobe_cache_find(walk->cache, pc, walk->tag);
				if (!cached)
					break;
				callee->caller = cached;
			}
			if (cached->key != sp_key &&
			    !kstrobe_walk_base_on_fp(walk, machine, cached, fp_slot, sp, &cfa))
				break;
		}
		cfa += (__u64)(__s64)cached->rule.cfa_offset;
		if (unlikely(!kstrobe_stack_read(walk, cfa + kstrobe_ra_offset(cached, machine),
						 machine->word_size, &ra)))
			break;

		fp_slot = kstrobe_plain_slot(&cached->rule, KSTROBE_SAVED_FP, cfa, fp_slot);
		if (machine->bx != KSTROBE_NO_REG)
			bx_slot = kstrobe_plain_slot(&cached->rule, KSTROBE_SAVED_BX, cfa, bx_slot);
		known &= cached->keep;
		*next++ = cached->frame;
		sp = cfa;
		pc = kstrobe_strip(machine, ra, mask) - 1;
		callee = cached;
		cached = cached->caller;
	} while (next < limit && sp <= top);
	kstrobe_stack_close(walk);

	if (next == walk->next)
		return cached;
	walk->next = next;
	walk->fp_slot = fp_slot;
	walk->bx_slot = bx_slot;
	walk->regs.pc = pc;
	walk->regs.known = known;
	walk->regs.flags = 0;
	walk->regs.reg[machine->sp] = sp;
	return cached;
}

/*
 * Returns an enum kstrobe_end. After KSTROBE_END_NO_TABLE, KSTROBE_END_NO_RULE and
 * KSTROBE_END_ANONYMOUS, the walk stands at the frame that it stored last.
 */
static __always_inline int kstrobe_walk_tables(struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine)
{
	struct kstrobe_cached *cached = kstrobe_cache_find(walk->cache, walk->regs.pc, walk->tag);
	int end;

	/* A frame's rule is looked up at most once, so at least every second round stores one. */
	for (;;) {
		if (cached)
			cached = kstrobe_walk_warm(walk, machine, cached, KSTROBE_NO_TOP);
		end = kstrobe_walk_check(walk, machine);
		if (end)
			return end;
		if (!cached) {
			end = kstrobe_walk_cache_rule(walk, machine, &cached);
			if (end)
				return end;
			continue;
		}
		kstrobe_walk_store(walk, cached);
		end = kstrobe_step(walk, machine, &cached->rule);
		if (end)
			return end;
		cached = kstrobe_cache_find(walk->cache, walk->regs.pc, walk->tag);
	}
}

#endif
