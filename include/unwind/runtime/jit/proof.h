/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Crosses generated code with evidence for each link. Only a reader does this, on a deferred sample.
 *
 * The reader has listed each address of code that is in the registers or on the stack, with what
 * the code there says about its frame. A link is proved in one of four ways:
 *
 *  - A rule from the code leads to a return address, and no other rule leads to another one.
 *  - The frame pointer leads to a return address, and the frame holds no other. A function with no
 *    record of its own would have left its return address below the record that it inherited,
 *    unless its code shows that it keeps that in a register.
 *  - The code is a stub, and the frame of the caller that is on top of the stack ends just at the frame pointer.
 *  - The frame pointer leads to a return address, and the module has found a script's frame there.
 *
 * Any other link is a guess, and the stack is then not whole.
 */
#ifndef KSTROBE_UNWIND_RUNTIME_JIT_PROOF_H
#define KSTROBE_UNWIND_RUNTIME_JIT_PROOF_H

#include "../../walk.h"
#include "site.h"

struct kstrobe_proof {
	const struct kstrobe_code_site *sites;	/* in the order of kstrobe_site_key() */
	__u32 nr_sites;
	bool has_guessed;
};

static inline const struct kstrobe_code_site *kstrobe_proof_site(const struct kstrobe_proof *proof,
								 __u64 address, bool follows_call)
{
	__u64 key = kstrobe_site_key(address, follows_call);
	__u32 low = 0, high = proof->nr_sites;

	while (low < high) {
		const struct kstrobe_code_site *site = &proof->sites[(low + high) / 2];
		__u64 found = kstrobe_site_key(site->address, site->follows_call);

		if (found == key)
			return site->address == address ? site : NULL;
		if (found < key)
			low = (low + high) / 2 + 1;
		else
			high = (low + high) / 2;
	}
	return NULL;
}

/* Returns the site of the walk's current frame, or NULL. */
static inline const struct kstrobe_code_site *kstrobe_proof_frame(const struct kstrobe_proof *proof,
								  const struct kstrobe_regs *regs)
{
	bool has_called = !(regs->flags & KSTROBE_REGS_INTERRUPTED);
	const struct kstrobe_code_site *site =
		kstrobe_proof_site(proof, regs->pc + has_called, has_called);

	return site ? site : kstrobe_proof_site(proof, regs->pc + has_called, !has_called);
}

/* A signal handler and a fiber return to an address that follows no call. */
static inline bool kstrobe_proof_is_return(const struct kstrobe_proof *proof,
					   struct kstrobe_walk *walk, __u64 address)
{
	const struct kstrobe_rule *rule;

	address &= walk->regs.address_mask;
	if (kstrobe_proof_site(proof, address, true))
		return true;
	rule = kstrobe_proof_site(proof, address, false) ? kstrobe_rule_at(walk, address - 1) : NULL;
	return rule && (rule->kind == KSTROBE_RULE_SIGNAL || rule->flags & KSTROBE_RULE_PLANTED);
}

/* Steps by @rule, or by the frame pointer if that is NULL. Returns false if that is not possible. */
static inline bool kstrobe_proof_step(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
				      const struct kstrobe_rule *rule)
{
	if (rule ? kstrobe_step_call(walk, machine, rule) : kstrobe_step_frame_pointer(walk, machine))
		return false;
	if (!rule && !machine->record.ends_frame)
		walk->regs.flags = KSTROBE_REGS_LOOSE_SP;
	return true;
}

/* A loop that .NET has replaced while it ran has not saved the frame pointer of the function that it took over from. */
static inline bool kstrobe_proof_step_by_depth(const struct kstrobe_proof *proof, struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine,
					       const struct kstrobe_code_site *site)
{
	const struct kstrobe_walk start = *walk;
	struct kstrobe_rule rule = site->rules[0];
	__u64 fp;

	if (!site->depth || walk->regs.flags & KSTROBE_REGS_LOOSE_SP || !kstrobe_walk_reg(walk, machine, machine->fp, &fp))
		return false;
	rule.cfa_reg = machine->sp;
	rule.cfa_offset = site->depth;
	if (kstrobe_proof_step(walk, machine, &rule) && kstrobe_proof_is_return(proof, walk, walk->regs.pc + 1))
		return true;
	*walk = start;
	return false;
}

