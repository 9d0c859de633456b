/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes x86_64, with the System V calling convention. */
#ifndef KSTROBE_UNWIND_MACHINE_X86_64_H
#define KSTROBE_UNWIND_MACHINE_X86_64_H

#include "description.h"

static const struct kstrobe_machine kstrobe_x86_64 = {
	.elf_machine = EM_X86_64,
	.isa = KSTROBE_ISA_X86_64,
	.word_size = 8,
	.nr_regs = 16,
	.sp = 7, .fp = 6, .bx = 3, .link = KSTROBE_NO_REG,
	.call_pushes = 8,
	.red_zone = 128,
	.record = { .fp_offset = 0, .ra_offset = 8, .size = 16, .ends_frame = true },
	/* A signal frame starts with a ucontext, whose registers start at offset 40. */
	.signal_pc = 168,
	.signal_reg = { 144, 136, 152, 128, 112, 104, 120, 160, 40, 48, 56, 64, 72, 80, 88, 96 },
	/* These are the selectors cs and gs. */
	.signal_mark_at = 184, .signal_mark = 0x33,
};

#endif
