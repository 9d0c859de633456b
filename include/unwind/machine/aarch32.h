/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes little-endian 32-bit ARM, in A32 and in Thumb, with the AAPCS calling convention. */
#ifndef KSTROBE_UNWIND_MACHINE_AARCH32_H
#define KSTROBE_UNWIND_MACHINE_AARCH32_H

#include "description.h"

/* A code address has its lowest bit set if the code is Thumb. */
#define KSTROBE_AARCH32_ADDRESS_MASK 0xfffffffeU

static const struct kstrobe_machine kstrobe_aarch32 = {
	.elf_machine = EM_ARM,
	.isa = KSTROBE_ISA_AARCH32,
	.word_size = 4,
	.nr_regs = 15,
	/* Thumb code bases a frame on r7, and A32 code on r11. Compilers agree on no frame record. */
	.sp = 13, .fp = 7, .bx = 11, .link = 14,
	.has_pointer_tags = true,
	/* A signal frame starts with a siginfo and a ucontext, whose registers start at offset 160. */
	.signal_context = 128,
	.signal_pc = 220,
	.signal_reg = { 160, 164, 168, 172, 176, 180, 184, 188, 192, 196, 200, 204, 208, 212, 216 },
	/* This is the magic number of the record that has the floating-point registers. */
	.signal_mark_at = 360, .signal_mark = 0x56465001,
	.plain_signal = { .at_trampoline = -128, .at_sigreturn = -128 },
};

#endif
