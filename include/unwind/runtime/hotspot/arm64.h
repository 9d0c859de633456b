/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads how HotSpot's compiled code builds a frame on arm64, and takes it down. */
#ifndef KSTROBE_UNWIND_HOTSPOT_ARM64_H
#define KSTROBE_UNWIND_HOTSPOT_ARM64_H

#include "code.h"

/* At most this many instructions lie between restoring the link register and using it. */
#define KSTROBE_JVM_MAX_EPILOGUE	12
/* At most this many instructions lie between a loop's entry and its store of the frame record. */
#define KSTROBE_JVM_LOOP_ENTRY		4
/* One instruction can reach the record of a frame up to this size. */
#define KSTROBE_A64_SMALL_FRAME	512
/* Further into a blob than this, the code is another stub's. */
#define KSTROBE_A64_SMALL_STUB	512

/* C1's check of an array's type has at most this many instructions. */
#define KSTROBE_A64_TYPE_CHECK	40

/* A native method's wrapper has this many instructions after the last jump of its poll. */
#define KSTROBE_A64_WRAPPER_TAIL 3
#define KSTROBE_A64_SKIP_IF_X8	0xb5000048	/* cbnz x8, . + 8 */
/* This bit tells a subtraction from an addition. */
#define KSTROBE_A64_SUBTRACTS	(1U << 30)

/* Returns the immediate that an instruction takes from sp, or else zero. */
static inline __u32 kstrobe_a64_lowers_sp(__u32 code)
{
	if ((code & 0xff8003ff) != 0xd10003ff)
		return 0;
	return (code >> 10 & 0xfff) << (code >> 22 & 1) * 12;
}

/* Returns whether @code stores the record of a frame of @size bytes, or loads it. */
static inline bool kstrobe_a64_moves_record(__u32 code, __u32 size, bool load)
{
	if (size > KSTROBE_A64_SMALL_FRAME)
		return code == (load ? KSTROBE_A64_POP_RECORD : KSTROBE_A64_PUSH_RECORD);
	return code == ((load ? 0xa9407bfd : 0xa9007bfd) | (size / 8 - 2) << 15);
}

/* Returns whether @code is a call, or a branch that is always taken. */
static inline bool kstrobe_a64_leaves(__u32 code)
{
	return (code & 0x7c000000) == 0x14000000 || (code & 0xfe000000) == 0xd6000000;
}

/* Takes back what the next @count instructions do. */
static inline void kstrobe_a64_prologue(struct kstrobe_jvm_view *view, __u64 pc, __u32 count,
					struct kstrobe_jvm_partial *frame)
{
	__u32 size = frame->depth;
	bool stores = false;

	for (; count; count--, pc += 4) {
		__u32 code = kstrobe_jvm_read(view, pc, 4), down = kstrobe_a64_lowers_sp(code);

		if (code == KSTROBE_A64_PUSH_RECORD)
			down = frame->depth;
		frame->depth -= down < frame->depth ? down : frame->depth;
		stores |= kstrobe_a64_moves_record(code, size, false);
	}
	frame->saved = !stores && frame->depth;
}

/*
 * "adr x8, BACK; str x8, [x28, #N]" and a near or a far jump are the slow path of the poll before a
 * return. Without the jump, the code notes its pc for a call, and has its frame.
 */
static __always_inline bool kstrobe_a64_starts_poll_stub(struct kstrobe_jvm_view *view, __u64 pc, __u32 code)
{
	__u32 jump;

	if ((code & 0x9f80001f) != 0x10800008 || (kstrobe_jvm_read(view, pc + 4, 4) & 0xffc003ff) != 0xf9000388)
		return false;
	jump = kstrobe_jvm_read(view, pc + 8, 4);
	return jump >> 26 == 5 || (jump & 0x9f00001f) == 0x90000008;
}

/*
 * Returns whether a return comes soon, with nothing before it that takes down a frame of @size
 * bytes.
 */
static inline bool kstrobe_a64_returns_soon(struct kstrobe_jvm_view *view, __u64 pc, __u32 count,
					    __u32 size)
{
	for (; count; count--, pc += 4) {
		__u32 code = kstrobe_jvm_read(view, pc, 4);

		if (code == KSTROBE_A64_RET)
			return true;
		if (code == KSTROBE_A64_POP_RECORD || kstrobe_a64_moves_record(code, size, true) ||
		    kstrobe_a64_lowers_sp(code | KSTROBE_A64_SUBTRACTS))
			break;
	}
	return false;
}

