// SPDX-License-Identifier: GPL-2.0-only
/* Unwinds kernel stacks on x86_64, and says when the user's state can be trusted. */
#include <linux/hardirq.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/irq_regs.h>
#include <asm/vdso.h>

#include "arch/arch.h"
#include "compat/returns.h"
#include "compat/unwind.h"
#include "unwind/kernel_caller.h"

unsigned long kstrobe_task_size_max __ro_after_init;

static void store(struct kstrobe_sample *sample, u32 max_frames, unsigned long address)
{
	if (address && sample->nr_kernel < max_frames)
		kstrobe_sample_words(sample)[sample->nr_kernel++] = address;
	else
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
}

static bool peek(void *to, u64 address, size_t size)
{
	return !copy_from_kernel_nofault(to, (void *)address, size);
}

/* The kernel prints "function+0x1c/0x80". It takes no lock for that, and does so in its own NMIs. */
static noinline u64 find_start(u64 pc)
{
	char text[KSYM_SYMBOL_LEN];
	const char *plus;
	u32 offset;

	sprint_symbol(text, pc);
	plus = strrchr(text, '+');
	return plus && sscanf(plus, "+%x/", &offset) == 1 ? pc - offset : 0;
}

/* @regs interrupted the function that was stored last. */
static noinline void store_skipped_caller(struct kstrobe_sample *sample, u32 max_frames,
					  struct pt_regs *regs)
{
	u64 caller = kstrobe_x86_skipped_caller(peek, find_start, regs->ip,
						kernel_stack_pointer(regs), regs->bp);

	if (caller >= KSTROBE_X86_KERNEL_TEXT)
		store(sample, max_frames, caller);
	else if (caller)
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
}

static void store_rest(struct unwind_state *state, struct kstrobe_sample *sample, u32 max_frames)
{
	for (; !unwind_done(state) && !(sample->header.flags & KSTROBE_SAMPLE_KERNEL_CUT);
	     unwind_next_frame(state)) {
		unsigned long address = unwind_get_return_address(state);
		struct pt_regs passed;

		/* The last frame is the user's registers, and gives no address. */
		if (!address && kstrobe_unwind_regs(state) && user_mode(kstrobe_unwind_regs(state)))
			break;
		store(sample, max_frames, address);
		if (KSTROBE_UNWINDS_BY_FRAME_POINTER && address && kstrobe_unwind_regs(state))
			store_skipped_caller(sample, max_frames, kstrobe_unwind_regs(state));
		if (kstrobe_unwind_passed_regs(state, &passed)) {
			store(sample, max_frames, passed.ip);
			store_skipped_caller(sample, max_frames, &passed);
		}
		if (kstrobe_unwind_is_last(state))
			break;
	}
	if (unwind_error(state))
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
}

/* A retpoline is "call 1f; int3; 1: mov %reg, (%rsp)", and then a return. */
#define RETPOLINE_MOV		6
#define RETPOLINE_RETURN	10

static bool is_retpoline(unsigned long start)
{
	u8 code[RETPOLINE_RETURN];

	return !copy_from_kernel_nofault(code, (void *)start, sizeof(code)) &&
	       !memcmp(code, "\xe8\x01\0\0\0\xcc", RETPOLINE_MOV) && (code[6] & 0xfb) == 0x48 &&
	       code[7] == 0x89 && (code[8] & 0xc7) == 0x04 && code[9] == 0x24;
}

/* ORC has no rule for a retpoline, so this makes @regs those of its caller. */
static bool leave_retpoline(struct pt_regs *regs)
{
	if (is_retpoline(regs->ip - RETPOLINE_MOV) || is_retpoline(regs->ip - RETPOLINE_RETURN))
		regs->sp += sizeof(long);
	else if (!is_retpoline(regs->ip))
		return false;
	if (copy_from_kernel_nofault(&regs->ip, (void *)regs->sp, sizeof(long)))
		return false;
	regs->sp += sizeof(long);
	return true;
}

/* At a function's entry, this stores the caller and makes @regs that one's. That saves one of ORC's dear steps. */
static void leave_entry(struct pt_regs *regs, struct kstrobe_sample *sample, u32 max_frames)
{
	unsigned long caller = READ_ONCE_NOCHECK(*(unsigned long *)regs->sp);

	store(sample, max_frames, caller);
	/* The call may be its function's last instruction. */
	regs->ip = caller - 1;
	regs->sp += sizeof(long);
}

