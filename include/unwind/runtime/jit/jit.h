/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Crosses the code of any JIT that keeps frame pointers.
 *
 * Nothing describes such code, so each link is a guess. If the frames above a link turn out to lead
 * nowhere, they are taken back at the end of the walk. A reader that can read the code has the walk
 * deferred instead, and goes on with proof.h.
 */
#ifndef KSTROBE_UNWIND_RUNTIME_JIT_H
#define KSTROBE_UNWIND_RUNTIME_JIT_H

#include "../../frame_pointer.h"
#include "../../opcodes.h"
#include "../memory.h"

/*
 * A link register that points this near to the pc is taken to be left from the function's own call.
 */
#define KSTROBE_JIT_OWN_CODE 4096ULL

struct kstrobe_jit_walk {
	__u64 *unconfirmed;	/* the first frame above the last link that was guessed, or NULL */
	bool may_skip_caller;	/* the leaf may have had no record, which would hide its caller */
};

static inline void kstrobe_jit_walk_init(struct kstrobe_jit_walk *jit)
{
	jit->unconfirmed = NULL;
	jit->may_skip_caller = false;
}

/*
 * Returns whether an interrupted function has no record. Its return address is then still where the
 * call left it. But an address may also be left there from a call that the function made itself.
 */
static inline bool kstrobe_jit_leaf_lacks_record(struct kstrobe_jit_walk *jit,
						 struct kstrobe_walk *walk,
						 const struct kstrobe_machine *machine)
{
	__u64 link, recorded, fp, pc = walk->regs.pc, sp = walk->regs.reg[machine->sp];
	const struct kstrobe_rule entry = kstrobe_rule_at_entry(machine);

	if (kstrobe_walk_return_address(walk, machine, &entry, sp + (__u64)entry.cfa_offset, &link))
		return false;
	link &= walk->regs.address_mask;
	if (!kstrobe_code_exists(walk, link - 1))
		return false;
	if (!kstrobe_walk_read_record(walk, machine, &fp, &recorded) ||
	    !kstrobe_code_exists(walk, recorded - 1))
		return kstrobe_code_in_file(walk, link - 1);

	if (machine->link != KSTROBE_NO_REG) {
		if (kstrobe_code_in_file(walk, link - 1) != kstrobe_code_in_file(walk, pc))
			return link != recorded;
		if (link == recorded || link - pc + KSTROBE_JIT_OWN_CODE < 2 * KSTROBE_JIT_OWN_CODE)
			return false;
	}
	jit->may_skip_caller = true;
	return false;
}

static inline int kstrobe_jit_step(struct kstrobe_jit_walk *jit, struct kstrobe_walk *walk,
				   const struct kstrobe_machine *machine)
{
	const struct kstrobe_rule entry = kstrobe_rule_at_entry(machine);
	enum kstrobe_record_state state = KSTROBE_RECORD_UNKNOWN;
	struct kstrobe_regs *regs = &walk->regs;
	int end;

	if (regs->flags & KSTROBE_REGS_INTERRUPTED) {
		__u32 code = (__u32)kstrobe_memory_read_unaligned(&walk->memory, regs->pc);

		state = kstrobe_record_state(machine, code);
		if (state == KSTROBE_RECORD_UNKNOWN &&
		    kstrobe_jit_leaf_lacks_record(jit, walk, machine))
			state = KSTROBE_RECORD_ABSENT;
	}
	if (state == KSTROBE_RECORD_ABSENT)
		return kstrobe_step_call(walk, machine, &entry);
	if (state == KSTROBE_RECORD_AT_SP)
		regs->reg[machine->fp] = regs->reg[machine->sp];

	end = kstrobe_step_frame_pointer(walk, machine);
	if (!end && !machine->record.ends_frame)
		regs->flags = KSTROBE_REGS_LOOSE_SP;
	return end;
}

/*
 * Moves a walk that has stopped with @end in generated code to that code's caller. A process that
 * has a JIT may also keep such code in a file, where it has no rule. Returns KSTROBE_WALK_DECLINED,
 * KSTROBE_WALK_ON or an enum kstrobe_end.
 */
static inline int kstrobe_jit_cross(struct kstrobe_jit_walk *jit, struct kstrobe_walk *walk,
				    const struct kstrobe_machine *machine, int end)
{
	__u64 low = walk->regs.reg[machine->sp];

	if (walk->defers_jit && walk->has_unknown_jit) {
		walk->sample_flags |= KSTROBE_SAMPLE_JIT;
		return KSTROBE_END_DEFERRED;
	}
	if (end == KSTROBE_END_ANONYMOUS)
		walk->sample_flags |= KSTROBE_SAMPLE_JIT;
	else if (!walk->has_unknown_jit)
		return KSTROBE_WALK_DECLINED;
	if (kstrobe_jit_step(jit, walk, machine))
		return KSTROBE_WALK_DECLINED;

	walk->sample_flags |= KSTROBE_SAMPLE_JIT;
	kstrobe_walk_fix_loose_sp(walk, machine);
	end = kstrobe_walk_merge(walk, machine, low);
	jit->unconfirmed = walk->next;
	return end;
}

/* Notes that the links so far have led to a real frame. */
static inline void kstrobe_jit_confirm(struct kstrobe_jit_walk *jit)
{
	jit->unconfirmed = NULL;
}

/* Takes back the frames above a link that led nowhere, and returns how the whole walk has ended. */
static inline int kstrobe_jit_end(const struct kstrobe_jit_walk *jit, struct kstrobe_walk *walk,
				  int end)
{
	if (jit->unconfirmed && (end == KSTROBE_END_BAD_FRAME || end == KSTROBE_END_UNREADABLE)) {
		walk->next = jit->unconfirmed;
		return KSTROBE_END_ANONYMOUS;
	}
	/* A stack that may lack a frame is not whole, and no table could make it so. */
	if (jit->may_skip_caller && (end == KSTROBE_END_ROOT || end == KSTROBE_END_NO_TABLE))
		return KSTROBE_END_ANONYMOUS;
	return end;
}

#endif
