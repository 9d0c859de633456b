/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Steps from a frame to its caller's, by any rule.
 *
 * The file that includes this defines the four functions below. Reads happen only between an open
 * and a close, and nothing else is called meanwhile, so the kernel can leave user access open over
 * a run of frames. A read has a @size of 4 or 8 bytes, and extends its value with zeros. If the
 * open or the read fails, kstrobe_stack_retry() may still get the value by a slower way. It returns
 * KSTROBE_WALK_ON, or the enum kstrobe_end that says why the address cannot be read.
 */
#ifndef KSTROBE_UNWIND_STEP_H
#define KSTROBE_UNWIND_STEP_H

#include "lookup.h"
#include "state.h"

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk);
static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address, __u32 size,
					       __u64 *value);
static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk);
static inline int kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u32 size,
				      __u64 *value);

/* Removes a pointer's tag and signature. This costs nothing on a machine that has neither. */
static __always_inline __u64 kstrobe_strip(const struct kstrobe_machine *machine, __u64 pointer,
					   __u64 mask)
{
	return machine->has_pointer_tags ? pointer & mask : pointer;
}

/* This and the three after it return KSTROBE_WALK_ON, or an enum kstrobe_end. */
static __always_inline int kstrobe_walk_read(struct kstrobe_walk *walk, __u64 address, __u32 size,
					     __u64 *value)
{
	bool is_read = kstrobe_stack_open(walk);

	address &= walk->regs.address_mask;
	if (is_read) {
		is_read = kstrobe_stack_read(walk, address, size, value);
		kstrobe_stack_close(walk);
	}
	return is_read ? KSTROBE_WALK_ON : kstrobe_stack_retry(walk, address, size, value);
}

static inline int kstrobe_walk_read_32(struct kstrobe_walk *walk, __u64 address, __u64 *value)
{
	return kstrobe_walk_read(walk, address, 4, value);
}

static inline int kstrobe_walk_read_64(struct kstrobe_walk *walk, __u64 address, __u64 *value)
{
	return kstrobe_walk_read(walk, address, 8, value);
}

static __always_inline int kstrobe_walk_read_word(struct kstrobe_walk *walk,
						  const struct kstrobe_machine *machine,
						  __u64 address, __u64 *value)
{
	if (machine->word_size == 4)
		return kstrobe_walk_read_32(walk, address, value);
	return kstrobe_walk_read_64(walk, address, value);
}

/* Gets the value that a register has in the current frame. */
static __always_inline int kstrobe_walk_reg(struct kstrobe_walk *walk,
					    const struct kstrobe_machine *machine, __u32 reg,
					    __u64 *value)
{
	if (reg == machine->fp && walk->fp_slot)
		return kstrobe_walk_read_word(walk, machine, walk->fp_slot, value);
	if (reg == machine->bx && walk->bx_slot)
		return kstrobe_walk_read_word(walk, machine, walk->bx_slot, value);
	if (!(walk->regs.known & kstrobe_reg_bit(reg)))
		return KSTROBE_END_UNSUPPORTED;
	*value = walk->regs.reg[reg];
	return KSTROBE_WALK_ON;
}

/* Does the loads that a rule asks for. @base comes in as the value of the rule's register. */
static __always_inline int kstrobe_walk_load_cfa(struct kstrobe_walk *walk,
						 const struct kstrobe_machine *machine,
						 const struct kstrobe_rule *rule, __u64 *base)
{
	__u64 index = 0, depth = 0, first = (__u64)(__s64)rule->cfa_offset, second = rule->cfa_index;
	int end = KSTROBE_WALK_ON;

	if (rule->kind == KSTROBE_RULE_LOCKSTEP) {
		end = kstrobe_walk_reg(walk, machine, rule->cfa_index, &index);
		*base += (index + first) & KSTROBE_LOCKSTEP_MASK;
		return end;
	}
	if (rule->kind == KSTROBE_RULE_GO_TLS) {
		end = kstrobe_walk_read_word(walk, machine, walk->thread_pointer + first, base);
		first = KSTROBE_GOROUTINE_THREAD * (__u64)machine->word_size;
	}
	if (rule->kind == KSTROBE_RULE_LOAD_INDEXED)
		end = kstrobe_walk_reg(walk, machine, rule->cfa_index, &index);
	if (rule->kind == KSTROBE_RULE_GO_DEPTH) {
		end = kstrobe_walk_read_word(walk, machine, *base + rule->cfa_index, &depth);
		second = KSTROBE_GOROUTINE_STACK_TOP * (__u64)machine->word_size;
	}
	if (!end)
		end = kstrobe_walk_read_word(walk, machine, *base + first + machine->word_size * index,
					     base);
	if (!end && rule->kind >= KSTROBE_RULE_LOAD_TWICE)
		end = kstrobe_walk_read_word(walk, machine, *base + second, base);
	if (!end && rule->kind >= KSTROBE_RULE_GO_THREAD)
		end = kstrobe_walk_read_word(walk, machine, *base + KSTROBE_GOROUTINE_SAVED_SP *
					     (__u64)machine->word_size, base);
	*base += rule->cfa_addend - depth;
	return end;
}