void kstrobe_arch_kernel_stack(const struct kstrobe_hit *hit, struct kstrobe_sample *sample,
			       u32 max_frames)
{
	struct pt_regs *regs = hit->regs, adjusted;
	struct unwind_state state;

	/* A kprobe's ip lies past the breakpoint, and a kretprobe's may be the trampoline. */
	if (hit->kernel_pc) {
		adjusted = *regs;
		adjusted.ip = hit->kernel_pc;
		regs = &adjusted;
	}
	if (hit->function)
		store(sample, max_frames, hit->function);

	/* A software event makes up its registers, and sets little more than ip and sp. */
	if (regs->flags & X86_EFLAGS_FIXED) {
		store(sample, max_frames, regs->ip);
		/* At an entry, the frame pointer is still the caller's. */
		if (KSTROBE_UNWINDS_BY_FRAME_POINTER && hit->at_entry)
			store(sample, max_frames, READ_ONCE_NOCHECK(*(unsigned long *)regs->sp));
		else if (KSTROBE_UNWINDS_BY_FRAME_POINTER && !hit->function)
			store_skipped_caller(sample, max_frames, regs);
		else if (!KSTROBE_UNWINDS_BY_FRAME_POINTER && hit->at_fentry && !kstrobe_has_hooked_returns(current))
			leave_entry(&adjusted, sample, max_frames);
		unwind_start(&state, current, regs, NULL);
		if (unwind_error(&state) && !hit->kernel_pc) {
			adjusted = *regs;
			if (leave_retpoline(&adjusted)) {
				store(sample, max_frames, adjusted.ip);
				unwind_start(&state, current, &adjusted, NULL);
			}
		}
	} else {
		unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
	}
	store_rest(&state, sample, max_frames);
}

void kstrobe_arch_task_stack(struct task_struct *task, struct kstrobe_sample *sample,
			     u32 max_frames)
{
	struct unwind_state state;

	unwind_start(&state, task, NULL, NULL);
	store_rest(&state, sample, max_frames);
}

/* Only the unwinder can tell, since the stack's address is not exported. */
static noinline bool is_on_interrupt_stack(struct pt_regs *regs)
{
	struct unwind_state state;

	unwind_start(&state, current, regs, NULL);
	return state.stack_info.type == STACK_TYPE_IRQ;
}

/*
 * Entry and exit code runs with interrupts off, and with sp elsewhere than below the frame. The
 * handlers of IPIs leave get_irq_regs() unset.
 */
static bool user_regs_complete(struct pt_regs *regs)
{
	if (regs->sp >= (unsigned long)task_stack_page(current) &&
	    regs->sp <= (unsigned long)task_pt_regs(current))
		return true;
	return get_irq_regs() || in_serving_softirq() || is_on_interrupt_stack(regs);
}

bool kstrobe_arch_user_state_valid(struct pt_regs *regs)
{
	/* Entry code runs with interrupts off, so only an NMI or a probe lands in it. */
	return (regs->flags & X86_EFLAGS_IF || user_regs_complete(regs)) && kstrobe_arch_has_user_tables(regs);
}

/* x32 has a third vDSO, and any process may ask for any of them. */
size_t kstrobe_arch_special_size(struct vm_area_struct *vma)
{
	const struct kstrobe_machine *machine = kstrobe_mm_is_32_bit(vma->vm_mm) ? KSTROBE_MACHINE_32 : KSTROBE_MACHINE;
	const struct vdso_image *image = vma->vm_mm->context.vdso_image;
	const Elf32_Ehdr *header = image ? image->data : NULL;

	if (!header || header->e_machine != machine->elf_machine ||
	    (header->e_ident[EI_CLASS] == ELFCLASS32) != kstrobe_is_32_bit(machine))
		return 0;
	return image->size;
}

void kstrobe_arch_special_read(struct vm_area_struct *vma, void *to)
{
	const struct vdso_image *image = vma->vm_mm->context.vdso_image;

	memcpy(to, image->data, image->size);
}
