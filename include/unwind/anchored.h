/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Merges an interpreter's frames with the native ones, by stack address.
 *
 * An interpreter's own code has rules, so the walk never stops in it. Its frames are listed
 * beforehand in @walk->anchored, each with an anchor: an address within the native frame that runs
 * it. When a step passes that address, the listed frames take the place of that native frame. If the
 * anchor is a frame record, the frame stays after them, since a JIT may have a better name for its code.
 * This needs no symbol, and nothing of the interpreter's memory, so a deferred walk can do it too.
 */
#ifndef KSTROBE_UNWIND_ANCHORED_H
#define KSTROBE_UNWIND_ANCHORED_H

#include "tables.h"

/*
 * Call this after a step from the frame that was stored last, whose sp was @low. Returns
 * KSTROBE_WALK_ON, or KSTROBE_END_DEPTH if the frames do not all fit.
 */
static __always_inline int kstrobe_walk_merge(struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine, __u64 low)
{
	const struct kstrobe_anchored_frame *first = walk->anchored, *frame = first;
	__u64 native, *next, sp = walk->regs.reg[machine->sp];
	__u32 nr, room;

	if (likely(!walk->nr_anchored) || frame->anchor < low || frame->anchor >= sp)
		return KSTROBE_WALK_ON;
	next = walk->next - 1;
	native = *next;
	room = (__u32)(walk->limit - next);
	nr = room < walk->nr_anchored ? room : walk->nr_anchored;
	do {
		*next++ = frame->frame;
		*next++ = kstrobe_detail_word(frame->detail);
	} while (++frame < first + nr && frame->anchor - low < sp - low);

	nr = (__u32)(frame - first);
	walk->next = next;
	walk->limit += nr;
	walk->anchored = frame;
	walk->nr_anchored -= nr;
	if (walk->nr_anchored && frame->anchor - low < sp - low)
		return KSTROBE_END_DEPTH;
	if (!(first->anchor & KSTROBE_ANCHOR_RECORD) && KSTROBE_FRAME_KIND(native) == KSTROBE_FRAME_FILE)
		return KSTROBE_WALK_ON;
	if (nr == room)
		return KSTROBE_END_DEPTH;
	*walk->next++ = native;
	return KSTROBE_WALK_ON;
}

/*
 * Walks by tables until every listed frame is merged. The warm loop stops once it has passed an
 * anchor. Returns KSTROBE_WALK_ON, or an enum kstrobe_end.
 */
static __always_inline int kstrobe_walk_past_anchors(struct kstrobe_walk *walk,
						     const struct kstrobe_machine *machine)
{
	while (walk->nr_anchored) {
		struct kstrobe_cached *cached = kstrobe_walk_cached(walk);
		__u64 low = walk->regs.reg[machine->sp], *first = walk->next;
		const struct kstrobe_rule *rule;
		int end;

		if (cached)
			kstrobe_walk_warm(walk, machine, cached, walk->anchored->anchor);
		if (walk->next == first) {
			end = kstrobe_walk_enter(walk, machine, &rule);
			if (end)
				return end;
			end = kstrobe_step(walk, machine, rule);
			if (end)
				return end;
		}
		end = kstrobe_walk_merge(walk, machine, low);
		if (end)
			return end;
	}
	return KSTROBE_WALK_ON;
}

#endif