/* Returns true if the current frame's code says that its record is at @fp, given its sp. */
static inline bool kstrobe_proof_owns_record(const struct kstrobe_proof *proof, const struct kstrobe_walk *walk,
					     const struct kstrobe_machine *machine, __u64 fp)
{
	const struct kstrobe_code_site *site = kstrobe_proof_frame(proof, &walk->regs);
	__u64 depth = fp + machine->record.size - walk->regs.reg[machine->sp];
	__u32 i;

	for (i = 0; site && i < site->nr_rules; i++) {
		if (site->rules[i].kind == KSTROBE_RULE_OFFSET && site->rules[i].cfa_reg == machine->sp &&
		    (__u64)site->rules[i].cfa_offset == depth)
			return true;
	}
	return site && (__u64)site->depth == depth;
}

/* A stub has its return address on top of the stack, and its caller's frame fills all the rest up to the record. */
static inline bool kstrobe_proof_step_from_stub(const struct kstrobe_proof *proof, struct kstrobe_walk *walk,
						const struct kstrobe_machine *machine,
						const struct kstrobe_code_site *site)
{
	const struct kstrobe_rule entry = kstrobe_rule_at_entry(machine);
	const struct kstrobe_walk start = *walk;
	__u64 fp;

	if (site->may_be_stub && machine->call_pushes && !kstrobe_walk_reg(walk, machine, machine->fp, &fp) &&
	    kstrobe_proof_step(walk, machine, &entry) && kstrobe_proof_is_return(proof, walk, walk->regs.pc + 1) &&
	    kstrobe_proof_owns_record(proof, walk, machine, fp))
		return true;
	*walk = start;
	return false;
}

/* Returns true if the code's own rules have moved the walk to the caller. */
static inline bool kstrobe_proof_step_by_code(struct kstrobe_proof *proof, struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine,
					      const struct kstrobe_code_site *site)
{
	const struct kstrobe_walk start = *walk;
	struct kstrobe_walk first = start;
	bool is_found = false;
	__u32 i;

	for (i = 0; i < site->nr_rules + site->has_record; i++, *walk = start) {
		if (!kstrobe_proof_step(walk, machine, i < site->nr_rules ? &site->rules[i] : NULL) ||
		    !kstrobe_proof_is_return(proof, walk, walk->regs.pc + 1))
			continue;
		if (is_found)
			proof->has_guessed |= walk->regs.pc != first.regs.pc;
		else
			first = *walk;
		is_found = true;
	}
	*walk = first;
	return is_found || kstrobe_proof_step_by_depth(proof, walk, machine, site) ||
	       kstrobe_proof_step_from_stub(proof, walk, machine, site);
}

/* Returns true if the frame pointer's record is the first place that holds a return address. */
static inline bool kstrobe_proof_hides_nothing(const struct kstrobe_proof *proof,
					       struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine)
{
	const struct kstrobe_code_site *site = kstrobe_proof_frame(proof, &walk->regs);
	__u64 at, fp, ra, word;

	if (!kstrobe_walk_read_record(walk, machine, &fp, &ra))
		return false;
	if (machine->link != KSTROBE_NO_REG && !(site && site->has_stale_link) &&
	    !kstrobe_walk_reg(walk, machine, machine->link, &word) &&
	    (word & walk->regs.address_mask) != ra && kstrobe_proof_is_return(proof, walk, word))
		return false;
	for (at = walk->regs.reg[machine->sp]; at < fp; at += machine->word_size) {
		if (kstrobe_walk_read_word(walk, machine, at, &word) ||
		    kstrobe_proof_is_return(proof, walk, word))
			return false;
	}
	return true;
}

/*
 * Returns true if the record at the frame pointer is that of a script's function which has been listed. Only the
 * engine's builtins run below such a record without one of their own, or a function that is about to make its record
 * or to return. The code of such a function gives a rule, if it has been read.
 */
