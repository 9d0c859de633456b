/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Knows how user code calls and returns. The functions that take registers are for a uprobe's
 * handler.
 */
#ifndef KSTROBE_PROBE_ABI_H
#define KSTROBE_PROBE_ABI_H

#include <linux/ptrace.h>

#include "arch/arch.h"
#include "probe/step.h"

/* On arm64, this register holds the return address at a function's entry. */
#define KSTROBE_LINK_REGISTER 30

static inline enum kstrobe_step kstrobe_abi_step(const u8 code[KSTROBE_STEP_BYTES], bool is_32_bit)
{
	if (KSTROBE_MACHINE->isa == KSTROBE_ISA_A64)
		return kstrobe_a64_step(code);
	return is_32_bit ? kstrobe_i386_step(code) : kstrobe_x86_step(code);
}

/* Gets a function's arguments at its entry. One that cannot be read is zero. */
void kstrobe_abi_arguments(struct pt_regs *regs, struct kstrobe_arguments *arguments);

/* An i386 function's negative result is widened, so that it reads as one. */
static inline u64 kstrobe_abi_result(struct pt_regs *regs)
{
	u64 value = regs_return_value(regs);

	return kstrobe_arch_is_32_bit(regs) && (s32)value >= -MAX_ERRNO ? (s32)value : value;
}

/*
 * These return whether the current task has a shadow stack, and whether a probe on @code would
 * upset that.
 */
bool kstrobe_abi_has_shadow_stack(void);
bool kstrobe_abi_upsets_shadow_stack(const u8 code[KSTROBE_STEP_BYTES]);
/* Returns whether the current process has a breakpoint at @address. */
bool kstrobe_abi_has_breakpoint(unsigned long address);

/* The stack is as it was at the function's entry. Returns 0 if the address cannot be read. */
unsigned long kstrobe_abi_return_address(struct pt_regs *regs, unsigned int reg);
/* Changes a copy of such registers into what they are after the return. */
void kstrobe_abi_return(struct pt_regs *regs, unsigned long address);
/* Returns whether the task has come to its pc by a return, and not by a jump. */
bool kstrobe_abi_has_returned(struct pt_regs *regs);

/*
 * These return digests of the registers that a function keeps for its caller, and of its arguments
 * too.
 */
u32 kstrobe_abi_digest_saved(const struct pt_regs *regs);
u32 kstrobe_abi_digest_all(const struct pt_regs *regs);
/*
 * Returns a digest of the nearest part of the caller's frame. The stack is as it was at the entry.
 */
u32 kstrobe_abi_digest_frame(struct pt_regs *regs);

/* Returns the goroutine that owns the stack, and the top of that stack; or 0. */
unsigned long kstrobe_abi_goroutine(struct pt_regs *regs, unsigned long *top);

#endif
