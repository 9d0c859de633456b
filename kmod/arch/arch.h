/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each architecture provides, for any context. Beside the functions below:
 *
 * KSTROBE_MACHINE		its struct kstrobe_machine
 * KSTROBE_INSN_ALIGN, _MAX	an instruction's alignment, and its greatest length
 * KSTROBE_CALL_PUSHES		the bytes by which a call lowers sp
 * KSTROBE_USER_END		the end of the widest user address space
 * KSTROBE_SYSCALL_WRAPPER	what a system call's wrapper has before its name
 * kstrobe_arch_is_32_bit()	whether user registers are a 32-bit task's
 * kstrobe_arch_user_regs()	converts them: pc, address_mask and reg[]
 * kstrobe_arch_thread_pointer()	a task's TLS register, as last saved
 * kstrobe_arch_arguments()	copies the argument registers
 * kstrobe_arch_snapshot()	copies all of them, for the kernel's own code
 * kstrobe_arch_user_open()	allows user reads, until kstrobe_arch_user_close()
 * kstrobe_arch_pmd_is_huge()	whether a present entry maps memory, and not a table
 * kstrobe_arch_syscall_argument()	the first argument of the system call in progress
 * kstrobe_arch_user_pointer()	confines an address to user space, under speculation too
 */
#ifndef KSTROBE_ARCH_H
#define KSTROBE_ARCH_H

#include <linux/ptrace.h>

#include "hit.h"
#include "uapi/kstrobe_probe.h"
#include "unwind/machine.h"

#if defined(CONFIG_X86_64)
#include "x86_64.h"
#elif defined(CONFIG_ARM64) && !defined(CONFIG_CPU_BIG_ENDIAN)
#include "arm64.h"
#else
#error "kstrobe runs on x86_64 and little-endian arm64"
#endif

/* Stores up to @room frames in @sample, from the kernel code that @hit describes. */
void kstrobe_arch_kernel_stack(const struct kstrobe_hit *hit, struct kstrobe_sample *sample,
			       u32 room);
/* Likewise for a task that is off its CPU. Its stack exists, but may change meanwhile. */
void kstrobe_arch_task_stack(struct task_struct *task, struct kstrobe_sample *sample, u32 room);

/*
 * @regs interrupted the kernel. Returns false if task_pt_regs() is incomplete, or
 * if the CPU's page tables are not those of current->mm.
 */
bool kstrobe_arch_user_state_valid(struct pt_regs *regs);

#endif
