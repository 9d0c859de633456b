/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Says whether an instruction does the same under a uprobe as without one. The kernel emulates the
 * instruction, or steps a copy of it at another address, and it accepts some for which neither
 * works. The module and the library share this file.
 */
#ifndef KSTROBE_PROBE_STEP_H
#define KSTROBE_PROBE_STEP_H

#include "../unwind/port.h"

enum kstrobe_step {
	KSTROBE_STEP_SAFE,
	/* Some kernels refuse it, or fire more than once for it. Another site is better. */
	KSTROBE_STEP_UNRELIABLE,
	/* Newer kernels turn this nop into a call, which writes below the stack pointer. */
	KSTROBE_STEP_BECOMES_CALL,

	/* A probe on any of the rest can change what the program does, or crash the kernel. */
	KSTROBE_STEP_SYSTEM_CALL,
	KSTROBE_STEP_MISREAD,		/* the kernel takes it for another instruction */
	KSTROBE_STEP_SEES_TRAP,		/* it saves the trap flag, or a trap makes it fail */
	KSTROBE_STEP_LITERAL,		/* CVE-2024-50099 */
	KSTROBE_STEP_AUTHENTICATES,	/* old kernels step this branch, and lose its target */
};

/* The functions below read this many bytes. Zeros stand for those past the end of a file. */
#define KSTROBE_STEP_BYTES 20

static inline bool kstrobe_step_harms(enum kstrobe_step step)
{
	return step >= KSTROBE_STEP_SYSTEM_CALL;
}

/* The kernel looks up an opcode in this list even if it belongs to a VEX or EVEX map. */
static inline bool kstrobe_x86_opcode_is_refused(__u8 opcode)
{
	switch (opcode) {
	case 0x06: case 0x07: case 0x0e: case 0x16: case 0x17: case 0x1e: case 0x1f:
	case 0x27: case 0x2f: case 0x37: case 0x3f: case 0x82: case 0x9a:
	case 0x60 ... 0x62:
	case 0x6c ... 0x6f:
	case 0xcc ... 0xcf:
	case 0xd4 ... 0xd6:
	case 0xe4 ... 0xe7:
	case 0xec ... 0xef:
	case 0xea: case 0xf1: case 0xf4: case 0xfa: case 0xfb:
		return true;
	default:
		return false;
	}
}

/* The kernel emulates a vector instruction as the jump or nop that has the same opcode. */
static inline enum kstrobe_step kstrobe_x86_vector_step(__u8 opcode)
{
	switch (opcode) {
	case 0x70 ... 0x7f:
	case 0x90: case 0x9d: case 0xc2: case 0xc3: case 0xca: case 0xcb:
	case 0xe8: case 0xe9: case 0xeb: case 0xff:
		return KSTROBE_STEP_MISREAD;
	default:
		return kstrobe_x86_opcode_is_refused(opcode) ? KSTROBE_STEP_UNRELIABLE :
							       KSTROBE_STEP_SAFE;
	}
}

/* @code is past the prefixes. */
static inline enum kstrobe_step kstrobe_x86_opcode_step(const __u8 *code, __u8 rex, bool repeats)
{
	switch (code[0]) {
	case 0x0f:
		if (code[1] == 0x05 || code[1] == 0x34)
			return KSTROBE_STEP_SYSTEM_CALL;
		/* These are the nops of five bytes and of ten. */
		if (code[1] == 0x1f && (code[2] == 0x44 || code[2] == 0x84))
			return KSTROBE_STEP_BECOMES_CALL;
		return KSTROBE_STEP_SAFE;
	case 0xc5:
		return kstrobe_x86_vector_step(code[2]);
	case 0xc4:
		return kstrobe_x86_vector_step(code[3]);
	case 0x62:
		return kstrobe_x86_vector_step(code[4]);
	case 0x90:	/* With REX.B, this is an exchange with r8. */
		return rex & 1 ? KSTROBE_STEP_MISREAD : KSTROBE_STEP_SAFE;
	case 0x9c:	/* pushf */
		return KSTROBE_STEP_SEES_TRAP;
	case 0xc7:	/* xbegin */
		return code[1] == 0xf8 ? KSTROBE_STEP_SEES_TRAP : KSTROBE_STEP_SAFE;
	case 0x8e:	/* a move to a segment register */
		return KSTROBE_STEP_UNRELIABLE;
	case 0xa4 ... 0xa7:
	case 0xaa ... 0xaf:
		return repeats ? KSTROBE_STEP_UNRELIABLE : KSTROBE_STEP_SAFE;
	default:
		return kstrobe_x86_opcode_is_refused(code[0]) ? KSTROBE_STEP_UNRELIABLE :
								KSTROBE_STEP_SAFE;
	}
}

