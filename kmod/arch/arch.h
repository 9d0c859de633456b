/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each architecture provides, for any context. Beside the functions below:
 *
 * KSTROBE_MACHINE		its struct kstrobe_machine
 * kstrobe_arch_is_32_bit()	whether user registers are a 32-bit task's
 * kstrobe_arch_user_regs()	converts them: pc, address_mask and reg[]
 * kstrobe_arch_thread_pointer()	the current task's TLS register, as last saved
 * kstrobe_arch_user_open()	allows user reads, until kstrobe_arch_user_close()
 * kstrobe_arch_read_dormant()	after a fault, reads within a page that is resident all the same
 * kstrobe_arch_user_pointer()	confines an address to user space, under speculation too
 */
#ifndef KSTROBE_ARCH_H
#define KSTROBE_ARCH_H

#include <linux/ptrace.h>

#include "unwind/machine.h"

#if defined(CONFIG_X86_64)
#include "x86_64.h"
#elif defined(CONFIG_ARM64) && !defined(CONFIG_CPU_BIG_ENDIAN)
#include "arm64.h"
#else
#error "kstrobe runs on x86_64 and little-endian arm64"
#endif

/* Stores up to @room frames behind @sample, from the kernel code that @regs describes. */
void kstrobe_arch_kernel_stack(struct pt_regs *regs, struct kstrobe_sample *sample, u32 room);

/*
 * @regs interrupted the kernel. Returns false if task_pt_regs() is incomplete, or
 * if the CPU's page tables are not those of current->mm.
 */
bool kstrobe_arch_user_state_valid(struct pt_regs *regs);

#endif
