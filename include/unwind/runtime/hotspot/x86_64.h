/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads how HotSpot's compiled code builds a frame on x86_64, and takes it down. */
#ifndef KSTROBE_UNWIND_HOTSPOT_X86_64_H
#define KSTROBE_UNWIND_HOTSPOT_X86_64_H

#include "code.h"

#define KSTROBE_X86_ADD_RSP	0xc4
#define KSTROBE_X86_SUB_RSP	0xec

/* These are the most bytes of code that two of the compilers' intrinsics have. */
#define KSTROBE_X86_TYPE_CHECK	160
#define KSTROBE_X86_INDEX_OF	320

/* Returns the length of the instruction in @code if it moves rsp by @bytes in that way, or zero. */
static inline __u32 kstrobe_x86_moves_sp(__u64 code, __u64 way, __u64 bytes)
{
	if (bytes < 128 && (__u32)code == (0x8348 | way << 16 | bytes << 24))
		return 4;
	return code << 8 >> 8 == (0x8148 | way << 16 | bytes << 24) ? 7 : 0;
}

static inline bool kstrobe_x86_follows_sp_move(struct kstrobe_jvm_view *view, __u64 pc, __u64 way,
					       __u64 bytes)
{
	return kstrobe_x86_moves_sp(kstrobe_jvm_code(view, pc - 4), way, bytes) == 4 ||
	       kstrobe_x86_moves_sp(kstrobe_jvm_code(view, pc - 7), way, bytes) == 7;
}

/* A frame is made by "push rbp; [mov rbp, rsp;] sub rsp", or by "sub rsp; mov [rsp + N], rbp". */
static inline void kstrobe_x86_prologue(struct kstrobe_jvm_view *view, __u64 pc, __u32 bytes,
					struct kstrobe_jvm_partial *frame)
{
	__u32 size = frame->depth;
	__u64 at;

	for (at = pc; bytes; bytes--, at++) {
		__u64 code = kstrobe_jvm_code(view, at);
		__u32 skip = kstrobe_x86_record_state((__u32)code) == KSTROBE_RECORD_AT_SP ? 3 : 0;

		if (kstrobe_x86_moves_sp(code, KSTROBE_X86_SUB_RSP, size - 8)) {
			*frame = (struct kstrobe_jvm_partial) { .depth = 8, .saved = false };
			return;
		}
		if (skip)
			code = kstrobe_jvm_code(view, at + skip);
		if (kstrobe_x86_moves_sp(code, KSTROBE_X86_SUB_RSP, size - 16)) {
			frame->saved = at == pc;
			frame->depth = frame->saved ? 16 : 8;
			return;
		}
	}
	if (kstrobe_x86_follows_sp_move(view, pc, KSTROBE_X86_SUB_RSP, size - 8))
		frame->saved = false;
	/* A frame of two words needs no subtraction. */
	if (size == 16 && (__u8)kstrobe_jvm_code(view, pc) == KSTROBE_X86_PUSH_RBP)
		*frame = (struct kstrobe_jvm_partial) { .depth = 8, .saved = false };
}

/* Returns the length of an instruction that may stand between "pop rbp" and "ret", or zero. */
static inline __u32 kstrobe_x86_poll_length(__u64 code)
{
	switch (code & 0xffffff) {
	case 0x673b49:		/* cmp rsp, [r15 + N] */
		return 4;
	case 0xa73b49:
	case 0x978b4d:		/* mov r10, [r15 + N] */
		return 7;
	case 0x028541:		/* test [r10], eax */
		return 3;
	case 0x7f8149:		/* cmp qword [r15 + N], 0 */
		return 8;
	case 0x7f8349:
		return 5;
	default:
		return (code & 0xf0ff) == 0x800f ? 6 : 0;	/* a conditional jump */
	}
}

/*
 * After "add rsp; pop rbp" comes a jump that passes on an exception, or a poll and a return. C1's
 * code may also have a second prologue, by which a running loop enters it.
 */
static inline void kstrobe_x86_body(struct kstrobe_jvm_view *view, __u64 pc,
				    struct kstrobe_jvm_partial *frame)
{
	__u64 code = kstrobe_jvm_code(view, pc);
	__u32 i, length, size = frame->depth, before = kstrobe_jvm_read(view, pc - 1, 1);
	bool popped = before == KSTROBE_X86_POP_RBP &&
		      kstrobe_x86_follows_sp_move(view, pc - 1, KSTROBE_X86_ADD_RSP, size - 16);

	if (((__u8)code == KSTROBE_X86_POP_RBP &&
	     kstrobe_x86_follows_sp_move(view, pc, KSTROBE_X86_ADD_RSP, size - 16)) ||
	    (before == KSTROBE_X86_PUSH_RBP &&
	     kstrobe_x86_moves_sp(code, KSTROBE_X86_SUB_RSP, size - 16))) {
		frame->depth = 16;
		return;
	}
	for (i = 0; i < 2 && (length = kstrobe_x86_poll_length(code)); i++) {
		pc += length;
		code = kstrobe_jvm_code(view, pc);
	}
	if (popped || (__u8)code == KSTROBE_X86_RET)
		*frame = (struct kstrobe_jvm_partial) { .depth = 8, .saved = false };
}