/* Computes the canonical frame address (CFA), from which a rule finds the caller's values. */
static __always_inline int kstrobe_walk_cfa(struct kstrobe_walk *walk,
					    const struct kstrobe_machine *machine,
					    const struct kstrobe_rule *rule, __u64 *cfa)
{
	__u64 base;
	int end = kstrobe_walk_reg(walk, machine, rule->cfa_reg, &base);

	if (end)
		return end;
	if (likely(rule->kind == KSTROBE_RULE_OFFSET))
		base += (__u64)(__s64)rule->cfa_offset;
	else
		end = kstrobe_walk_load_cfa(walk, machine, rule, &base);
	*cfa = kstrobe_strip(machine, base, walk->regs.address_mask);
	return end;
}

/*
 * One of the caller's values. It lies at @slot if that is set, and otherwise is @value if @known.
 */
struct kstrobe_saved_value {
	__u64 slot;
	__u64 value;
	bool known;
};

/* Looks for a value that the rule does not leave in its own register. */
static __always_inline struct kstrobe_saved_value
kstrobe_walk_find_saved(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
			const struct kstrobe_rule *rule, int which, __u64 cfa)
{
	__u64 offset = (__u64)(__s64)rule->offset[which], base;
	struct kstrobe_saved_value found = { .known = false };
	__u32 where = rule->where[which];

	switch (where) {
	case KSTROBE_WHERE_CFA:
		found.slot = cfa + offset;
		break;
	case KSTROBE_WHERE_SP:
		found.slot = walk->regs.reg[machine->sp] + offset;
		break;
	case KSTROBE_WHERE_REGISTER:
		found.known = !kstrobe_walk_reg(walk, machine, (__u32)offset, &found.value);
		break;
	case KSTROBE_WHERE_SAME:
	case KSTROBE_WHERE_LOST:
		break;
	default:
		if (!kstrobe_walk_reg(walk, machine, where == KSTROBE_WHERE_FP ? machine->fp :
				      where - KSTROBE_WHERE_BASED, &base))
			found.slot = base + offset;
	}
	found.slot = kstrobe_strip(machine, found.slot, walk->regs.address_mask);
	return found;
}

static __always_inline void kstrobe_walk_restore_reg(struct kstrobe_walk *walk, __u32 reg,
						     __u64 *slot,
						     const struct kstrobe_saved_value *found)
{
	*slot = found->slot;
	walk->regs.reg[reg] = found->value;
	walk->regs.known &= ~kstrobe_reg_bit(reg);
	if (found->known)
		walk->regs.known |= kstrobe_reg_bit(reg);
}

static __always_inline __u32 kstrobe_tracked_regs(const struct kstrobe_machine *machine)
{
	return kstrobe_reg_bit(machine->sp) | kstrobe_reg_bit(machine->fp) |
	       kstrobe_reg_bit(machine->bx);
}

/*
 * Returns the registers that hold across a step. A rule that rests on a scratch register
 * at a call promises that the callee leaves it alone, unless the callee saves it.
 * The call itself overwrote the link register.
 */
static __always_inline __u32 kstrobe_rule_keeps(const struct kstrobe_rule *rule,
						const struct kstrobe_machine *machine)
{
	if (rule->flags & KSTROBE_RULE_SAVES_OTHERS)
		return kstrobe_tracked_regs(machine);
	return ~kstrobe_reg_bit(machine->link);
}

