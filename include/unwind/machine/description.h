/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Describes a machine to the unwinder, as data. Any host can therefore walk any machine's stacks.
 * Where the description is a constant, as in the module, the compiler folds it away.
 */
#ifndef KSTROBE_UNWIND_MACHINE_DESCRIPTION_H
#define KSTROBE_UNWIND_MACHINE_DESCRIPTION_H

#include <linux/elf-em.h>

#include "../../uapi/kstrobe_record.h"
#include "../port.h"

/* Stands for a register that the machine does not have. */
#define KSTROBE_NO_REG	0xff

/* Code that decodes instructions switches on this, so that the compiler finds a missing case. */
enum kstrobe_isa_id {
	KSTROBE_ISA_X86_64,
	KSTROBE_ISA_A64,
	KSTROBE_ISA_I386,
	KSTROBE_ISA_AARCH32,	/* A32 and Thumb */
};

/* A frame record is what the frame pointer points at. Offsets and sizes are in bytes. */
struct kstrobe_frame_record {
	__u8 fp_offset;		/* of the caller's frame pointer */
	__u8 ra_offset;		/* of the return address */
	__u8 size;		/* zero if the machine has no such record */
	bool ends_frame;	/* the caller's sp lies just above the record */
};

struct kstrobe_machine {
	__u16 elf_machine;
	enum kstrobe_isa_id isa;
	__u8 word_size;		/* the size of a pointer and of a stack slot: 4 or 8 bytes */
	__u8 nr_regs;

	/* These are DWARF register numbers, or KSTROBE_NO_REG. */
	__u8 sp, fp;
	__u8 bx;		/* a second callee-saved register on which a frame may be based */
	__u8 link;		/* the register in which a call leaves the return address */

	__u8 call_pushes;	/* the bytes by which a call lowers sp */
	__u8 red_zone;		/* the bytes below sp that may hold saved registers */
	bool has_pointer_tags;	/* some of a pointer's bits may hold a tag, a signature or a mode */
	struct kstrobe_frame_record record;

	/*
	 * These say where a signal frame keeps each register, as offsets from the trampoline's sp.
	 */
	__u16 signal_context;	/* the start of its ucontext_t */
	__u16 signal_pc;
	__u16 signal_reg[KSTROBE_NR_REGS];
	/* Every signal frame has these four bytes at this offset. */
	__u16 signal_mark_at;
	__u32 signal_mark;
	/*
	 * A 32-bit handler that takes no siginfo gets a shorter frame. These are added to sp to make the
	 * offsets above hold for it. They are zero on a machine that has one kind of frame.
	 */
	struct {
		__s16 at_trampoline, at_sigreturn;
	} plain_signal;
};

static __always_inline bool kstrobe_is_32_bit(const struct kstrobe_machine *machine)
{
	return machine->word_size == 4;
}

#endif
