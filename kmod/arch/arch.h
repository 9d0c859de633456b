/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Declares what each architecture provides. Any context may use all of it. Besides the functions
 * that are declared below, its header has these:
 *
 * KSTROBE_MACHINE		the struct kstrobe_machine of its 64-bit tasks
 * KSTROBE_INSN_ALIGN, _MAX	an instruction's alignment, and its greatest length
 * KSTROBE_USER_END		the end of the widest user address space
 * KSTROBE_KERNEL_HALF		the bit that only the kernel's addresses have
 * KSTROBE_NR_GENERAL_REGS	the registers that kstrobe_arch_register() gets, by their DWARF numbers
 * KSTROBE_SYSCALL_WRAPPER	what a system call's wrapper has before its name
 * kstrobe_arch_is_32_bit()	whether user registers are a 32-bit task's
 * kstrobe_arch_user_regs()	converts them: pc, address_mask and reg[]
 * kstrobe_arch_user_regs_32()	converts a 32-bit task's, or returns false if its addresses are not flat
 * kstrobe_arch_thread_pointer()	a task's TLS register; kstrobe_arch_thread_pointer_32() is for a 32-bit task
 * kstrobe_arch_arguments()	copies the argument registers
 * kstrobe_arch_snapshot()	copies all of them, for the kernel's own code
 * kstrobe_arch_init()		runs once, as the module is loaded
 * kstrobe_arch_has_user_tables()	whether the code that has these registers runs on the page tables of current->mm
 * kstrobe_arch_user_open()	allows user reads, until kstrobe_arch_user_close()
 * kstrobe_arch_pmd_is_huge()	whether a present entry maps memory, and not a table
 * kstrobe_arch_syscall_argument()	one of the first three arguments of the system call in progress
 * kstrobe_arch_user_pointer()	confines an address to user space, under speculation too. Nothing of
 *				the kernel's lies within the 4 KiB from there
 */
#ifndef KSTROBE_ARCH_ARCH_H
#define KSTROBE_ARCH_ARCH_H

#include <linux/sizes.h>

#include <linux/ptrace.h>

#include "lib/hit.h"
#include "uapi/kstrobe_probe.h"
#include "unwind/machine.h"

#if defined(CONFIG_X86_64)
#include "arch/x86_64.h"
#elif defined(CONFIG_ARM64) && !defined(CONFIG_CPU_BIG_ENDIAN)
#include "arch/arm64.h"
#else
#error "kstrobe runs on x86_64 and little-endian arm64"
#endif

#define KSTROBE_MACHINE_32 kstrobe_machine_32(KSTROBE_MACHINE)

/* i386 and AArch32 give these system calls the same numbers. */
#define KSTROBE_NR_32_SIGRETURN		119
#define KSTROBE_NR_32_RT_SIGRETURN	173
#define KSTROBE_NR_32_MMAP2		192

static inline bool kstrobe_mm_is_32_bit(const struct mm_struct *mm)
{
	return mm->task_size <= SZ_4G;
}

/* Returns the bytes by which a call lowers sp, in the code that has these user registers. */
static inline unsigned int kstrobe_call_pushes(struct pt_regs *regs)
{
	return kstrobe_arch_is_32_bit(regs) ? KSTROBE_MACHINE_32->call_pushes : KSTROBE_MACHINE->call_pushes;
}

/*
 * @vma maps the kernel's own code, and the caller holds mmap_lock. The first function returns the size
 * of that code, or zero if it cannot be read. The second copies it.
 */
size_t kstrobe_arch_special_size(struct vm_area_struct *vma);
void kstrobe_arch_special_read(struct vm_area_struct *vma, void *to);

/* Stores up to @max_frames frames in @sample, from the kernel code that @hit describes. */
void kstrobe_arch_kernel_stack(const struct kstrobe_hit *hit, struct kstrobe_sample *sample,
			       u32 max_frames);
/*
 * Stores up to @max_frames frames of a task that is off its CPU. Its stack exists, but may change.
 */
void kstrobe_arch_task_stack(struct task_struct *task, struct kstrobe_sample *sample,
			     u32 max_frames);

/*
 * @regs interrupted the kernel. Returns false if task_pt_regs() is incomplete, or
 * if the CPU's page tables are not those of current->mm.
 */
bool kstrobe_arch_user_state_valid(struct pt_regs *regs);

#endif
