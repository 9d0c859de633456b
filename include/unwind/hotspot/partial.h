/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells, from the instructions near an interrupted pc, how much of a compiled frame there is. */
#ifndef KSTROBE_UNWIND_HOTSPOT_PARTIAL_H
#define KSTROBE_UNWIND_HOTSPOT_PARTIAL_H

#include "../opcodes.h"
#include "memory.h"

/* The longest that code runs before it has a frame */
#define KSTROBE_JVM_MAX_PROLOGUE	256
/* In instructions, from restoring the link register to using it */
#define KSTROBE_JVM_MAX_EPILOGUE	8
/* Likewise, from a loop's entry to storing the frame record */
#define KSTROBE_JVM_LOOP_ENTRY		4

struct kstrobe_jvm_blob {
	__u64 address;
	__u32 size;		/* of a whole frame, with its return address; 0 if it has none */
	bool is_nmethod;
};

struct kstrobe_jvm_partial {
	__u32 depth;		/* from sp to the caller's */
	bool saved;		/* the frame record is in place, below the caller's sp */
};

/* Eight bytes of code from any address. */
static inline __u64 kstrobe_jvm_code(struct kstrobe_jvm_view *view, __u64 address)
{
	__u64 low = kstrobe_jvm_word(view, address & ~7ULL);
	__u32 shift = 8 * (address & 7);

	if (!shift)
		return low;
	return low >> shift | kstrobe_jvm_word(view, (address | 7) + 1) << (64 - shift);
}

#define KSTROBE_X86_ADD_RSP	0xc4
#define KSTROBE_X86_SUB_RSP	0xec

/* The length of the instruction in @code if it moves rsp by @bytes in that way, or zero. */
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
		__u32 skip = kstrobe_record_state(&kstrobe_x86_64, (__u32)code) ==
			     KSTROBE_RECORD_AT_SP ? 3 : 0;

		if (kstrobe_x86_moves_sp(code, KSTROBE_X86_SUB_RSP, size - 8)) {
			*frame = (struct kstrobe_jvm_partial) { 8, false };
			return;
		}
		if (skip)
			code = kstrobe_jvm_code(view, at + skip);
		if (kstrobe_x86_moves_sp(code, KSTROBE_X86_SUB_RSP, size - 16)) {
			*frame = (struct kstrobe_jvm_partial) { at == pc ? 16 : 8, at == pc };
			return;
		}
	}
	if (kstrobe_x86_follows_sp_move(view, pc, KSTROBE_X86_SUB_RSP, size - 8))
		frame->saved = false;
	/* A frame of two words needs no subtraction. */
	if (size == 16 && (__u8)kstrobe_jvm_code(view, pc) == KSTROBE_X86_PUSH_RBP)
		*frame = (struct kstrobe_jvm_partial) { 8, false };
}

/* The length of an instruction that may stand between "pop rbp" and "ret", or zero. */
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
		*frame = (struct kstrobe_jvm_partial) { 8, false };
}

/* An immediate that is added to sp or taken from it, or else zero. */
static inline __u32 kstrobe_a64_sp_move(__u32 code, bool down)
{
	if ((code & 0xff8003ff) != (down ? 0xd10003ff : 0x910003ff))
		return 0;
	return (code >> 10 & 0xfff) << (code >> 22 & 1) * 12;
}

/* Whether @code stores the record of a frame of @size bytes, or loads it. */
static inline bool kstrobe_a64_moves_record(__u32 code, __u32 size, bool load)
{
	if (code == (load ? KSTROBE_A64_POP_RECORD : KSTROBE_A64_PUSH_RECORD))
		return true;
	return size <= 512 && code == ((load ? 0xa9407bfd : 0xa9007bfd) | (size / 8 - 2) << 15);
}

/* A branch that is always taken, or a call. */
static inline bool kstrobe_a64_leaves(__u32 code)
{
	return (code & 0x7c000000) == 0x14000000 || (code & 0xfe000000) == 0xd6000000;
}

