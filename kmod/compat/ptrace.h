/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in saved registers. */
#ifndef KSTROBE_COMPAT_PTRACE_H
#define KSTROBE_COMPAT_PTRACE_H

#include <linux/ptrace.h>

/* The module asks only for the first four arguments. */
#if !defined(KSTROBE_HAS_regs_get_kernel_argument) && defined(CONFIG_ARM64)
#define regs_get_kernel_argument(from, n) ((from)->regs[n])
#elif !defined(KSTROBE_HAS_regs_get_kernel_argument)
static inline unsigned long regs_get_kernel_argument(struct pt_regs *regs, unsigned int n)
{
	const unsigned long arguments[] = { regs->di, regs->si, regs->dx, regs->cx };

	return arguments[n];
}
#endif

/*
 * x86 had a fast path for system calls, which saved none of the registers that C code preserves.
 * No header shows its removal, in 4.16 and in some stable trees; the wrappers came just after.
 * Before those, only a System.map can tell.
 */
#if defined(CONFIG_X86_64) && !defined(CONFIG_ARCH_HAS_SYSCALL_WRAPPER) && \
	!defined(KSTROBE_HAS_ONLY_SLOW_SYSCALLS)
#define KSTROBE_UNSAVED_BY_SYSCALLS (BIT(3) | BIT(6) | GENMASK(15, 12))
#else
#define KSTROBE_UNSAVED_BY_SYSCALLS 0
#endif

/*
 * Names the function that the table of system calls points to. The wrappers came in 4.17 and 4.19.
 */
#ifdef CONFIG_ARCH_HAS_SYSCALL_WRAPPER
#define KSTROBE_SYSCALL_SYMBOL(name) KSTROBE_SYSCALL_WRAPPER "sys_" name
#else
#define KSTROBE_SYSCALL_SYMBOL(name) "sys_" name
#endif

/*
 * Says where an arm64 exception keeps its frame record. Before 4.13, that was not with its
 * registers.
 */
#ifdef KSTROBE_HAS_STACKFRAME
#define KSTROBE_EXCEPTION_RECORD offsetof(struct pt_regs, stackframe)
#else
#define KSTROBE_EXCEPTION_RECORD 0
#endif

#ifdef KSTROBE_HAS_THREAD_WHITELIST
#define KSTROBE_ARM64_TLS uw.tp_value
#else
#define KSTROBE_ARM64_TLS tp_value
#endif

#endif