static inline bool kstrobe_proof_is_listed(const struct kstrobe_code_site *site, struct kstrobe_walk *walk,
					   const struct kstrobe_machine *machine)
{
	__u64 fp;

	return walk->nr_anchored && !kstrobe_walk_reg(walk, machine, machine->fp, &fp) &&
	       (fp | KSTROBE_ANCHOR_RECORD) == walk->anchored->anchor &&
	       (!(walk->regs.flags & KSTROBE_REGS_INTERRUPTED) || kstrobe_code_in_file(walk, walk->regs.pc) ||
		(site && site->is_read && !site->nr_rules));
}

/* Returns KSTROBE_WALK_ON, or an enum kstrobe_end. */
static inline int kstrobe_proof_step_by_record(struct kstrobe_proof *proof, struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine,
					       const struct kstrobe_code_site *site)
{
	__u64 fp, word;

	/* The stack goes on, but its copy does not. */
	if (!kstrobe_walk_reg(walk, machine, machine->fp, &fp) &&
	    fp - walk->regs.reg[machine->sp] < KSTROBE_STACK_BLOCK &&
	    kstrobe_walk_read_word(walk, machine, fp + machine->record.ra_offset, &word) ==
		    KSTROBE_END_COPY_LIMIT)
		return KSTROBE_END_COPY_LIMIT;
	if (!kstrobe_proof_is_listed(site, walk, machine))
		proof->has_guessed |= (site && site->is_off_stack) || !kstrobe_proof_hides_nothing(proof, walk, machine);
	if (!kstrobe_proof_step(walk, machine, NULL))
		return KSTROBE_END_ANONYMOUS;
	if (kstrobe_proof_is_return(proof, walk, walk->regs.pc + 1))
		return KSTROBE_WALK_ON;
	/* A generated interpreter makes up return addresses that follow no call. */
	proof->has_guessed = true;
	return kstrobe_proof_site(proof, walk->regs.pc + 1, false) ? KSTROBE_WALK_ON : KSTROBE_END_ANONYMOUS;
}

/* A file that is no ELF, such as a .NET assembly, has no rules and no names of its own. */
static inline bool kstrobe_proof_lacks_names(struct kstrobe_walk *walk, __u64 pc)
{
	struct kstrobe_code_info info;
	int end = kstrobe_code_locate(walk, pc, &info);

	return end == KSTROBE_END_ANONYMOUS || (!end && !info.table->nr_rows);
}

/* Moves a walk that stands at generated code to its caller. Returns KSTROBE_WALK_ON, or an enum kstrobe_end. */
static inline int kstrobe_proof_cross(struct kstrobe_proof *proof, struct kstrobe_walk *walk,
				      const struct kstrobe_machine *machine)
{
	const struct kstrobe_code_site *site = kstrobe_proof_frame(proof, &walk->regs);
	__u64 pc = walk->regs.pc, low = walk->regs.reg[machine->sp];
	int end = KSTROBE_WALK_ON;

	if (!site || !kstrobe_proof_step_by_code(proof, walk, machine, site))
		end = kstrobe_proof_step_by_record(proof, walk, machine, site);
	if (!end) {
		kstrobe_walk_fix_loose_sp(walk, machine);
		if (kstrobe_walk_merge(walk, machine, low))
			return KSTROBE_END_DEPTH;
	}
	if (site && site->version && kstrobe_proof_lacks_names(walk, pc)) {
		walk->next--;
		kstrobe_walk_store_detailed(walk, pc, site->version);
	}
	return end;
}

/* Does the work of kstrobe_walk_stack(), with @sites as the evidence for any generated code. */
static inline int kstrobe_walk_with_proof(struct kstrobe_walk *walk,
					  const struct kstrobe_machine *machine,
					  const struct kstrobe_code_site *sites, __u32 nr_sites)
{
	struct kstrobe_proof proof = { .sites = sites, .nr_sites = nr_sites };
	int end;

	walk->defers_jit = true;
	do {
		end = kstrobe_walk_stack(walk, machine);
		if (end == KSTROBE_END_DEFERRED)
			end = kstrobe_proof_cross(&proof, walk, machine);
	} while (!end);
	return proof.has_guessed && end != KSTROBE_END_NO_TABLE ? KSTROBE_END_ANONYMOUS : end;
}

#endif
