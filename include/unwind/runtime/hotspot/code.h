/* SPDX-License-Identifier: GPL-2.0-only */
/* Has what the readers of each machine's instructions share. */
#ifndef KSTROBE_UNWIND_HOTSPOT_CODE_H
#define KSTROBE_UNWIND_HOTSPOT_CODE_H

#include "../../opcodes.h"
#include "memory.h"

/*
 * HotSpot's frames end with the caller's frame pointer and the return address, on either machine.
 */
#define KSTROBE_JVM_RECORD_RA	8
#define KSTROBE_JVM_RECORD_SIZE	16

/* A search for saves and restores of registers reads at most this many instructions. */
#define KSTROBE_JVM_MAX_SAVES 64

#define KSTROBE_JVM_MAX_FRAME_WORDS	(1 << 20)

/* As in struct kstrobe_regs, a return address has had one subtracted. */
struct kstrobe_jvm_frame {
	__u64 pc, sp, fp;
};

/* Says how much of a compiled frame exists. */
struct kstrobe_jvm_partial {
	__u32 depth;		/* from sp to the caller's */
	bool saved;		/* the frame record is in place, below the caller's sp */
};

/* Reads eight bytes of code from any address. */
static noinline __maybe_unused __u64 kstrobe_jvm_code(struct kstrobe_jvm_view *view, __u64 address)
{
	struct kstrobe_memory *memory = view->memory;
	bool is_read = false;
	__u64 code = 0;

	if (likely(memory->budget && address >= KSTROBE_LOWEST_ADDRESS && kstrobe_memory_open(memory))) {
		memory->budget--;
		is_read = kstrobe_memory_peek(memory, address, 8, &code);
		kstrobe_memory_close(memory);
	}
	return likely(is_read) ? code : kstrobe_memory_read_unaligned(memory, address);
}

/* Marks each byte of @word that equals @byte by its top bit. A byte above a marked one may be marked falsely. */
static __always_inline __u64 kstrobe_mark_bytes(__u64 word, __u8 byte)
{
	const __u64 ones = 0x0101010101010101ULL;

	word ^= ones * byte;
	return (word - ones) & ~word & ones << 7;
}

static __always_inline void kstrobe_jvm_search_words(struct kstrobe_burst *burst, __u64 address, __u32 bytes, __u32 code,
						     __u32 size, __u64 *result)
{
	const __u64 start = address & ~7ULL;
	const __u32 first = address & 7, end = first + bytes;
	__u64 marks, word, next = kstrobe_burst_read(burst, start, 8);
	__u32 at;

	*result = 0;
	for (at = 0; at < end; at += 8) {
		word = next;
		next = at + 8 < end ? kstrobe_burst_read(burst, start + at + 8, 8) : 0;
		for (marks = kstrobe_mark_bytes(word, (__u8)code); marks; marks &= marks - 1) {
			__u32 shift = (__u32)__builtin_ctzll(marks) - 7, found = at + shift / 8;
			__u32 text = (__u32)(word >> shift | next << 1 << (63 - shift));

			if (!((text ^ code) << (32 - 8 * size)) && found >= first && found + size <= end) {
				*result = start + found;
				return;
			}
		}
	}
}

/* Returns where the @size bytes of @code first occur in the @bytes from @address, or zero. */
static noinline __maybe_unused __u64 kstrobe_jvm_search(struct kstrobe_jvm_view *view, __u64 address, __u32 bytes,
							__u32 code, __u32 size)
{
	__u64 found;

	kstrobe_in_one_burst(view->memory, bytes / 8 + 2, kstrobe_jvm_search_words, address, bytes, code, size, &found);
	return found;
}

#endif
