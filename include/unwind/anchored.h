/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Merges an interpreter's frames with the native ones, by stack address.
 *
 * An interpreter's own code has rules, so the walk never stops in it. Its frames are listed
 * beforehand in @walk->anchored, each with an anchor: an address within the native frame that runs
 * it. When a step passes that address, the listed frames go in just ahead of that native frame.
 * This needs no symbol, and nothing of the interpreter's memory, so a deferred walk can do it too.
 */
#ifndef KSTROBE_UNWIND_ANCHORED_H
#define KSTROBE_UNWIND_ANCHORED_H

#include "tables.h"

/* Returns whether the next listed frame has its anchor between @low and the walk's sp. */
static __always_inline bool kstrobe_walk_passed_anchor(const struct kstrobe_walk *walk,
						       const struct kstrobe_machine *machine,
						       __u64 low)
{
	return walk->nr_anchored && walk->anchored->anchor >= low &&
	       walk->anchored->anchor < walk->regs.reg[machine->sp];
}

/*
 * Call this after a step from the frame that was stored last, whose sp was @low. Returns
 * KSTROBE_WALK_ON, or KSTROBE_END_DEPTH if the frames do not all fit.
 */
static __always_inline int kstrobe_walk_merge(struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine, __u64 low)
{
	__u64 native;

	if (likely(!kstrobe_walk_passed_anchor(walk, machine, low)))
		return KSTROBE_WALK_ON;
	native = *--walk->next;
	do {
		kstrobe_walk_store_detailed(walk, walk->anchored->frame, walk->anchored->detail);
		walk->anchored++;
		walk->nr_anchored--;
		if (walk->next >= walk->limit)
			return KSTROBE_END_DEPTH;
	} while (kstrobe_walk_passed_anchor(walk, machine, low));
	*walk->next++ = native;
	return KSTROBE_WALK_ON;
}

/*
 * Walks by tables until every listed frame is merged. The warm loop stops short of each anchor, and
 * a single step passes it. Returns KSTROBE_WALK_ON, or an enum kstrobe_end.
 */
static __always_inline int kstrobe_walk_past_anchors(struct kstrobe_walk *walk,
						     const struct kstrobe_machine *machine)
{
	while (walk->nr_anchored) {
		struct kstrobe_cached *cached = kstrobe_cache_find(walk->cache, walk->regs.pc, walk->tag);
		const struct kstrobe_rule *rule;
		__u64 low;
		int end;

		if (cached)
			kstrobe_walk_warm(walk, machine, cached, walk->anchored->anchor);
		low = walk->regs.reg[machine->sp];
		end = kstrobe_walk_enter(walk, machine, &rule);
		if (end)
			return end;
		end = kstrobe_step(walk, machine, rule);
		if (end)
			return end;
		end = kstrobe_walk_merge(walk, machine, low);
		if (end)
			return end;
	}
	return KSTROBE_WALK_ON;
}

#endif
