/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes i386, with the System V calling convention. */
#ifndef KSTROBE_UNWIND_MACHINE_I386_H
#define KSTROBE_UNWIND_MACHINE_I386_H

#include "description.h"

static const struct kstrobe_machine kstrobe_i386 = {
	.elf_machine = EM_386,
	.isa = KSTROBE_ISA_I386,
	.word_size = 4,
	.nr_regs = 8,
	.sp = 4, .fp = 5, .bx = 3, .link = KSTROBE_NO_REG,
	.call_pushes = 4,
	.record = { .fp_offset = 0, .ra_offset = 4, .size = 8, .ends_frame = true },
	/* A signal frame has the handler's three arguments, a siginfo and a ucontext. */
	.signal_context = 140,
	.signal_pc = 216,
	.signal_reg = { 204, 200, 196, 192, 188, 184, 180, 176 },
	/* This is the selector cs. */
	.signal_mark_at = 220, .signal_mark = 0x23,
	/* The trampoline pops the signal's number. */
	.plain_signal = { .at_trampoline = -156, .at_sigreturn = -160 },
};

#endif
