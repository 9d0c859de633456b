/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Saves a walk that has ended with KSTROBE_END_NO_TABLE or KSTROBE_END_DEFERRED in a sample, and
 * resumes it from there.
 *
 * The frames that were found so far stay in the sample, whichever runtime found them. An
 * interpreter's frames that are yet to be merged go with it too, since its memory will have changed
 * by the time that the table is ready. The caller deals with the ranges and with the copy of the
 * stack.
 */
#ifndef KSTROBE_UNWIND_DEFERRED_H
#define KSTROBE_UNWIND_DEFERRED_H

#include "walk.h"

/* Returns the most bytes that kstrobe_walk_save() writes at hijacks_offset. */
static inline __u32 kstrobe_walk_lists_size(const struct kstrobe_walk *walk)
{
	return (__u32)(walk->nr_hijacks * sizeof(*walk->hijacks) +
		       walk->nr_anchored * sizeof(*walk->anchored));
}

static __always_inline void kstrobe_walk_save_regs(struct kstrobe_walk *walk,
						   const struct kstrobe_machine *machine,
						   struct kstrobe_regs *to)
{
	const struct kstrobe_regs *regs = &walk->regs;
	__u32 reg;

	kstrobe_walk_load_saved_regs(walk, machine);
	to->pc = regs->pc;
	to->address_mask = regs->address_mask;
	to->entry_sp = regs->entry_sp;
	to->known = regs->known;
	to->flags = regs->flags & ~KSTROBE_REGS_FROM_CONTEXT;
	/* A register that is not known may hold what a walk of another process left. */
	for (reg = 0; reg < KSTROBE_NR_REGS; reg++)
		to->reg[reg] = regs->known & kstrobe_reg_bit(reg) ? regs->reg[reg] : 0;
}

/*
 * Fills in the walk's part of @deferred, which lies in @sample and already has its stack_start,
 * stack_size and hijacks_offset. Returns the bytes that it wrote at hijacks_offset.
 */
static __always_inline __u32 kstrobe_walk_save(struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine,
					       struct kstrobe_sample *sample,
					       struct kstrobe_deferred *deferred)
{
	struct kstrobe_hijack *hijacks = (void *)((char *)sample + deferred->hijacks_offset);
	struct kstrobe_anchored_frame *anchored;
	__u32 i, nr_hijacks = 0;

	kstrobe_walk_save_regs(walk, machine, &deferred->regs);
	if (walk->has_unknown_jit)
		deferred->flags |= KSTROBE_DEFERRED_HAS_JIT;

	/*
	 * A hijack may have been read from freed kernel memory, so only one that fits the copy goes
	 * out.
	 */
	for (i = 0; i < walk->nr_hijacks; i++) {
		if (walk->hijacks[i].sp - deferred->stack_start <= deferred->stack_size)
			hijacks[nr_hijacks++] = walk->hijacks[i];
	}
	anchored = (void *)(hijacks + nr_hijacks);
	for (i = 0; i < walk->nr_anchored; i++)
		anchored[i] = walk->anchored[i];

	deferred->nr_hijacks = nr_hijacks;
	deferred->nr_anchored = walk->nr_anchored;
	return (__u32)(nr_hijacks * sizeof(*hijacks) + walk->nr_anchored * sizeof(*anchored));
}

/*
 * Makes @walk ready to go on with a deferred @sample. The walk already has its cache and its tag.
 * @frames receives the sample's user frames, and has space for twice @max_depth words.
 */
static inline void kstrobe_walk_resume(struct kstrobe_walk *walk,
				       const struct kstrobe_machine *machine,
				       const struct kstrobe_sample *sample, __u64 *frames,
				       __u32 max_depth)
{
	const char *record = (const char *)sample;
	const struct kstrobe_deferred *deferred = (const void *)(record + sample->deferred_offset);
	const __u64 *found = (const __u64 *)(record + sample->frames_offset) + sample->nr_kernel;
	__u32 i;

	walk->next = frames;
	walk->limit = frames + max_depth - sample->nr_kernel;
	/* The last frame is left out, because the walk stores it again. */
	for (i = 0; i + 1 < sample->nr_user; i++) {
		*walk->next++ = found[i];
		if (KSTROBE_FRAME_KIND(found[i]) == KSTROBE_FRAME_DETAIL)
			walk->limit++;
	}

	walk->regs = deferred->regs;
	walk->hijacks = (const void *)(record + deferred->hijacks_offset);
	walk->nr_hijacks = deferred->nr_hijacks;
	walk->anchored = (const void *)(walk->hijacks + walk->nr_hijacks);
	walk->nr_anchored = deferred->nr_anchored;
	/* A layout is of no use here, since the copy has nothing but the stack. */
	kstrobe_walk_set_runtimes(walk, NULL, deferred->flags & KSTROBE_DEFERRED_HAS_JIT);
	kstrobe_walk_fix_loose_sp(walk, machine);
}

#endif
