/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in x86's unwinder, which was new in 4.9. */
#ifndef KSTROBE_COMPAT_UNWIND_H
#define KSTROBE_COMPAT_UNWIND_H

#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>

/* Until ORC came, in 4.14, the frame-pointer unwinder had no option of its own. */
#define KSTROBE_UNWINDS_BY_FRAME_POINTER \
	(IS_ENABLED(CONFIG_FRAME_POINTER) && !IS_ENABLED(CONFIG_UNWINDER_ORC) && \
	 !IS_ENABLED(CONFIG_ORC_UNWINDER))

/* Returns whether the user's registers come next. Only ORC knows a frame's sp. */
static inline bool kstrobe_unwind_is_last(const struct unwind_state *state)
{
#if defined(CONFIG_UNWINDER_ORC) || defined(CONFIG_ORC_UNWINDER)
	return state->sp == (unsigned long)task_pt_regs(state->task);
#else
	return false;
#endif
}

#ifndef KSTROBE_HAS_unwind_error
#define unwind_error(state) false
#endif

#ifdef KSTROBE_HAS_UNWIND_REGS
#define kstrobe_unwind_regs(state) ((state)->regs)
#else
#define kstrobe_unwind_regs(state) ((struct pt_regs *)NULL)
#endif

#if !defined(KSTROBE_HAS_UNWIND_REGS) && defined(CONFIG_FRAME_POINTER)
static inline bool kstrobe_unwind_copy_regs(struct pt_regs *to, const void *from, unsigned long bp)
{
	return !copy_from_kernel_nofault(to, from, sizeof(*to)) && to->cs == __KERNEL_CS && to->bp == bp &&
	       to->flags & X86_EFLAGS_FIXED && (!to->ss || to->ss == __KERNEL_DS);
}

/*
 * Before 4.10, the unwinder passes over the function that an exception has stopped. If the present frame is the handler's,
 * this copies that function's registers. They lie above the handler's record, or an interrupt has pushed their address there.
 */
static inline bool kstrobe_unwind_passed_regs(const struct unwind_state *state, struct pt_regs *regs)
{
	struct {
		unsigned long bp, ip;
		void *pushed;
	} record;
	const void *above = state->bp + 2;

	if (copy_from_kernel_nofault(&record, state->bp, sizeof(record)) || record.bp - (unsigned long)above < sizeof(*regs))
		return false;
	return kstrobe_unwind_copy_regs(regs, above, record.bp) ||
	       ((long)record.pushed < 0 && kstrobe_unwind_copy_regs(regs, record.pushed, record.bp));
}
#else
#define kstrobe_unwind_passed_regs(state, regs) false
#endif

#endif
