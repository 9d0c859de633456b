/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognizes calls, and the few instructions that build a frame record and take it down. */
#ifndef KSTROBE_UNWIND_OPCODES_H
#define KSTROBE_UNWIND_OPCODES_H

#include "machine.h"

/* An x86_64 instruction's first byte is the lowest byte of its constant. */
#define KSTROBE_X86_PUSH_RBP		0x55
#define KSTROBE_X86_POP_RBP		0x5d
#define KSTROBE_X86_CALL		0xe8
#define KSTROBE_X86_BREAKPOINT		0xcc
#define KSTROBE_X86_RET			0xc3
#define KSTROBE_X86_RET_POPPING		0xc2
#define KSTROBE_X86_SET_RBP		0xe58948	/* mov rbp, rsp */
#define KSTROBE_X86_SET_RBP_OTHER	0xec8b48	/* its other encoding */

#define KSTROBE_A64_PUSH_RECORD		0xa9bf7bfd	/* stp x29, x30, [sp, #-16]! */
#define KSTROBE_A64_POP_RECORD		0xa8c17bfd	/* ldp x29, x30, [sp], #16 */
#define KSTROBE_A64_SET_FP		0x910003fd	/* mov x29, sp */
#define KSTROBE_A64_RET			0xd65f03c0
#define KSTROBE_A64_BREAKPOINT		0xd4200000	/* brk #0, as debuggers write it */
#define KSTROBE_A64_UPROBE		0xd42000a0	/* brk #5 */

/* Linux takes these undefined instructions for a debugger's breakpoints. */
#define KSTROBE_A32_BREAKPOINT		0xe7f001f0
#define KSTROBE_THUMB_BREAKPOINT	0xde01
#define KSTROBE_THUMB_WIDE_BREAKPOINT	0xa000f7f0

enum kstrobe_record_state {
	KSTROBE_RECORD_UNKNOWN,
	KSTROBE_RECORD_ABSENT,		/* the stack is as it was at the function's entry */
	KSTROBE_RECORD_AT_SP,		/* it is built, but the frame pointer is the caller's */
};

static inline enum kstrobe_record_state kstrobe_x86_record_state(__u32 code)
{
	__u32 first = code & 0xff, three = code & 0xffffff;

	if (first == KSTROBE_X86_PUSH_RBP || first == KSTROBE_X86_RET ||
	    first == KSTROBE_X86_RET_POPPING)
		return KSTROBE_RECORD_ABSENT;
	if (three == KSTROBE_X86_SET_RBP || three == KSTROBE_X86_SET_RBP_OTHER)
		return KSTROBE_RECORD_AT_SP;
	return KSTROBE_RECORD_UNKNOWN;
}

static inline enum kstrobe_record_state kstrobe_a64_record_state(__u32 code)
{
	if (code == KSTROBE_A64_PUSH_RECORD || code == KSTROBE_A64_RET)
		return KSTROBE_RECORD_ABSENT;
	return code == KSTROBE_A64_SET_FP ? KSTROBE_RECORD_AT_SP : KSTROBE_RECORD_UNKNOWN;
}

/* Says what the next instruction to run shows of the record. @code is its first four bytes. */
static inline enum kstrobe_record_state kstrobe_record_state(const struct kstrobe_machine *machine,
							     __u32 code)
{
	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
		return kstrobe_x86_record_state(code);
	case KSTROBE_ISA_A64:
		return kstrobe_a64_record_state(code);
	default:
		return KSTROBE_RECORD_UNKNOWN;
	}
}

/* What follows also runs while user access is open, where no function may be called. */

/* Returns the length of an indirect call without its prefixes. @code is its first bytes. */
static __always_inline __u32 kstrobe_x86_indirect_length(__u64 code)
{
	__u32 mode = code >> 14 & 3, base = code >> 8 & 7, length = 2;

	if (mode != 3 && base == 4) {
		length++;
		base = code >> 16 & 7;
	}
	if (mode == 1)
		return length + 1;
	return mode == 2 || (mode == 0 && base == 5) ? length + 4 : length;
}

/* An indirect call is 0xff, then a ModRM byte whose middle field is 2, then up to five more bytes. */
static __always_inline bool kstrobe_x86_ends_in_call(__u64 code)
{
	__u32 length;

	if ((code >> 24 & 0xff) == KSTROBE_X86_CALL)
		return true;
	for (length = 2; length <= 7; length++) {
		__u64 call = code >> 8 * (8 - length);

		if ((call & 0x38ff) == 0x10ff && kstrobe_x86_indirect_length(call) == length)
			return true;
	}
	return false;
}

/* That is bl, or else blr with or without authentication. */
static __always_inline bool kstrobe_a64_is_call(__u32 code)
{
	return (code & 0xfc000000) == 0x94000000 || (code & 0xfefff000) == 0xd63f0000;
}

/* In A32 that is bl, blx, or any jump after "mov lr, pc". In Thumb it is bl, or blx in either form. */
static __always_inline bool kstrobe_aarch32_ends_in_call(__u64 code)
{
	__u32 last = (__u32)(code >> 32);

	return (last & 0x0f000000) == 0x0b000000 || (last & 0xfe000000) == 0xfa000000 ||
	       (last & 0x0ffffff0) == 0x012fff30 || (code & 0x0fffffff) == 0x01a0e00f ||
	       (last & 0xc000f800) == 0xc000f000 || (last & 0xff870000) == 0x47800000;
}

/* Returns whether a call may end where these eight bytes do. */
static __always_inline bool kstrobe_ends_in_call(const struct kstrobe_machine *machine, __u64 code)
{
	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
	case KSTROBE_ISA_I386:
		return kstrobe_x86_ends_in_call(code);
	case KSTROBE_ISA_AARCH32:
		return kstrobe_aarch32_ends_in_call(code);
	case KSTROBE_ISA_A64:
		return kstrobe_a64_is_call((__u32)(code >> 32));
	}
	return false;
}

/* A breakpoint replaces a call's first byte. If the last byte is one too, that is padding. */
static __always_inline bool kstrobe_x86_ends_in_breakpoint(__u64 code)
{
	__u32 length;

	for (length = 2; length <= 7; length++) {
		if ((code >> 8 * (8 - length) & 0xff) == KSTROBE_X86_BREAKPOINT)
			return code >> 56 != KSTROBE_X86_BREAKPOINT;
	}
	return false;
}

/* Returns whether these eight bytes may end in a call that a uprobe or a debugger has overwritten. */
static __always_inline bool kstrobe_ends_in_breakpoint(const struct kstrobe_machine *machine, __u64 code)
{
	switch (machine->isa) {
	case KSTROBE_ISA_X86_64:
	case KSTROBE_ISA_I386:
		return kstrobe_x86_ends_in_breakpoint(code);
	case KSTROBE_ISA_AARCH32:
		return code >> 32 == KSTROBE_A32_BREAKPOINT || code >> 48 == KSTROBE_THUMB_BREAKPOINT ||
		       code >> 32 == KSTROBE_THUMB_WIDE_BREAKPOINT;
	case KSTROBE_ISA_A64:
		return code >> 32 == KSTROBE_A64_BREAKPOINT || code >> 32 == KSTROBE_A64_UPROBE;
	}
	return false;
}

#endif
