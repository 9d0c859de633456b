/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits an x86 instruction into its parts. It knows lengths, not meanings. */
#ifndef KSTROBE_ISA_X86_DECODE_H
#define KSTROBE_ISA_X86_DECODE_H

#include "base/bytes.h"

/* An opcode's high byte says which of the opcode maps it belongs to. */
#define X86_MAP_0F	0x100
#define X86_MAP_OTHER	0x200	/* three-byte opcodes, and all of VEX and EVEX */

/* These stand in @rm for an address that has no base register, and for one that is rip-relative. */
#define X86_NO_BASE	0xff
#define X86_BASE_RIP	0xfe

/* Registers are numbered as in the encoding. */
struct kstrobe_x86_insn {
	uint16_t opcode;
	uint8_t length;
	uint8_t rex;
	uint8_t word_size;	/* that of the machine */
	bool wide;		/* its operands are whole words, unless they are bytes */
	bool narrow;		/* the operand-size prefix */
	bool repeat;		/* the F3 prefix */
	bool direct;		/* @rm is a register, and not the base of an address */
	bool indexed;
	uint8_t reg, rm;
	int64_t displacement, immediate;
};

/* Returns false if @code does not start with a whole, valid instruction. The first is for x86_64. */
bool kstrobe_x86_decode(struct kstrobe_bytes code, struct kstrobe_x86_insn *insn);
bool kstrobe_i386_decode(struct kstrobe_bytes code, struct kstrobe_x86_insn *insn);

#endif
