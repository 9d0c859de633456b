/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the caller that an x86_64 kernel's frame-pointer unwinder skips.
 *
 * In a prologue, an epilogue or an assembly routine, rbp is still the caller's, so the chain of
 * frames leaves the caller out. Its return address then lies at or just above the stack pointer.
 */
#ifndef KSTROBE_UNWIND_KERNEL_CALLER_H
#define KSTROBE_UNWIND_KERNEL_CALLER_H

#include "port.h"

/* Reads code or stack, and returns false on a fault. */
typedef bool (*kstrobe_peek_t)(void *to, __u64 address, size_t size);

#define KSTROBE_X86_CALL	0xe8
#define KSTROBE_X86_JUMP	0xe9
#define KSTROBE_X86_RETURN	0xc3
#define KSTROBE_X86_XOR		0x31
#define KSTROBE_X86_REX_RB	0x45
#define KSTROBE_X86_PUSH_RBP	0x55
#define KSTROBE_X86_SET_RBP	"\x48\x89\xe5"
#define KSTROBE_X86_ENDBR	"\xf3\x0f\x1e\xfa"
#define KSTROBE_X86_NOP5	"\x0f\x1f\x44\0\0"

/* A routine with no frame is at most this long, and pushes at most this many words. */
#define KSTROBE_FRAMELESS_BYTES	256
#define KSTROBE_FRAMELESS_WORDS	4

/* Returns the target of the direct call or jump at @address, or zero if @opcode is not there. */
static inline __u64 kstrobe_x86_target(kstrobe_peek_t peek, __u64 address, __u8 opcode)
{
	__u8 code[5];
	__s32 distance;

	if (!peek(code, address, sizeof(code)) || code[0] != opcode)
		return 0;
	memcpy(&distance, code + 1, sizeof(distance));
	return address + sizeof(code) + (__u64)(__s64)distance;
}

/*
 * Returns the word of the stack that holds the return address, if the code at @pc shows it, or -1.
 */
static inline int kstrobe_x86_slot_by_code(kstrobe_peek_t peek, __u64 pc)
{
	__u8 code[48], landing;
	size_t at = 0;

	if (!peek(code, pc, sizeof(code)))
		return -1;
	if (!memcmp(code, KSTROBE_X86_SET_RBP, 3))
		return 1;
	if (!memcmp(code, KSTROBE_X86_ENDBR, 4))
		at += 4;
	if (!memcmp(code + at, KSTROBE_X86_NOP5, 5))
		at += 5;
	if (code[at] == KSTROBE_X86_PUSH_RBP && !memcmp(code + at + 1, KSTROBE_X86_SET_RBP, 3))
		return 0;

	/* An epilogue may clear registers after it has restored rbp, and may jump to a thunk. */
	for (at = 0; at + 4 < sizeof(code); at += 2) {
		at += code[at] == KSTROBE_X86_REX_RB && code[at + 1] == KSTROBE_X86_XOR;
		if (code[at] != KSTROBE_X86_XOR || code[at + 1] < 0xc0)
			break;
	}
	landing = code[at];
	if (landing == KSTROBE_X86_JUMP &&
	    !peek(&landing, kstrobe_x86_target(peek, pc + at, KSTROBE_X86_JUMP), 1))
		return -1;
	return landing == KSTROBE_X86_RETURN ? 0 : -1;
}

/* Returns whether @address follows a call to code that leads up to @pc without setting rbp. */
static inline bool kstrobe_x86_called_frameless(kstrobe_peek_t peek, __u64 address, __u64 pc)
{
	__u64 entry = kstrobe_x86_target(peek, address - 5, KSTROBE_X86_CALL);
	__u8 code[KSTROBE_FRAMELESS_BYTES];
	size_t at, size = pc - entry;

	if (!entry || size > sizeof(code) || !peek(code, entry, size))
		return false;
	for (at = 0; at + 3 <= size; at++) {
		if (!memcmp(code + at, KSTROBE_X86_SET_RBP, 3))
			return false;
	}
	return true;
}

/* Returns the return address that the unwinder skips at @pc, or zero if it skips none. */
static inline __u64 kstrobe_x86_skipped_caller(kstrobe_peek_t peek, __u64 pc, __u64 sp)
{
	__u64 words[KSTROBE_FRAMELESS_WORDS];
	int slot = kstrobe_x86_slot_by_code(peek, pc);

	if (!peek(words, sp, sizeof(words)))
		return 0;
	if (slot >= 0)
		return words[slot];
	for (slot = 0; slot < KSTROBE_FRAMELESS_WORDS; slot++) {
		if ((__s64)words[slot] < 0 && kstrobe_x86_called_frameless(peek, words[slot], pc))
			return words[slot];
	}
	return 0;
}

#endif
