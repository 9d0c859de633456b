// SPDX-License-Identifier: GPL-2.0-only
/* Kernel stacks on arm64, and when the user's state can be trusted. */
#include <linux/sched.h>
#include <linux/stacktrace.h>
#include <asm/pgtable.h>

#include "arch.h"

/* More than the frames that lie between an event and this file. */
#define HANDLER_FRAMES 32

static u32 find_frame(const unsigned long *frames, u32 count, unsigned long address)
{
	u32 i = 0;

	while (i < count && frames[i] != address)
		i++;
	return i;
}

/*
 * No exported unwinder starts from a set of registers. So this unwinds from here,
 * and drops what lies before the interrupted pc.
 */
void kstrobe_arch_kernel_stack(struct pt_regs *regs, struct kstrobe_sample *sample, u32 room)
{
	unsigned long *frames = (unsigned long *)(sample + 1);
	u32 count, skip;

	/* A small @room could fill up with our own frames, so count those first. */
	if (room < 2 * HANDLER_FRAMES) {
		unsigned long head[HANDLER_FRAMES];

		skip = find_frame(head, stack_trace_save(head, HANDLER_FRAMES, 0), regs->pc);
		count = stack_trace_save(frames, room, skip);
	} else {
		count = stack_trace_save(frames, room, 0);
	}
	skip = find_frame(frames, count, regs->pc);

	if (count == room || skip == count)
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
	if (skip == count) {
		frames[0] = regs->pc;
		sample->nr_kernel = 1;
		return;
	}
	memmove(frames, frames + skip, (count - skip) * sizeof(*frames));
	sample->nr_kernel = count - skip;

	/* A function that has no frame record yet has its caller only here. */
	if (regs->regs[30] & KSTROBE_KERNEL_HALF)
		sample->kernel_link = kstrobe_arm64_unsign(regs->regs[30]);
}

/* Exception entry saves all the user's registers before it unmasks anything. */
bool kstrobe_arch_user_state_valid(struct pt_regs *regs)
{
	u64 ttbr = read_sysreg(ttbr0_el1);

#ifdef CONFIG_ARM64_SW_TTBR0_PAN
	/* This emulation of PAN loads the user's tables only for the access itself. */
	if (system_uses_ttbr0_pan())
		ttbr = READ_ONCE(current_thread_info()->ttbr0);
#endif
	return (ttbr & GENMASK_ULL(47, 1)) == phys_to_ttbr(virt_to_phys(current->mm->pgd));
}
