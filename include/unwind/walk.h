/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Walks a whole user stack. The module, the recorder and the tests all run this one loop.
 *
 * The walk goes through native code by tables, or by frame pointers, until it stops. If it has
 * stopped at a uretprobe's trampoline, at the target of a bad call, or in code that a runtime can
 * cross, it is carried over that and goes on. It takes no lock and allocates nothing. Every second
 * round stores a frame or uses up a hijack, so the space for frames bounds its work. Since a
 * runtime's frame may take two words, the buffer must have twice as many words as @walk->limit
 * allows frames.
 *
 * The file that includes this defines the reads of step.h, and kstrobe_code_locate() of fill.h.
 */
#ifndef KSTROBE_UNWIND_WALK_H
#define KSTROBE_UNWIND_WALK_H

#include "anchored.h"
#include "bad_call.h"
#include "frame_pointer.h"
#include "hijack.h"
#include "runtime/dispatch.h"

/* Walks through native code, and returns an enum kstrobe_end. */
static noinline int kstrobe_walk_native(struct kstrobe_walk *walk,
					const struct kstrobe_machine *machine)
{
	int end;

	if (walk->by_frame_pointers && machine->record.size)
		return kstrobe_walk_frame_pointers(walk, machine);
	end = kstrobe_walk_past_anchors(walk, machine);
	if (end)
		return end;
	return kstrobe_walk_tables(walk, machine);
}

/* Any other frames that are left at the root belong to another stack, as when this one is a fiber's. */
static inline int kstrobe_walk_check_script(const struct kstrobe_walk *walk, int end)
{
	if (end == KSTROBE_END_ROOT && walk->nr_anchored &&
	    walk->anchored[walk->nr_anchored - 1].anchor == KSTROBE_ANCHOR_BROKEN)
		return KSTROBE_END_SCRIPT_FRAME;
	return end;
}

/*
 * A return address is looked up less one, which misses the trampoline at the very start of AArch32's
 * signal page. If a walk has stopped there with @end, this makes its pc exact and returns true.
 */
static __always_inline bool kstrobe_walk_enter_sigpage(struct kstrobe_walk *walk,
						       const struct kstrobe_machine *machine, int end)
{
	struct kstrobe_code_info info = { .frame = 0 };

	if (machine->isa != KSTROBE_ISA_AARCH32 || end != KSTROBE_END_BAD_FRAME || walk->regs.flags)
		return false;
	kstrobe_code_locate(walk, walk->regs.pc + 1, &info);
	if (info.frame != KSTROBE_FRAME_IN_FILE(KSTROBE_FILE_SIGPAGE, 0))
		return false;
	walk->regs.pc++;
	walk->regs.flags = KSTROBE_REGS_INTERRUPTED;
	return true;
}

/*
 * Does the part of a walk that most stacks need alone. A caller for whom speed matters inlines
 * this, and calls kstrobe_walk_finish() out of line unless the result is KSTROBE_END_ROOT.
 */
static __always_inline int kstrobe_walk_begin(struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine)
{
	walk->nr_new = 0;
	if (unlikely(walk->by_frame_pointers || walk->nr_anchored))
		return kstrobe_walk_check_script(walk, kstrobe_walk_native(walk, machine));
	return kstrobe_walk_tables(walk, machine);
}

/*
 * Goes on from @end, which kstrobe_walk_begin() returned, and returns an enum kstrobe_end. The
 * caller has called kstrobe_walk_set_runtimes().
 */
static __always_inline int kstrobe_walk_finish(struct kstrobe_walk *walk,
					       const struct kstrobe_machine *machine, int end)
{
	struct kstrobe_dispatch dispatch __uninitialized;

	kstrobe_dispatch_init(&dispatch);
	do {
		if (!end)
			end = kstrobe_walk_native(walk, machine);
		if (kstrobe_walk_unhijack(walk, machine, end) ||
		    kstrobe_walk_leave_bad_call(walk, machine, end) || kstrobe_walk_enter_sigpage(walk, machine, end))
			end = KSTROBE_WALK_ON;
		else
			end = kstrobe_dispatch_cross(&dispatch, walk, machine, end);
	} while (!end);
	return kstrobe_walk_check_script(walk, kstrobe_dispatch_end(&dispatch, walk, end));
}

/* Walks from @walk->regs, and returns an enum kstrobe_end. */
static __always_inline int kstrobe_walk_stack(struct kstrobe_walk *walk,
					      const struct kstrobe_machine *machine)
{
	int end = kstrobe_walk_begin(walk, machine);

	if (end == KSTROBE_END_ROOT)
		return end;
	return kstrobe_walk_finish(walk, machine, end);
}

#endif
