/* SPDX-License-Identifier: GPL-2.0-only */
/* User registers and user reads on x86_64. arch.h describes these. */
#ifndef KSTROBE_ARCH_X86_64_H
#define KSTROBE_ARCH_X86_64_H

#include <linux/mm.h>
#include <linux/uaccess.h>
#include <asm/desc.h>

#include "compat/pgtable.h"

#define KSTROBE_MACHINE (&kstrobe_x86_64)

#define KSTROBE_INSN_ALIGN 1
#define KSTROBE_INSN_MAX 15
#define KSTROBE_USER_END TASK_SIZE_MAX
#define KSTROBE_KERNEL_HALF BIT_ULL(63)
#define KSTROBE_NR_GENERAL_REGS 16
#define KSTROBE_SYSCALL_WRAPPER "__x64_"

static inline bool kstrobe_arch_is_32_bit(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

static __always_inline void kstrobe_x86_regs(const struct pt_regs *from, u64 *reg)
{
	reg[0] = from->ax;
	reg[1] = from->dx;
	reg[2] = from->cx;
	reg[3] = from->bx;
	reg[4] = from->si;
	reg[5] = from->di;
	reg[6] = from->bp;
	reg[7] = from->sp;
	reg[8] = from->r8;
	reg[9] = from->r9;
	reg[10] = from->r10;
	reg[11] = from->r11;
	reg[12] = from->r12;
	reg[13] = from->r13;
	reg[14] = from->r14;
	reg[15] = from->r15;
}

static inline u64 kstrobe_arch_register(const struct pt_regs *regs, unsigned int number)
{
#define AT(name) offsetof(struct pt_regs, name)
	static const u8 offsets[KSTROBE_NR_GENERAL_REGS] = {
		AT(ax), AT(dx), AT(cx), AT(bx), AT(si), AT(di), AT(bp), AT(sp),
		AT(r8), AT(r9), AT(r10), AT(r11), AT(r12), AT(r13), AT(r14), AT(r15),
	};
#undef AT

	return *(const u64 *)((const void *)regs + offsets[number]);
}

static __always_inline void kstrobe_arch_user_regs(const struct pt_regs *from,
						   struct kstrobe_regs *to)
{
	to->pc = from->ip;
	to->address_mask = U64_MAX;
	kstrobe_x86_regs(from, to->reg);
}

static inline bool kstrobe_arch_user_regs_32(const struct pt_regs *from, struct kstrobe_regs *to)
{
	const u32 reg[] = { from->ax, from->cx, from->dx, from->bx, from->sp, from->bp, from->si, from->di };
	unsigned int i;

	to->pc = (u32)from->ip;
	to->address_mask = U32_MAX;
	for (i = 0; i < ARRAY_SIZE(reg); i++)
		to->reg[i] = reg[i];
	return (u16)from->cs == __USER32_CS;
}

/* C libraries take the first of the thread's segments. */
static inline unsigned long kstrobe_arch_thread_pointer_32(const struct task_struct *task)
{
	return get_desc_base(&task->thread.tls_array[0]);
}

static inline unsigned long kstrobe_arch_thread_pointer(const struct task_struct *task)
{
	return task->thread.fsbase;
}

static inline void kstrobe_arch_arguments(const struct pt_regs *from, struct kstrobe_arguments *to)
{
	*to = (struct kstrobe_arguments) {
		.reg = { from->di, from->si, from->dx, from->cx, from->r8, from->r9 },
	};
}

static inline void kstrobe_arch_snapshot(const struct pt_regs *from, struct kstrobe_snapshot *to)
{
	*to = (struct kstrobe_snapshot) { .pc = from->ip, .status = from->flags };
	kstrobe_x86_regs(from, to->reg);
}

/* switch_mm() runs with interrupts off. */
static __always_inline bool kstrobe_arch_has_user_tables(const struct pt_regs *regs)
{
	return regs->flags & X86_EFLAGS_IF || __va(read_cr3_pa()) == current->mm->pgd;
}

/* There is no range to check yet: kstrobe_arch_user_pointer() confines each address. */
static __always_inline bool kstrobe_arch_user_open(void)
{
	return kstrobe_user_access_begin((void __user *)PAGE_SIZE, 1);
}

static __always_inline void kstrobe_arch_user_close(void)
{
	user_access_end();
}

static inline bool kstrobe_arch_pmd_is_huge(pmd_t pmd)
{
	return pmd_flags(pmd) & _PAGE_PSE;
}

static inline unsigned long kstrobe_arch_syscall_argument(const struct pt_regs *regs, int n)
{
	const unsigned long arguments[] = { regs->di, regs->si, regs->dx };

	return arguments[n];
}

/* This is TASK_SIZE_MAX, which the compiler would otherwise work out anew for each read. */
extern unsigned long kstrobe_task_size_max;

static inline void kstrobe_arch_init(void)
{
	kstrobe_task_size_max = TASK_SIZE_MAX;
}

/* The page at TASK_SIZE_MAX is never mapped, so a read of a bad address faults there. */
static __always_inline const void __user *kstrobe_arch_user_pointer(u64 address)
{
	asm("cmp %1, %0; cmova %1, %0" : "+r" (address) : "m" (kstrobe_task_size_max) : "cc");
	return (const void __user *)address;
}

#endif
