/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes little-endian arm64, with the AAPCS64 calling convention. */
#ifndef KSTROBE_UNWIND_MACHINE_ARM64_H
#define KSTROBE_UNWIND_MACHINE_ARM64_H

#include "description.h"

static const struct kstrobe_machine kstrobe_arm64 = {
	.elf_machine = EM_AARCH64,
	.isa = KSTROBE_ISA_A64,
	.word_size = 8,
	.nr_regs = 32,
	.sp = 31, .fp = 29, .bx = KSTROBE_NO_REG, .link = 30,
	.has_pointer_tags = true,
	/* A function's locals may lie above its record. */
	.record = { .fp_offset = 0, .ra_offset = 8, .size = 16, .ends_frame = false },
	/*
	 * A signal frame starts with a siginfo and a ucontext, whose registers start at offset 312.
	 */
	.signal_context = 128,
	.signal_pc = 568,
	.signal_reg = {
		312, 320, 328, 336, 344, 352, 360, 368, 376, 384, 392, 400, 408, 416, 424, 432,
		440, 448, 456, 464, 472, 480, 488, 496, 504, 512, 520, 528, 536, 544, 552, 560,
	},
	/* This is the magic number of the record that has the floating-point registers. */
	.signal_mark_at = 592, .signal_mark = 0x46508001,
};

#endif