/* Takes back what the next @count instructions do. Returns true if they store the record. */
static inline bool kstrobe_a64_prologue(struct kstrobe_jvm_view *view, __u64 pc, __u32 count,
					struct kstrobe_jvm_partial *frame)
{
	__u32 size = frame->depth;

	for (; count; count--, pc += 4) {
		__u32 code = kstrobe_jvm_read(view, pc, 4), down = kstrobe_a64_sp_move(code, true);

		if (code == KSTROBE_A64_PUSH_RECORD)
			down = frame->depth;
		frame->depth -= down < frame->depth ? down : frame->depth;
		if (kstrobe_a64_moves_record(code, size, false))
			frame->saved = false;
	}
	return !frame->saved;
}

/* "adr x8, BACK; str x8, [x28, #N]" starts the slow path of the poll before a return. */
static inline bool kstrobe_a64_starts_poll_stub(struct kstrobe_jvm_view *view, __u64 pc)
{
	return (kstrobe_jvm_read(view, pc, 4) & 0x9f80001f) == 0x10800008 &&
	       (kstrobe_jvm_read(view, pc + 4, 4) & 0xffc003ff) == 0xf9000388;
}

/* A frame goes by "ldp x29, x30; add sp", or by moving sp to its record and popping that. */
static inline void kstrobe_a64_epilogue(struct kstrobe_jvm_view *view, __u64 pc,
					struct kstrobe_jvm_partial *frame)
{
	__u32 back;

	for (back = 0; back <= KSTROBE_JVM_MAX_EPILOGUE; back++) {
		__u32 code = kstrobe_jvm_read(view, pc - 4ULL * back, 4);

		if (back && kstrobe_a64_leaves(code))
			return;
		if (!back && code == KSTROBE_A64_POP_RECORD) {
			frame->depth = 16;
			return;
		}
		if (kstrobe_a64_starts_poll_stub(view, pc - 4ULL * back) ||
		    (kstrobe_a64_moves_record(code, frame->depth, true) &&
		     (back > 1 || code == KSTROBE_A64_POP_RECORD))) {
			*frame = (struct kstrobe_jvm_partial) { 0, false };
			return;
		}
	}
}

/* Past its prologue, C1's code may have another, by which a running loop enters it. */
static inline void kstrobe_a64_body(struct kstrobe_jvm_view *view, __u64 pc,
				    struct kstrobe_jvm_partial *frame)
{
	struct kstrobe_jvm_partial unbuilt = *frame;
	__u32 count = 0;

	while (count < KSTROBE_JVM_LOOP_ENTRY &&
	       !kstrobe_a64_leaves(kstrobe_jvm_read(view, pc + 4ULL * count, 4)))
		count++;
	if (kstrobe_a64_prologue(view, pc, count, &unbuilt))
		*frame = unbuilt;
	else
		kstrobe_a64_epilogue(view, pc, frame);
}

/* For a blob with a frame. */
static inline struct kstrobe_jvm_partial kstrobe_jvm_partial(struct kstrobe_jvm_view *view,
							     const struct kstrobe_machine *machine,
							     const struct kstrobe_jvm_blob *blob,
							     __u64 pc)
{
	const struct kstrobe_jvm_layout *layout = view->layout;
	struct kstrobe_jvm_partial frame = { blob->size, true };
	__u64 complete = kstrobe_jvm_place(view, blob->address, layout->blob_code) +
		(__s16)kstrobe_jvm_read(view, blob->address + layout->blob_frame_complete, 2);
	bool is_x86 = machine->link == KSTROBE_NO_REG;

	if (pc < complete && complete - pc > KSTROBE_JVM_MAX_PROLOGUE)
		return frame;
	if (pc >= complete && is_x86)
		kstrobe_x86_body(view, pc, &frame);
	else if (pc >= complete)
		kstrobe_a64_body(view, pc, &frame);
	else if (is_x86)
		kstrobe_x86_prologue(view, pc, (__u32)(complete - pc), &frame);
	else
		kstrobe_a64_prologue(view, pc, (__u32)(complete - pc) / 4, &frame);
	return frame;
}

#endif