/* A native method's wrapper pops its record at any size. So does a barrier, but that goes on. */
static __always_inline bool kstrobe_a64_pops_frame(struct kstrobe_jvm_view *view, __u64 pc, __u32 code, __u32 size)
{
	return code == KSTROBE_A64_POP_RECORD &&
	       (size > KSTROBE_A64_SMALL_FRAME ||
		kstrobe_a64_returns_soon(view, pc + 4, KSTROBE_JVM_MAX_EPILOGUE, size));
}

/* Returns whether a frame of @size bytes is gone at @pc. It goes by "ldp x29, x30; add sp", or by a pop of its record. */
static inline bool kstrobe_a64_is_gone(struct kstrobe_jvm_view *view, __u64 pc, __u32 size)
{
	bool is_wrapper_tail = false;
	__u64 pair = 0;
	__u32 back;

	for (back = 1; back <= KSTROBE_JVM_MAX_EPILOGUE; back++) {
		__u64 at = pc - 4ULL * back;
		__u32 code;

		if (back == 1 || at & 4)
			pair = kstrobe_jvm_word(view, at & ~7ULL);
		code = (__u32)(at & 4 ? pair >> 32 : pair);
		if (unlikely(kstrobe_a64_leaves(code)) && !is_wrapper_tail) {
			/* A wrapper skips its return, to pass on an exception. */
			if (back == 1 && code == KSTROBE_A64_RET && kstrobe_jvm_read(view, at - 4, 4) == KSTROBE_A64_SKIP_IF_X8)
				return true;
			/* A wrapper's last instructions follow a jump of its poll. */
			is_wrapper_tail = back <= KSTROBE_A64_WRAPPER_TAIL &&
					  kstrobe_a64_returns_soon(view, pc, KSTROBE_A64_WRAPPER_TAIL + 1 - back, size);
			if (!is_wrapper_tail)
				break;
		}
		if (kstrobe_a64_starts_poll_stub(view, at, code) || kstrobe_a64_pops_frame(view, at, code, size) ||
		    (kstrobe_a64_moves_record(code, size, true) && back > 1))
			return true;
	}
	return false;
}

/* Past its prologue, C1's code may have another, by which a running loop enters it. */
static inline void kstrobe_a64_body(struct kstrobe_jvm_view *view, __u64 pc,
				    struct kstrobe_jvm_partial *frame)
{
	__u32 first = kstrobe_jvm_read(view, pc, 4), code = first, count = 0;
	bool stores = false;

	while (!kstrobe_a64_leaves(code)) {
		stores |= kstrobe_a64_moves_record(code, frame->depth, false);
		if (++count == KSTROBE_JVM_LOOP_ENTRY)
			break;
		code = kstrobe_jvm_read(view, pc + 4ULL * count, 4);
	}
	if (stores)
		kstrobe_a64_prologue(view, pc, count, frame);
	else if (kstrobe_a64_pops_frame(view, pc, first, frame->depth))
		frame->depth = KSTROBE_JVM_RECORD_SIZE;
	else if (kstrobe_a64_starts_poll_stub(view, pc, first) || kstrobe_a64_is_gone(view, pc, frame->depth))
		*frame = (struct kstrobe_jvm_partial) { .depth = 0, .saved = false };
}

/* Adds what an instruction does to sp. Returns false if it is no part of a save or a restore. */
static inline bool kstrobe_a64_saves(__u32 code, __s32 *rise)
{
	bool on_sp = (code >> 5 & 31) == 31, is_vector = code >> 26 & 1;
	__s32 bytes = (__s32)kstrobe_a64_lowers_sp(code | KSTROBE_A64_SUBTRACTS);

	if (bytes) {
		*rise += code & KSTROBE_A64_SUBTRACTS ? -bytes : bytes;
		return true;
	}
	/* This is a load or a store of a pair, with or without writing back. */
	if ((code & 0x3a000000) == 0x28000000) {
		if (on_sp && code >> 23 & 1)
			*rise += ((__s32)(code << 10) >> 25) *
				 (4 << (is_vector ? code >> 30 : code >> 31));
		return on_sp;
	}
	/* This is the same for one register. */
	if ((code & 0x3a000000) == 0x38000000) {
		if (on_sp && (code & 0x01200400) == 0x400)
			*rise += (__s32)(code << 11) >> 23;
		return on_sp;
	}
	/* These are bl, blr, movz or movk, mov, and adr or adrp. */
	return (code & 0xfc000000) == 0x94000000 || (code & 0xfffffc1f) == 0xd63f0000 ||
	       (code & 0x1f800000) == 0x12800000 || (code & 0x7fe0ffe0) == 0x2a0003e0 ||
	       (code & 0x1f000000) == 0x10000000;
}

