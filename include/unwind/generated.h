/* SPDX-License-Identifier: GPL-2.0-only */
/* Carries a walk through code that a JIT made, by frame pointers. */
#ifndef KSTROBE_UNWIND_GENERATED_H
#define KSTROBE_UNWIND_GENERATED_H

#include "frame_pointer.h"

/* A link register that points this near to the pc is taken to be left from a call. */
#define KSTROBE_OWN_CODE 4096ULL

/* Starts out zeroed. */
struct kstrobe_crossing {
	__u64 *trusted;		/* the frames up to the last that was crossed; NULL if none was */
	bool in_doubt;		/* a leaf may have had no record, and so hidden its caller */
};

/* The rule for a leaf with no record. */
static inline struct kstrobe_rule kstrobe_rule_bare(const struct kstrobe_machine *machine)
{
	struct kstrobe_rule rule = { .kind = KSTROBE_RULE_OFFSET, .cfa_reg = machine->sp };

	if (machine->link == KSTROBE_NO_REG) {
		rule.cfa_offset = 8;
		rule.where[KSTROBE_SAVED_RA] = KSTROBE_WHERE_CFA;
		rule.offset[KSTROBE_SAVED_RA] = -8;
	}
	return rule;
}

static inline bool kstrobe_is_return_address(struct kstrobe_walk *walk, __u64 address)
{
	struct kstrobe_place place;

	return kstrobe_code_locate(walk, address - 1, &place) != KSTROBE_END_BAD_FRAME;
}

/*
 * Whether an interrupted function has no record. The link register, or the top of x86_64's stack,
 * then has its return address. But one may also be left there from a call that it made itself.
 */
static inline bool kstrobe_leaf_is_bare(struct kstrobe_walk *walk,
					const struct kstrobe_machine *machine,
					struct kstrobe_crossing *crossing)
{
	__u64 link, recorded, fp, pc = walk->regs.pc, sp = walk->regs.reg[machine->sp];
	const struct kstrobe_rule bare = kstrobe_rule_bare(machine);

	if (kstrobe_walk_return(walk, machine, &bare, sp + (__u64)bare.cfa_offset, &link))
		return false;
	link &= walk->regs.address_mask;
	if (!kstrobe_is_return_address(walk, link))
		return false;
	if (!kstrobe_walk_record(walk, machine, &fp, &recorded) ||
	    !kstrobe_is_return_address(walk, recorded))
		return kstrobe_code_in_file(walk, link - 1);

	if (machine->link != KSTROBE_NO_REG) {
		if (kstrobe_code_in_file(walk, link - 1) != kstrobe_code_in_file(walk, pc))
			return link != recorded;
		if (link == recorded || link - pc + KSTROBE_OWN_CODE < 2 * KSTROBE_OWN_CODE)
			return false;
	}
	crossing->in_doubt = true;
	return false;
}

static inline int kstrobe_step_generated(struct kstrobe_walk *walk,
					 const struct kstrobe_machine *machine,
					 struct kstrobe_crossing *crossing)
{
	const struct kstrobe_rule bare = kstrobe_rule_bare(machine);
	enum kstrobe_record_state state = KSTROBE_RECORD_UNKNOWN;
	struct kstrobe_regs *regs = &walk->regs;
	__u64 code;
	int end;

	if (regs->flags & KSTROBE_REGS_INTERRUPTED) {
		if (!kstrobe_walk_load(walk, regs->pc, &code))
			state = kstrobe_record_state(machine, (__u32)code);
		if (state == KSTROBE_RECORD_UNKNOWN &&
		    kstrobe_leaf_is_bare(walk, machine, crossing))
			state = KSTROBE_RECORD_ABSENT;
	}
	if (state == KSTROBE_RECORD_ABSENT)
		return kstrobe_step_call(walk, machine, &bare);
	if (state == KSTROBE_RECORD_AT_SP)
		regs->reg[machine->fp] = regs->reg[machine->sp];

	end = kstrobe_step_frame_pointer(walk, machine);
	if (!end && machine->link != KSTROBE_NO_REG)
		regs->flags = KSTROBE_REGS_LOOSE_SP;
	return end;
}

/* Finds a loose sp from the frame pointer, once the frame's table says where its record is. */
static inline void kstrobe_walk_tighten(struct kstrobe_walk *walk,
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
	sp = (fp & regs->address_mask) - (__u64)(__s64)rule->offset[KSTROBE_SAVED_FP] -
	     (__u64)(__s64)rule->cfa_offset;
	if (sp > regs->reg[machine->sp])
		regs->reg[machine->sp] = sp;
}

/*
 * For a walk that has ended with @end. If its last frame is generated code, this moves it to the
 * caller and returns true. A JIT's runtime may keep such code in a file, where it has no CFI:
 * @has_jit says whether the process has any anonymous code.
 */
static inline bool kstrobe_walk_cross(struct kstrobe_walk *walk,
				      const struct kstrobe_machine *machine, int end, bool has_jit,
				      struct kstrobe_crossing *crossing)
{
	if (end != KSTROBE_END_ANONYMOUS && (end != KSTROBE_END_NO_RULE || !has_jit))
		return false;
	if (kstrobe_step_generated(walk, machine, crossing))
		return false;
	crossing->trusted = walk->next;
	kstrobe_walk_tighten(walk, machine);
	return true;
}

/* Returns how the whole walk ended. Frames above a link that led nowhere are taken back. */
static inline int kstrobe_crossing_end(struct kstrobe_walk *walk,
				       const struct kstrobe_crossing *crossing, int end)
{
	if (crossing->trusted && (end == KSTROBE_END_BAD_FRAME || end == KSTROBE_END_UNREADABLE)) {
		walk->next = crossing->trusted;
		return KSTROBE_END_ANONYMOUS;
	}
	return crossing->in_doubt && (end == KSTROBE_END_ROOT || end == KSTROBE_END_NO_TABLE) ?
	       KSTROBE_END_ANONYMOUS : end;
}

#endif
