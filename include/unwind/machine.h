/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the unwinder knows of each architecture, as data. Any host can therefore
 * walk either one, and where the machine is a constant, it folds away.
 */
#ifndef KSTROBE_UNWIND_MACHINE_H
#define KSTROBE_UNWIND_MACHINE_H

#include <linux/elf-em.h>

#include "../uapi/kstrobe_record.h"
#include "port.h"

#define KSTROBE_NO_REG	0xff

enum kstrobe_isa_id {
	KSTROBE_ISA_X86_64,
	KSTROBE_ISA_A64,
};

struct kstrobe_machine {
	__u16 elf_machine;
	__u8 isa;		/* enum kstrobe_isa_id */
	__u8 word_size;		/* in bytes */
	__u8 nr_regs;
	/* DWARF numbers, or KSTROBE_NO_REG */
	__u8 sp, fp, bx, link;
	/* Bytes below sp that may hold saved registers */
	__u8 red_zone;
	/* Where a signal frame keeps each register, from sp at the trampoline */
	__u16 signal_pc;
	__u16 signal_reg[KSTROBE_NR_REGS];
};

/* The frame starts with a ucontext, whose registers start at 40. */
static const struct kstrobe_machine kstrobe_x86_64 = {
	.elf_machine = EM_X86_64,
	.isa = KSTROBE_ISA_X86_64,
	.word_size = 8,
	.nr_regs = 16,
	.sp = 7, .fp = 6, .bx = 3, .link = KSTROBE_NO_REG,
	.red_zone = 128,
	.signal_pc = 168,
	.signal_reg = { 144, 136, 152, 128, 112, 104, 120, 160, 40, 48, 56, 64, 72, 80, 88, 96 },
};

/* The frame starts with a siginfo and a ucontext, whose registers start at 312. */
static const struct kstrobe_machine kstrobe_arm64 = {
	.elf_machine = EM_AARCH64,
	.isa = KSTROBE_ISA_A64,
	.word_size = 8,
	.nr_regs = 32,
	.sp = 31, .fp = 29, .bx = KSTROBE_NO_REG, .link = 30,
	.signal_pc = 568,
	.signal_reg = {
		312, 320, 328, 336, 344, 352, 360, 368, 376, 384, 392, 400, 408, 416, 424, 432,
		440, 448, 456, 464, 472, 480, 488, 496, 504, 512, 520, 528, 536, 544, 552, 560,
	},
};

static inline const struct kstrobe_machine *kstrobe_machine_find(__u32 elf_machine)
{
	if (elf_machine == EM_X86_64)
		return &kstrobe_x86_64;
	return elf_machine == EM_AARCH64 ? &kstrobe_arm64 : NULL;
}

static __always_inline __u32 kstrobe_reg_bit(__u32 reg)
{
	return reg < KSTROBE_NR_REGS ? 1U << reg : 0;
}

static __always_inline __u32 kstrobe_all_regs(const struct kstrobe_machine *machine)
{
	return (__u32)((1ULL << machine->nr_regs) - 1);
}

#endif
