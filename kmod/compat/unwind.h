/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in x86's unwinder, which was new in 4.9. */
#ifndef KSTROBE_COMPAT_UNWIND_H
#define KSTROBE_COMPAT_UNWIND_H

#include <linux/sched/task_stack.h>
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

#endif
