/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the caller that an x86_64 kernel's frame-pointer unwinder skips.
 *
 * In a prologue, an epilogue or an assembly routine, rbp is still the caller's, so the chain of
 * frames leaves the caller out. Its return address then lies at or just above the stack pointer.
 */
#ifndef KSTROBE_UNWIND_KERNEL_CALLER_H
#define KSTROBE_UNWIND_KERNEL_CALLER_H

#include "opcodes.h"

/* Reads code or stack, and returns false on a fault. */
typedef bool (*kstrobe_peek_t)(void *to, __u64 address, size_t size);
/* Returns the start of the function that has @pc, or zero. This is slow. */
typedef __u64 (*kstrobe_find_start_t)(__u64 pc);

/* Stands for a caller that may have been skipped, and cannot be found. */
#define KSTROBE_CALLER_UNKNOWN	1ULL

#define KSTROBE_X86_JUMP	0xe9
#define KSTROBE_X86_XOR		0x31
#define KSTROBE_X86_REX_RB	0x45
#define KSTROBE_X86_MOV_RBP	"\x48\x89\xe5"
#define KSTROBE_X86_ENDBR	"\xf3\x0f\x1e\xfa"
#define KSTROBE_X86_NOP5	"\x0f\x1f\x44\0\0"

/* The kernel's code and that of its modules lie at or above this address. */
#define KSTROBE_X86_KERNEL_TEXT	0xffffffff80000000ULL
/* A function that makes a frame record does so within this many bytes. */
#define KSTROBE_PROLOGUE_BYTES	64
/* This many words of the stack are searched for a return address. */
#define KSTROBE_SEARCHED_WORDS	32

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
	if (!memcmp(code, KSTROBE_X86_MOV_RBP, 3))
		return 1;
	if (!memcmp(code, KSTROBE_X86_ENDBR, 4))
		at += 4;
	if (!memcmp(code + at, KSTROBE_X86_NOP5, 5))
		at += 5;
	if (code[at] == KSTROBE_X86_PUSH_RBP && !memcmp(code + at + 1, KSTROBE_X86_MOV_RBP, 3))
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
	return landing == KSTROBE_X86_RET ? 0 : -1;
}

static inline bool kstrobe_x86_is_return_address(kstrobe_peek_t peek, __u64 word)
{
	__u64 code;

	return word >= KSTROBE_X86_KERNEL_TEXT && peek(&code, word - sizeof(code), sizeof(code)) &&
	       kstrobe_x86_ends_in_call(code);
}

/* Says what the function at @start has done to the stack by the time that it reaches @pc. */
static inline void kstrobe_x86_read_prologue(kstrobe_peek_t peek, __u64 start, __u64 pc,
					     bool *has_record, bool *has_locals)
{
	size_t at, size = pc - start < KSTROBE_PROLOGUE_BYTES ? pc - start : KSTROBE_PROLOGUE_BYTES;
	__u8 code[KSTROBE_PROLOGUE_BYTES];

	*has_record = false;
	*has_locals = !peek(code, start, size);
	for (at = 0; at + 3 <= size && !*has_locals; at++) {
		*has_record |= !memcmp(code + at, KSTROBE_X86_MOV_RBP, 3);
		/* That is an operation on rsp with a constant, such as sub or and. */
		*has_locals = code[at] == 0x48 && (code[at + 1] & 0xfd) == 0x81 && (code[at + 2] & 0xc7) == 0xc4;
	}
}

/*
 * The word @first is the lowest one below the frame record that looks like a return address. It may
 * be left from an earlier call, so the function's own start has to tell.
 */
static inline __u64 kstrobe_x86_choose_caller(kstrobe_peek_t peek, __u64 start, __u64 pc,
					      const __u64 *words, size_t first, size_t nr)
{
	bool has_record, has_locals;
	size_t i;

	kstrobe_x86_read_prologue(peek, start, pc, &has_record, &has_locals);
	if (!has_record && !has_locals && first < nr)
		return words[first];

	/* A function that has a record may still have paths that return before they make it. */
	for (i = first; i < nr && !(has_record && i); i++) {
		if (words[i] >= KSTROBE_X86_KERNEL_TEXT &&
		    kstrobe_x86_target(peek, words[i] - 5, KSTROBE_X86_CALL) == start)
			return words[i];
	}
	return has_record ? 0 : KSTROBE_CALLER_UNKNOWN;
}

/* Returns the return address that the unwinder skips at @pc, zero, or KSTROBE_CALLER_UNKNOWN. */
static inline __u64 kstrobe_x86_skipped_caller(kstrobe_peek_t peek, kstrobe_find_start_t find_start,
					       __u64 pc, __u64 sp, __u64 fp)
{
	int slot = kstrobe_x86_slot_by_code(peek, pc);
	__u64 start, words[KSTROBE_SEARCHED_WORDS];
	size_t first, nr = 0;

	if (slot >= 0)
		return peek(words, sp + 8 * (__u64)slot, 8) ? words[0] : KSTROBE_CALLER_UNKNOWN;

	/* The words are read one by one, since the stack may end among them. */
	while (nr < KSTROBE_SEARCHED_WORDS && sp + 8 * nr != fp && peek(words + nr, sp + 8 * nr, 8))
		nr++;
	for (first = 0; first < nr && !kstrobe_x86_is_return_address(peek, words[first]); first++)
		continue;
	if (first == nr && sp + 8 * nr == fp)
		return 0;
	start = find_start(pc);
	return start ? kstrobe_x86_choose_caller(peek, start, pc, words, first, nr) : KSTROBE_CALLER_UNKNOWN;
}

#endif
