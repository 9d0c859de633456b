/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in kprobes. */
#ifndef KSTROBE_COMPAT_KPROBES_H
#define KSTROBE_COMPAT_KPROBES_H

#include <linux/kprobes.h>
#ifdef CONFIG_ARM64
#include <asm/daifflags.h>
#endif

#include "uapi/kstrobe_probe.h"

/* Before 5.11, an instance pointed straight at its probe. */
#ifdef KSTROBE_HAS_KRETPROBE_POINTER
#define get_kretprobe(call) READ_ONCE((call)->rp)
#elif !defined(CONFIG_KRETPROBES)
#define get_kretprobe(call) ((struct kretprobe *)NULL)
#endif

/* Before 5.10, a return took spinlocks while it held the one that a kretprobe's entry needs. */
#if defined(KSTROBE_HAS_KRETPROBE_POINTER) && !defined(KSTROBE_HAS_kretprobe_trampoline_handler)
#define KSTROBE_RETURN_TAKES_LOCKS 1
#else
#define KSTROBE_RETURN_TAKES_LOCKS 0
#endif

/* Until 5.14 removed kprobes' fault handlers, each fault in a handler counted as a missed hit. */
#ifdef KSTROBE_HAS_KPROBE_FAULT_HANDLER
#define KSTROBE_FAULT_IS_A_MISS 1
#else
#define KSTROBE_FAULT_IS_A_MISS 0
#endif

/*
 * Before 5.3, arm64 leaves debug exceptions unmasked in a pre-handler that has hit another kprobe.
 * The kernel then single-steps its own code, without end. DAIF_MASK came with the cure.
 */
#if defined(CONFIG_ARM64) && !defined(DAIF_MASK)
#define KSTROBE_NESTED_HIT_UNMASKS 1

/*
 * Call this at the end of a pre-handler that calls any function. Returns whether they were
 * unmasked.
 */
static inline bool kstrobe_kprobe_mask_debug(void)
{
	bool was_unmasked = !(read_sysreg(daif) & PSR_D_BIT);

	write_sysreg(read_sysreg(daif) | PSR_D_BIT, daif);
	return was_unmasked;
}
#else
#define KSTROBE_NESTED_HIT_UNMASKS 0

static inline bool kstrobe_kprobe_mask_debug(void)
{
	return false;
}
#endif

/* Before 5.7, x86's decoder leaves out the last byte of endbr64, so a hit would run stray bytes. */
static inline bool kstrobe_kprobe_is_misread(const struct kprobe *kp)
{
#if defined(CONFIG_X86_64) && defined(CONFIG_KPROBES)
	const u8 *copy = kp->ainsn.insn;

	return copy && !memcmp(copy, "\xf3\x0f\x1e", 3) && copy[3] != 0xfa;
#else
	return false;
#endif
}

/* Returns where the call returns to, for a kretprobe's handler. */
static inline unsigned long kstrobe_kretprobe_caller(struct kretprobe_instance *call,
						     struct pt_regs *regs)
{
#ifdef CONFIG_KRETPROBE_ON_RETHOOK
	return instruction_pointer(regs);
#else
	return (unsigned long)call->ret_addr;
#endif
}

/* On arm64, an instruction has a slot to be stepped in unless it is simulated. */
static inline u32 kstrobe_kprobe_handling(const struct kprobe *kp)
{
#if defined(KSTROBE_HAS_KPROBE_SLOT_POINTER)
	return kp->ainsn.xol_insn ? KSTROBE_HANDLING_STEPPED : KSTROBE_HANDLING_SIMULATED;
#elif defined(KSTROBE_HAS_KPROBE_API_SLOT)
	return kp->ainsn.api.insn ? KSTROBE_HANDLING_STEPPED : KSTROBE_HANDLING_SIMULATED;
#elif defined(KSTROBE_HAS_KPROBE_OWN_SLOT)
	return kp->ainsn.insn ? KSTROBE_HANDLING_STEPPED : KSTROBE_HANDLING_SIMULATED;
#else
	return 0;
#endif
}

#endif