/* Follows a save or a restore for up to @limit instructions. Returns the one that ends it. */
static inline __u64 kstrobe_a64_follow_saves(struct kstrobe_jvm_view *view, __u64 pc, __u32 limit,
					     __s32 *rise)
{
	for (; limit && kstrobe_a64_saves(kstrobe_jvm_read(view, pc, 4), rise); limit--)
		pc += 4;
	return pc;
}

/*
 * Returns what has been pushed beyond a frame of @size bytes, by what the code at @pc goes on to
 * pop.
 */
static inline __u32 kstrobe_a64_pushed(struct kstrobe_jvm_view *view, __u64 pc, __u32 size)
{
	__u32 count, code = kstrobe_jvm_read(view, pc - 4, 4);
	__s32 rise = 0;

	for (count = 0; count < KSTROBE_JVM_MAX_SAVES; count++, pc += 4) {
		/* A load of the record starts the frame's own epilogue. */
		if (kstrobe_a64_moves_record(code, size, true))
			return 0;
		code = kstrobe_jvm_read(view, pc, 4);
		if (kstrobe_a64_pops_frame(view, pc, code, size))
			return 0;
		if (!kstrobe_a64_saves(code, &rise))
			break;
	}
	return rise > 0 ? rise : 0;
}

/* Returns what a stub with no record has pushed, by what it pops later or pushed at its start. */
static inline __u32 kstrobe_a64_stub_depth(struct kstrobe_jvm_view *view, __u64 start, __u64 pc)
{
	__s32 rise = 0, fall = 0;
	__u64 end = kstrobe_a64_follow_saves(view, pc, KSTROBE_JVM_MAX_SAVES, &rise);

	if (kstrobe_jvm_read(view, end, 4) == KSTROBE_A64_RET)
		return rise > 0 ? rise : 0;
	if (pc - start < KSTROBE_A64_SMALL_STUB)
		kstrobe_a64_follow_saves(view, start, (__u32)(pc - start) / 4, &fall);
	return fall < 0 ? -fall : 0;
}

static __always_inline void kstrobe_a64_find_open_push(struct kstrobe_burst *burst, __u64 pc, bool *is_found)
{
	__u32 back, nr_pops = 0;

	*is_found = false;
	for (back = KSTROBE_A64_TYPE_CHECK; back; back--) {
		__u32 code = kstrobe_burst_read(burst, pc -= 4, 4);

		if (likely((code & 0x3e0) != 0x3e0))
			continue;
		/* These are "ldp A, B, [sp], #16" and "stp A, B, [sp, #-16]!". */
		nr_pops += (code & 0xffff83e0) == 0xa8c103e0 && code != KSTROBE_A64_POP_RECORD;
		if ((code & 0xffff83e0) == 0xa9bf03e0 && code != KSTROBE_A64_PUSH_RECORD && !nr_pops--) {
			*is_found = true;
			return;
		}
	}
}

/* Returns whether @pc may lie in C1's check of an array's type, which branches while it has two registers pushed. */
static noinline __maybe_unused bool kstrobe_a64_may_hide_pushes(struct kstrobe_jvm_view *view, __u64 pc)
{
	bool is_found;

	kstrobe_in_one_burst(view->memory, KSTROBE_A64_TYPE_CHECK, kstrobe_a64_find_open_push, pc & ~3ULL, &is_found);
	return is_found;
}

/* Returns where the call before a return address goes, or zero if it is not a direct one. */
static inline __u64 kstrobe_a64_callee(struct kstrobe_jvm_view *view, __u64 address)
{
	__u32 code = kstrobe_jvm_read(view, address - 4, 4);

	return code >> 26 == 0x25 ? address - 4 + (__u64)(__s64)((__s32)(code << 6) >> 4) : 0;
}

/* Returns whether @reg has taken the caller's sp, as in the adapter to an interpreted callee. */
static inline bool kstrobe_a64_has_sender(struct kstrobe_jvm_view *view, __u64 pc, __u32 reg)
{
	__u32 back, code = 0;

	for (back = 1; back <= KSTROBE_JVM_MAX_SAVES && !kstrobe_a64_leaves(code); back++) {
		code = kstrobe_jvm_read(view, pc - 4ULL * back, 4);
		if (code == (0x910003e0 | reg))
			return true;
	}
	return false;
}

#endif
