/* SPDX-License-Identifier: GPL-2.0-only */
/* User registers and user reads on x86_64. arch.h describes these. */
#ifndef KSTROBE_ARCH_X86_64_H
#define KSTROBE_ARCH_X86_64_H

#include <linux/uaccess.h>

#define KSTROBE_MACHINE (&kstrobe_x86_64)

static inline bool kstrobe_arch_is_32_bit(struct pt_regs *regs)
{
	return !user_64bit_mode(regs);
}

static __always_inline void kstrobe_arch_user_regs(const struct pt_regs *from,
						   struct kstrobe_regs *to)
{
	to->pc = from->ip;
	to->address_mask = U64_MAX;
	to->reg[0] = from->ax;
	to->reg[1] = from->dx;
	to->reg[2] = from->cx;
	to->reg[3] = from->bx;
	to->reg[4] = from->si;
	to->reg[5] = from->di;
	to->reg[6] = from->bp;
	to->reg[7] = from->sp;
	to->reg[8] = from->r8;
	to->reg[9] = from->r9;
	to->reg[10] = from->r10;
	to->reg[11] = from->r11;
	to->reg[12] = from->r12;
	to->reg[13] = from->r13;
	to->reg[14] = from->r14;
	to->reg[15] = from->r15;
}

static inline unsigned long kstrobe_arch_thread_pointer(void)
{
	return current->thread.fsbase;
}

/* There is no range to check yet: kstrobe_arch_user_pointer() confines each address. */
static __always_inline bool kstrobe_arch_user_open(void)
{
	return user_access_begin((void __user *)PAGE_SIZE, 1);
}

static __always_inline void kstrobe_arch_user_close(void)
{
	user_access_end();
}

/* The CPU marks pages as accessed by itself, so a fault means that there is no page. */
static __always_inline bool kstrobe_arch_read_dormant(void *to, u64 address, size_t size)
{
	return false;
}

/* The page at TASK_SIZE_MAX is never mapped, so a read of a bad address faults there. */
static __always_inline const u64 __user *kstrobe_arch_user_pointer(u64 address)
{
	asm("cmp %1, %0; cmova %1, %0" : "+r" (address) : "r" (TASK_SIZE_MAX) : "cc");
	return (const u64 __user *)address;
}

#endif