static __always_inline int kstrobe_walk_return_address(struct kstrobe_walk *walk,
						       const struct kstrobe_machine *machine,
						       const struct kstrobe_rule *rule, __u64 cfa,
						       __u64 *ra)
{
	struct kstrobe_saved_value found;

	if (rule->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_SAME)
		return kstrobe_walk_reg(walk, machine, machine->link, ra);

	found = kstrobe_walk_find_saved(walk, machine, rule, KSTROBE_SAVED_RA, cfa);
	if (found.slot)
		return kstrobe_walk_read_word(walk, machine, found.slot, ra);
	*ra = found.value;
	return found.known ? KSTROBE_WALK_ON : KSTROBE_END_UNSUPPORTED;
}

/* Returns the bit of the register that holds the return address or points to it, if it is a spare one. */
static __always_inline __u32 kstrobe_return_address_reg(const struct kstrobe_rule *rule)
{
	__u32 where = rule->where[KSTROBE_SAVED_RA];

	if (likely(where < KSTROBE_WHERE_REGISTER))
		return 0;
	return kstrobe_reg_bit(where == KSTROBE_WHERE_REGISTER ? (__u32)rule->offset[KSTROBE_SAVED_RA] :
			       where - KSTROBE_WHERE_BASED);
}

/*
 * Returns whether a step to @cfa makes progress. A frame that made a call has a size, unless its
 * return address is kept elsewhere. A frame that is not based on sp may lie on another stack.
 */
static __always_inline bool kstrobe_step_advances(const struct kstrobe_regs *regs,
						  const struct kstrobe_machine *machine,
						  const struct kstrobe_rule *rule, __u64 cfa)
{
	__u64 sp = regs->reg[machine->sp];

	if (cfa == sp)
		return regs->flags & KSTROBE_REGS_INTERRUPTED || kstrobe_return_address_reg(rule);
	return cfa > sp || rule->kind != KSTROBE_RULE_OFFSET || rule->cfa_reg != machine->sp;
}

/*
 * The caller's frame lies above the return address. glibc's resolver for arm64 has
 * CFI that leaves out the 16 bytes that the PLT pushed, yet finds x30 in them.
 */
static __always_inline __u64 kstrobe_caller_sp(const struct kstrobe_machine *machine,
					       const struct kstrobe_rule *rule, __u64 cfa)
{
	__s32 offset = rule->offset[KSTROBE_SAVED_RA];

	if (rule->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_CFA && offset >= 0)
		return cfa + (__u64)offset + machine->word_size;
	return cfa;
}

static __always_inline int kstrobe_step_call(struct kstrobe_walk *walk,
					     const struct kstrobe_machine *machine,
					     const struct kstrobe_rule *rule)
{
	struct kstrobe_regs *regs = &walk->regs;
	struct kstrobe_saved_value fp, bx;
	__u64 cfa, ra, link;
	int end;

	end = kstrobe_walk_cfa(walk, machine, rule, &cfa);
	if (end)
		return end;
	if (!kstrobe_step_advances(regs, machine, rule, kstrobe_caller_sp(machine, rule, cfa)))
		return KSTROBE_END_BAD_FRAME;
	end = kstrobe_walk_return_address(walk, machine, rule, cfa, &ra);
	if (end)
		return end;

	/*
	 * Both registers are found before either changes, since one may be saved relative to the
	 * other.
	 */
	fp = kstrobe_walk_find_saved(walk, machine, rule, KSTROBE_SAVED_FP, cfa);
	bx = kstrobe_walk_find_saved(walk, machine, rule, KSTROBE_SAVED_BX, cfa);
	regs->known &= kstrobe_rule_keeps(rule, machine);
	/* A register gives one return address: a second use would repeat the frame. */
	regs->known &= ~kstrobe_return_address_reg(rule) | kstrobe_reg_bit(machine->sp);
	if (rule->where[KSTROBE_SAVED_FP] != KSTROBE_WHERE_SAME)
		kstrobe_walk_restore_reg(walk, machine->fp, &walk->fp_slot, &fp);
	if (machine->bx != KSTROBE_NO_REG && rule->where[KSTROBE_SAVED_BX] != KSTROBE_WHERE_SAME)
		kstrobe_walk_restore_reg(walk, machine->bx, &walk->bx_slot, &bx);

	if (machine->link != KSTROBE_NO_REG && unlikely(rule->flags & KSTROBE_RULE_SAVES_LINK) &&
	    !kstrobe_walk_read_word(walk, machine, cfa + (__u64)KSTROBE_SAVED_LINK_OFFSET, &link)) {
		regs->reg[machine->link % KSTROBE_NR_REGS] = link;
		regs->known |= kstrobe_reg_bit(machine->link);
	}

	regs->reg[machine->sp] = kstrobe_caller_sp(machine, rule, cfa);
	regs->flags = rule->flags & KSTROBE_RULE_INTERRUPTS ? KSTROBE_REGS_INTERRUPTED : 0;
	regs->pc = kstrobe_strip(machine, ra, regs->address_mask) - !regs->flags;
	return KSTROBE_WALK_ON;
}

