/* SPDX-License-Identifier: GPL-2.0-only */
/* Walks through native code by its tables. */
#ifndef KSTROBE_UNWIND_TABLES_H
#define KSTROBE_UNWIND_TABLES_H

#include "warm.h"

/* Caches the current frame's rule, or ends the walk there. The caller has checked the limit. */
static __always_inline int kstrobe_walk_cache_rule(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
						   struct kstrobe_cached **result)
{
	struct kstrobe_fill fill = kstrobe_walk_fill(walk, machine, walk->regs.pc + 1,
							  walk->regs.flags & KSTROBE_REGS_INTERRUPTED);

	if (likely(!fill.end))
		*result = fill.cached;
	else if (fill.has_frame)
		*walk->next++ = fill.frame;
	return fill.end;
}

/* Returns the current frame's entry in the cache, or NULL. */
static __always_inline struct kstrobe_cached *kstrobe_walk_cached(struct kstrobe_walk *walk)
{
	return kstrobe_cache_find(walk->cache, walk->regs.pc + 1, walk->tag);
}

/* Says why the walk ends before the current frame, if it does. */
static __always_inline int kstrobe_walk_check(const struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine)
{
	const struct kstrobe_regs *regs = &walk->regs;

	if (kstrobe_is_past_entry(walk, machine, regs->pc + 1, regs->reg[machine->sp]) &&
	    !(machine->call_pushes && regs->flags))
		return KSTROBE_END_ROOT;
	return walk->next >= walk->limit ? KSTROBE_END_DEPTH : KSTROBE_WALK_ON;
}

/*
 * A signal handler returns to the start of its trampoline, so that address has no call before it.
 */
static __always_inline void kstrobe_walk_store(struct kstrobe_walk *walk,
					       const struct kstrobe_cached *cached)
{
	*walk->next++ = cached->frame + (kstrobe_cached_rule(cached)->kind == KSTROBE_RULE_SIGNAL &&
					 !(walk->regs.flags & KSTROBE_REGS_INTERRUPTED));
}

/* Stores the current frame, and finds its rule. */
static __always_inline int kstrobe_walk_enter(struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine,
					      const struct kstrobe_rule **rule)
{
	struct kstrobe_cached *cached = kstrobe_walk_cached(walk);
	int end = kstrobe_walk_check(walk, machine);

	if (!end && !cached)
		end = kstrobe_walk_cache_rule(walk, machine, &cached);
	if (end)
		return end;
	kstrobe_walk_store(walk, cached);
	*rule = kstrobe_cached_rule(cached);
	return KSTROBE_WALK_ON;
}

/* Stores the frame of @cached, at which the warm loop has stopped, and steps to its caller. */
static noinline int kstrobe_walk_step(struct kstrobe_walk *walk, const struct kstrobe_machine *machine,
				      const struct kstrobe_cached *cached)
{
	kstrobe_walk_store(walk, cached);
	return kstrobe_step(walk, machine, kstrobe_cached_rule(cached));
}

/*
 * Returns an enum kstrobe_end. After KSTROBE_END_NO_TABLE, KSTROBE_END_NO_RULE and KSTROBE_END_ANONYMOUS, the
 * walk stands at the frame that it stored last. This is not inline, so that the warm loop has the registers to itself.
 */
static noinline __maybe_unused int kstrobe_walk_tables(struct kstrobe_walk *walk, const struct kstrobe_machine *machine)
{
	struct kstrobe_cached *cached = kstrobe_walk_cached(walk);
	int end;

	/* A frame's rule is looked up at most once, so at least every second round stores one. */
	for (;;) {
		if (cached)
			cached = kstrobe_walk_warm(walk, machine, cached, KSTROBE_NO_TOP);
		end = kstrobe_walk_check(walk, machine);
		if (end)
			return end;
		if (likely(cached && cached->shape == KSTROBE_SHAPE_ROOT)) {
			*walk->next++ = cached->frame;
			return KSTROBE_END_ROOT;
		}
		if (cached) {
			end = kstrobe_walk_step(walk, machine, cached);
			cached = kstrobe_walk_cached(walk);
		} else if (unlikely(walk->nr_new >= KSTROBE_MAX_FILLS) && kstrobe_walk_cold(walk, machine)) {
			cached = kstrobe_walk_cached(walk);
		} else {
			end = kstrobe_walk_cache_rule(walk, machine, &cached);
		}
		if (end)
			return end;
	}
}

#endif
