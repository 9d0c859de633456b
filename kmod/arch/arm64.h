/* SPDX-License-Identifier: GPL-2.0-only */
/* User registers and user reads on arm64. arch.h describes these. */
#ifndef KSTROBE_ARCH_ARM64_H
#define KSTROBE_ARCH_ARM64_H

#include <linux/bits.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "compat/pgtable.h"

#define KSTROBE_MACHINE (&kstrobe_arm64)

#define KSTROBE_INSN_ALIGN 4
#define KSTROBE_INSN_MAX 4
#define KSTROBE_USER_END TASK_SIZE_64
#define KSTROBE_NR_GENERAL_REGS 32
#define KSTROBE_SYSCALL_WRAPPER "__arm64_"

/* Bit 55 chooses between the user's page tables and the kernel's. */
#define KSTROBE_KERNEL_HALF BIT_ULL(55)

static inline bool kstrobe_arch_is_32_bit(struct pt_regs *regs)
{
	return compat_user_mode(regs);
}

/* Strips a signature with XPACLRI, which does nothing on a core without pointer authentication. */
static __always_inline u64 kstrobe_arm64_unsign(u64 pointer)
{
	register u64 link asm("x30") = pointer;

	asm("hint #7" : "+r" (link));
	return link;
}

static __always_inline void kstrobe_arch_user_regs(const struct pt_regs *from,
						   struct kstrobe_regs *to)
{
	to->pc = from->pc;
	/* The signature's width follows the size of the address space, so ask the CPU. */
	to->address_mask = kstrobe_arm64_unsign(KSTROBE_KERNEL_HALF - 1);
	memcpy(to->reg, from->regs, sizeof(from->regs));
	to->reg[31] = from->sp & to->address_mask;
}

static inline bool kstrobe_arch_user_regs_32(const struct pt_regs *from, struct kstrobe_regs *to)
{
	unsigned int reg;

	to->pc = (u32)from->pc;
	to->address_mask = KSTROBE_AARCH32_ADDRESS_MASK;
	for (reg = 0; reg < kstrobe_aarch32.nr_regs; reg++)
		to->reg[reg] = (u32)from->regs[reg];
	return true;
}

/* A 32-bit program has the kernel set its register. */
static inline unsigned long kstrobe_arch_thread_pointer_32(const struct task_struct *task)
{
	return task->thread.KSTROBE_ARM64_TLS;
}

static inline unsigned long kstrobe_arch_thread_pointer(const struct task_struct *task)
{
	/* A program sets the register by itself, and the kernel saves it only at a switch. */
	return task == current ? read_sysreg(tpidr_el0) : task->thread.KSTROBE_ARM64_TLS;
}

static inline u64 kstrobe_arch_register(const struct pt_regs *regs, unsigned int number)
{
	return number < ARRAY_SIZE(regs->regs) ? regs->regs[number] : regs->sp;
}

static inline void kstrobe_arch_arguments(const struct pt_regs *from, struct kstrobe_arguments *to)
{
	memcpy(to->reg, from->regs, sizeof(to->reg));
}

static inline void kstrobe_arch_snapshot(const struct pt_regs *from, struct kstrobe_snapshot *to)
{
	memcpy(to->reg, from->regs, sizeof(from->regs));
	to->reg[31] = from->sp;
	to->pc = from->pc;
	to->status = from->pstate;
}

static __always_inline bool kstrobe_arch_has_user_tables(const struct pt_regs *regs)
{
	u64 ttbr = read_sysreg(ttbr0_el1);

#ifdef CONFIG_ARM64_SW_TTBR0_PAN
	/* This emulation of PAN loads the user's tables only for the access itself. */
	if (system_uses_ttbr0_pan())
		ttbr = READ_ONCE(current_thread_info()->ttbr0);
#endif
	return (ttbr & GENMASK_ULL(47, 1)) == phys_to_ttbr(virt_to_phys(current->mm->pgd));
}

static __always_inline bool kstrobe_arch_user_open(void)
{
#ifdef KSTROBE_HAS_RAW_GET_USER
	/* Each read opens access for itself. */
	return true;
#else
	return kstrobe_user_access_begin((void __user *)PAGE_SIZE, 1);
#endif
}

static __always_inline void kstrobe_arch_user_close(void)
{
	user_access_end();
}

static inline bool kstrobe_arch_pmd_is_huge(pmd_t pmd)
{
	return !pmd_table(pmd);
}

static inline unsigned long kstrobe_arch_syscall_argument(const struct pt_regs *regs, int n)
{
	/* The first may be an address with a tag. */
	return n ? regs->regs[n] : regs->orig_x0 & (KSTROBE_KERNEL_HALF - 1);
}

static inline void kstrobe_arch_init(void)
{
}

static __always_inline const void __user *kstrobe_arch_user_pointer(u64 address)
{
	return (const void __user *)(address & (KSTROBE_KERNEL_HALF - 1));
}

#endif
