/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists the machines that the unwinder knows. Each has a file in machine/. */
#ifndef KSTROBE_UNWIND_MACHINE_H
#define KSTROBE_UNWIND_MACHINE_H

#include "machine/aarch32.h"
#include "machine/arm64.h"
#include "machine/i386.h"
#include "machine/x86_64.h"

/* Returns NULL for a machine that the unwinder does not know. */
static inline const struct kstrobe_machine *kstrobe_machine_find(__u32 elf_machine)
{
	switch (elf_machine) {
	case EM_X86_64:
		return &kstrobe_x86_64;
	case EM_AARCH64:
		return &kstrobe_arm64;
	case EM_386:
		return &kstrobe_i386;
	case EM_ARM:
		return &kstrobe_aarch32;
	default:
		return NULL;
	}
}

/* Returns the machine of the 32-bit programs that a kernel for @machine can run. */
static __always_inline const struct kstrobe_machine *kstrobe_machine_32(const struct kstrobe_machine *machine)
{
	return machine->isa == KSTROBE_ISA_X86_64 ? &kstrobe_i386 : &kstrobe_aarch32;
}

/* Returns the machine of a sample's user stack. @kernel is the kernel's. */
static __always_inline const struct kstrobe_machine *kstrobe_machine_of(const struct kstrobe_machine *kernel,
									const struct kstrobe_sample *sample)
{
	return sample->header.flags & KSTROBE_SAMPLE_32_BIT ? kstrobe_machine_32(kernel) : kernel;
}

/* Returns a register's bit in kstrobe_regs.known, or zero for KSTROBE_NO_REG. */
static __always_inline __u32 kstrobe_reg_bit(__u32 reg)
{
	return reg < KSTROBE_NR_REGS ? 1U << reg : 0;
}

static __always_inline __u32 kstrobe_all_regs(const struct kstrobe_machine *machine)
{
	return (__u32)((1ULL << machine->nr_regs) - 1);
}

#endif