/* Returns the length of a move between registers, or to or from [rsp + N]; or else zero. */
static inline __u32 kstrobe_x86_move_length(__u64 code)
{
	__u32 length = 0, byte = code & 0xff, mode;

	if (byte == 0xc5 || byte == 0xc4 || byte == 0x62) {
		length = byte == 0xc5 ? 3 : byte == 0xc4 ? 4 : 5;
	} else {
		length += byte == 0x66 || byte == 0xf2 || byte == 0xf3;
		length += (code >> 8 * length & 0xf0) == 0x40;
		byte = code >> 8 * length++ & 0xff;
		if (byte == 0x0f)
			byte = code >> 8 * length++ & 0xfe;
		if (byte != 0x89 && byte != 0x8b && byte != 0x10 && byte != 0x7e && byte != 0xd6)
			return 0;
	}
	code >>= 8 * length;
	mode = code >> 6 & 3;
	if (mode == 3)
		return length + 1;
	return (code & 0xff07) == 0x2404 ? length + 2 + mode * mode : 0;
}

/* Adds what an instruction of a save or a restore does to rsp. Returns its length, or zero. */
static inline __u32 kstrobe_x86_saves(__u64 code, __s32 *rise)
{
	__u32 prefix = (code & 0xff) == 0x41, stack = code >> 8 * prefix & 0xf8;
	__s32 sign = (code >> 16 & 0xff) == KSTROBE_X86_ADD_RSP ? 1 : -1;

	if (stack == 0x50 || stack == 0x58) {
		*rise += stack == 0x58 ? 8 : -8;
		return prefix + 1;
	}
	switch (code & 0xffffff) {
	case 0xc48348:
	case 0xec8348:
		*rise += sign * (__s8)(code >> 24);
		return 4;
	case 0xc48148:
	case 0xec8148:
		*rise += sign * (__u16)(code >> 24);
		return 7;
	case 0x77f8c5:		/* vzeroupper */
	case 0xd2ff41:		/* call r10 */
		return 3;
	default:
		if ((code & 0xff) == KSTROBE_X86_CALL)
			return 5;
		return (code & 0xf8fe) == 0xb848 ? 10 : kstrobe_x86_move_length(code);
	}
}

/*
 * Returns what has been pushed beyond a frame of @size bytes, by what the code at @pc goes on to
 * pop.
 */
static inline __u32 kstrobe_x86_pushed(struct kstrobe_jvm_view *view, __u64 pc, __u32 size)
{
	__u32 count, length = 1;
	__s32 rise = 0;

	for (count = 0; count < KSTROBE_JVM_MAX_SAVES && length; count++, pc += length) {
		__u64 code = kstrobe_jvm_code(view, pc);

		length = kstrobe_x86_moves_sp(code, KSTROBE_X86_ADD_RSP, size - 16);
		if ((__u8)(code >> 8 * length) == KSTROBE_X86_POP_RBP)
			break;
		length = kstrobe_x86_saves(code, &rise);
	}
	return rise > 0 ? rise : 0;
}

/*
 * Returns whether @pc may lie in one of the two pieces of code that push 16 bytes, and then branch
 * before they pop them. C1's check of an array's type starts with "push rsi; push rcx". C2's search in
 * a string that ends near the end of a page first copies it, after "sub rsp, 16; mov".
 */
static inline bool kstrobe_x86_may_hide_pushes(struct kstrobe_jvm_view *view, __u64 pc)
{
	return kstrobe_jvm_search(view, pc - KSTROBE_X86_TYPE_CHECK, KSTROBE_X86_TYPE_CHECK, 0x5156, 2) ||
	       kstrobe_jvm_search(view, pc - KSTROBE_X86_INDEX_OF, KSTROBE_X86_INDEX_OF + 1, 0x8b10ec83, 4);
}

/* Returns where the call before a return address goes, or zero if it is not a direct one. */
static inline __u64 kstrobe_x86_callee(struct kstrobe_jvm_view *view, __u64 address)
{
	__u64 code = kstrobe_jvm_code(view, address - 5);

	return (code & 0xff) == KSTROBE_X86_CALL ? address + (__s32)(code >> 8) : 0;
}

/* From JDK 20 on, the adapter to a compiled callee starts with "mov r11, rsp; pop rax", and then moves sp. */
static inline bool kstrobe_x86_has_popped(struct kstrobe_jvm_view *view, __u64 pc)
{
	__u32 back;

	for (back = 4; back < 16; back++) {
		if ((__u32)kstrobe_jvm_code(view, pc - back) == 0x58dc8b4c)
			return true;
	}
	return false;
}

/* Returns whether r13 has taken the caller's sp, as in the adapter to an interpreted callee. */
static inline bool kstrobe_x86_has_sender(struct kstrobe_jvm_view *view, __u64 pc)
{
	__u32 back;

	for (back = 2; back < 4 * KSTROBE_JVM_MAX_SAVES; back++) {
		__u64 code = kstrobe_jvm_code(view, pc - back);

		/* These are "mov r13, rsp" and "lea r13, [rsp + 8]". */
		if ((back >= 3 && (code & 0xffffff) == 0xec8b4c) ||
		    (back >= 5 && (code & 0xffffffffff) == 0x08246c8d4c))
			return true;
		/* A jump through a register or a table ends the adapter before this one. */
		if ((code & 0xf8ff) == 0xe0ff || (code & 0xffff) == 0x63ff)
			break;
	}
	return false;
}

#endif