/* Takes every register from a signal frame, or from a ucontext_t like the one in such a frame. */
static __always_inline int kstrobe_step_context(struct kstrobe_walk *walk,
						const struct kstrobe_machine *machine,
						const struct kstrobe_rule *rule)
{
	struct kstrobe_regs *regs = &walk->regs;
	__u64 frame = regs->reg[machine->sp];
	int end, reg;

	if (rule->kind == KSTROBE_RULE_CONTEXT) {
		end = kstrobe_walk_reg(walk, machine, rule->cfa_reg, &frame);
		if (end)
			return end;
		frame -= machine->signal_context;
	}
	frame += (__u64)(__s64)rule->cfa_offset;
	end = kstrobe_walk_read_word(walk, machine, frame + machine->signal_pc, &regs->pc);
	for (reg = 0; !end && reg < machine->nr_regs; reg++)
		end = kstrobe_walk_read_word(walk, machine, frame + machine->signal_reg[reg],
					     &regs->reg[reg]);

	regs->reg[machine->sp] &= regs->address_mask;
	regs->known = kstrobe_all_regs(machine);
	regs->flags = KSTROBE_REGS_INTERRUPTED | KSTROBE_REGS_FROM_CONTEXT;
	walk->fp_slot = 0;
	walk->bx_slot = 0;
	return end;
}

/* Returns the rule that holds at a function's entry, and throughout a leaf that has no frame. */
static inline struct kstrobe_rule kstrobe_rule_at_entry(const struct kstrobe_machine *machine)
{
	struct kstrobe_rule rule = { .kind = KSTROBE_RULE_OFFSET, .cfa_reg = machine->sp };

	if (machine->call_pushes) {
		rule.cfa_offset = machine->call_pushes;
		rule.where[KSTROBE_SAVED_RA] = KSTROBE_WHERE_CFA;
		rule.offset[KSTROBE_SAVED_RA] = -machine->call_pushes;
	}
	return rule;
}

/* Moves to the caller's frame, or says why it cannot. */
static __always_inline int kstrobe_step(struct kstrobe_walk *walk,
					const struct kstrobe_machine *machine,
					const struct kstrobe_rule *rule)
{
	if (rule->kind == KSTROBE_RULE_ROOT ||
	    (unlikely(rule->flags & KSTROBE_RULE_CLONED) && walk->regs.known & 1 && !walk->regs.reg[0]))
		return KSTROBE_END_ROOT;
	if (kstrobe_rule_has_cfa(rule))
		return kstrobe_step_call(walk, machine, rule);
	if (rule->kind >= KSTROBE_RULE_SIGNAL)
		return kstrobe_step_context(walk, machine, rule);
	return rule->kind == KSTROBE_RULE_NONE ? KSTROBE_END_NO_RULE : KSTROBE_END_UNSUPPORTED;
}

/* Reads the saved registers into @walk->regs, which then describes the frame alone. */
static __always_inline void kstrobe_walk_load_saved_regs(struct kstrobe_walk *walk,
							 const struct kstrobe_machine *machine)
{
	struct kstrobe_saved_value found = { .known = false };

	found.known = !kstrobe_walk_reg(walk, machine, machine->fp, &found.value);
	kstrobe_walk_restore_reg(walk, machine->fp, &walk->fp_slot, &found);
	if (machine->bx != KSTROBE_NO_REG) {
		found.known = !kstrobe_walk_reg(walk, machine, machine->bx, &found.value);
		kstrobe_walk_restore_reg(walk, machine->bx, &walk->bx_slot, &found);
	}
}

#endif
