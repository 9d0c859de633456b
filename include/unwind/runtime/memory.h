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

/*
 * Reads eight aligned bytes, and returns false if it cannot. It must not be inline in the module:
 * sparse would expand it at each of a runtime's many reads, which takes a quarter of an hour.
 */
static bool kstrobe_memory_fetch(struct kstrobe_memory *memory, __u64 address, __u64 *word);

/*
 * Reads a field of 1, 2, 4 or 8 bytes. It must be aligned, and so never reaches into another page.
 */
static inline __u64 kstrobe_memory_read(struct kstrobe_memory *memory, __u64 address, __u32 size)
{
	__u64 word;

	if (!memory->budget)
		return 0;
	memory->budget--;
	if (address < KSTROBE_LOWEST_ADDRESS || address & (size - 1) ||
	    !kstrobe_memory_fetch(memory, address & ~7ULL, &word))
		return 0;
	return word >> 8 * (address & 7) & ~0ULL >> (64 - 8 * size);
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
