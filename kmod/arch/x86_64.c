// SPDX-License-Identifier: GPL-2.0-only
/* Kernel stacks on x86_64, and when the user's state can be trusted. */
#include <linux/hardirq.h>
#include <linux/sched/task_stack.h>
#include <asm/irq_regs.h>

#include "arch.h"
#include "compat/unwind.h"

static void store(struct kstrobe_sample *sample, u32 room, unsigned long address)
{
	if (address && sample->nr_kernel < room)
		kstrobe_frames(sample)[sample->nr_kernel++] = address;
	else
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
}

static void store_rest(struct unwind_state *state, struct kstrobe_sample *sample, u32 room)
{
	for (; !unwind_done(state); unwind_next_frame(state)) {
		unsigned long address = unwind_get_return_address(state);

		/* The last frame is the user's registers, and gives no address. */
		if (!address && kstrobe_unwind_regs(state) && user_mode(kstrobe_unwind_regs(state)))
			break;
		store(sample, room, address);
		if (sample->header.flags & KSTROBE_SAMPLE_KERNEL_CUT)
			break;
	}
	if (unwind_error(state))
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
}

void kstrobe_arch_kernel_stack(const struct kstrobe_hit *hit, struct kstrobe_sample *sample,
			       u32 room)
{
	struct pt_regs *regs = hit->regs, mended;
	struct unwind_state state;

	/* A kprobe's ip lies past the breakpoint, and a kretprobe's may be the trampoline. */
	if (hit->kernel_pc) {
		mended = *regs;
		mended.ip = hit->kernel_pc;
		regs = &mended;
	}
	if (hit->function)
		store(sample, room, hit->function);

	/* A software event makes up its registers, and sets little more than ip and sp. */
	if (regs->flags & X86_EFLAGS_FIXED) {
		store(sample, room, regs->ip);
		/* At an entry, the frame pointer is still the caller's. */
		if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER) && hit->at_entry)
			store(sample, room, READ_ONCE_NOCHECK(*(unsigned long *)regs->sp));
		unwind_start(&state, current, regs, NULL);
	} else {
		unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
	}
	store_rest(&state, sample, room);
}

void kstrobe_arch_task_stack(struct task_struct *task, struct kstrobe_sample *sample, u32 room)
{
	struct unwind_state state;

	unwind_start(&state, task, NULL, NULL);
	store_rest(&state, sample, room);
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
