/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The reader by which every runtime reads a process's memory, none of which is trusted.
 *
 * A read that fails gives zero, which no later step takes for a pointer. Each read uses up some of
 * the budget, and fails once that is gone, so no state of the process can make a runtime work for
 * long. The file that includes this defines kstrobe_memory_fetch(). For a walk, fetch.h does.
 */
#ifndef KSTROBE_UNWIND_RUNTIME_MEMORY_H
#define KSTROBE_UNWIND_RUNTIME_MEMORY_H

#include "../state.h"

/* An address below this is a field of a null pointer, and is not worth a page fault. */
#define KSTROBE_LOWEST_ADDRESS 4096

/* Reads eight aligned bytes, and returns false if it cannot. */
static inline bool kstrobe_memory_fetch(struct kstrobe_memory *memory, __u64 address, __u64 *word);

/* Reads eight aligned bytes. If this were inline, sparse would expand it at each of a runtime's many reads. */
static noinline __maybe_unused __u64 kstrobe_memory_word(struct kstrobe_memory *memory, __u64 address)
{
	__u64 word;

	if (likely(memory->budget)) {
		memory->budget--;
		if (likely(address >= KSTROBE_LOWEST_ADDRESS && address % 8 == 0 && kstrobe_memory_fetch(memory, address, &word)))
			return word;
	}
	memory->nr_failed++;
	return 0;
}

/* Reads a field of 1, 2, 4 or 8 bytes. It must be aligned, and so never reaches into another page. */
static __always_inline __u64 kstrobe_memory_read(struct kstrobe_memory *memory, __u64 address, __u32 size)
{
	/* An address that is out of line keeps the bits that show it. */
	__u32 within = address & (8 - size);

	return kstrobe_memory_word(memory, address - within) >> 8 * within & ~0ULL >> (64 - 8 * size);
}

/* Reads eight bytes from any address, as for an instruction. */
static inline __u64 kstrobe_memory_read_unaligned(struct kstrobe_memory *memory, __u64 address)
{
	__u64 low = kstrobe_memory_read(memory, address & ~7ULL, 8);
	__u32 shift = 8 * (address & 7);

	if (!shift)
		return low;
	return low >> shift | kstrobe_memory_read(memory, (address | 7) + 1, 8) << (64 - shift);
}

#endif