static inline enum kstrobe_step kstrobe_x86_step(const __u8 *code)
{
	bool repeats = false, refused = false;
	enum kstrobe_step step;
	unsigned int at;
	__u8 rex = 0;

	for (at = 0; at < 14; at++) {
		__u8 byte = code[at];

		if (byte == 0xf2 || byte == 0xf3)
			repeats = true;
		else if (byte == 0xf0 || (byte & 0xe7) == 0x26)	/* lock, es, cs, ss and ds */
			refused = true;
		else if ((byte & 0xf0) == 0x40)
			rex = byte;
		else if ((byte & 0xfc) != 0x64)
			break;
	}
	step = kstrobe_x86_opcode_step(code + at, rex, repeats);
	/* Without its two prefixes, the longer nop has eight bytes, and stays a nop. */
	if (step == KSTROBE_STEP_BECOMES_CALL && at != (code[at + 2] == 0x84 ? 2 : 0))
		step = KSTROBE_STEP_SAFE;
	return step == KSTROBE_STEP_SAFE && refused ? KSTROBE_STEP_UNRELIABLE : step;
}

/* What is a REX prefix in 64-bit code is a whole instruction here, and int $0x80 is a system call. */
static inline enum kstrobe_step kstrobe_i386_step(const __u8 *code)
{
	if ((code[0] & 0xf0) == 0x40)
		return KSTROBE_STEP_SAFE;
	if (code[0] == 0xcd)
		return KSTROBE_STEP_SYSTEM_CALL;
	return kstrobe_x86_step(code) == KSTROBE_STEP_BECOMES_CALL ? KSTROBE_STEP_SAFE : kstrobe_x86_step(code);
}

static inline enum kstrobe_step kstrobe_a64_step(const __u8 *code)
{
	/* The first row that fits holds. The encodings are those of the Arm ARM, section C4.1. */
	static const struct {
		__u32 mask, value;
		enum kstrobe_step step;
	} encodings[] = {
		{ 0xffdffc1f, 0xd61f0000, KSTROBE_STEP_SAFE },		/* br, blr */
		{ 0xfffffc1f, 0xd65f0000, KSTROBE_STEP_SAFE },		/* ret */
		{ 0xfe000000, 0xd6000000, KSTROBE_STEP_AUTHENTICATES },
		{ 0xffe0001f, 0xd4000001, KSTROBE_STEP_SYSTEM_CALL },
		{ 0xff000000, 0xd4000000, KSTROBE_STEP_UNRELIABLE },	/* other exceptions */
		{ 0xff000010, 0x54000010, KSTROBE_STEP_MISREAD },	/* bc.cond */
		{ 0x7e000000, 0x74000000, KSTROBE_STEP_MISREAD },	/* cb<cc> */
		{ 0xffffffff, 0xd503201f, KSTROBE_STEP_SAFE },		/* nop */
		{ 0xfffff01f, 0xd503201f, KSTROBE_STEP_UNRELIABLE },	/* other hints */
		{ 0xfff8f01f, 0xd500401f, KSTROBE_STEP_UNRELIABLE },	/* msr to PSTATE */
		{ 0xfff00000, 0xd5100000, KSTROBE_STEP_UNRELIABLE },	/* msr */
		{ 0x3b000000, 0x18000000, KSTROBE_STEP_LITERAL },
		{ 0xbfa00000, 0x08200000, KSTROBE_STEP_UNRELIABLE },	/* casp */
		{ 0x3f800000, 0x08000000, KSTROBE_STEP_SEES_TRAP },	/* exclusives */
		{ 0x3f800000, 0x08800000, KSTROBE_STEP_UNRELIABLE },	/* ldar, stlr, cas */
		{ 0x3b200c00, 0x19000400, KSTROBE_STEP_SEES_TRAP },	/* FEAT_MOPS */
		{ 0xffff0000, 0x00000000, KSTROBE_STEP_UNRELIABLE },	/* udf */
		{ 0, 0, KSTROBE_STEP_SAFE },
	};
	__u32 word = code[0] | code[1] << 8 | code[2] << 16 | (__u32)code[3] << 24;
	unsigned int i = 0;

	while ((word & encodings[i].mask) != encodings[i].value)
		i++;
	return encodings[i].step;
}

#endif
