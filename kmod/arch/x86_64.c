// SPDX-License-Identifier: GPL-2.0-only
/* Kernel stacks on x86_64, and when the user's state can be trusted. */
#include <linux/hardirq.h>
#include <linux/sched/task_stack.h>
#include <asm/irq_regs.h>
#include <asm/unwind.h>

#include "arch.h"

void kstrobe_arch_kernel_stack(struct pt_regs *regs, struct kstrobe_sample *sample, u32 room)
{
	u64 *frames = (u64 *)(sample + 1);
	struct unwind_state state;
	u32 count = 0;

	/* A software event makes up its registers, and sets little more than ip and sp. */
	if (regs->flags & X86_EFLAGS_FIXED) {
		frames[count++] = regs->ip;
		unwind_start(&state, current, regs, NULL);
	} else {
		unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
	}

	for (; !unwind_done(&state); unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		/* The last frame is the user's registers, and gives no address. */
		if (!address && state.regs && user_mode(state.regs))
			break;
		if (!address || count == room) {
			sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
			break;
		}
		frames[count++] = address;
	}
	if (unwind_error(&state))
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
	sample->nr_kernel = count;
}

/* Entry and exit code runs with interrupts off, and with sp elsewhere than below the frame. */
static bool user_regs_complete(struct pt_regs *regs)
{
	return get_irq_regs() || in_serving_softirq() ||
	       (regs->sp >= (unsigned long)task_stack_page(current) &&
		regs->sp <= (unsigned long)task_pt_regs(current));
}

bool kstrobe_arch_user_state_valid(struct pt_regs *regs)
{
	/* Both windows have interrupts off, so nothing but an NMI or a probe lands in them. */
	if (regs->flags & X86_EFLAGS_IF)
		return true;
	return user_regs_complete(regs) && __va(read_cr3_pa()) == current->mm->pgd;
}
