/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives a walk the fuzzer's input as a process's memory. Addresses wrap round, so every word leads somewhere,
 * but one in sixteen cannot be read. The file that includes this defines MAX_READS.
 */
#ifndef KSTROBE_FUZZ_MEMORY_H
#define KSTROBE_FUZZ_MEMORY_H

#include "fuzz/fuzz.h"
#include "unwind/step.h"

static struct kstrobe_bytes memory;
static unsigned int nr_reads;
static bool is_open;

static bool read_memory(uint64_t address, uint32_t size, __u64 *value)
{
	assert(++nr_reads < MAX_READS && (size == 4 || size == 8));
	*value = 0;
	memcpy(value, memory.at + address % (kstrobe_bytes_left(&memory) - sizeof(*value)), size);
	return address >> 60 != 0xf;
}

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	assert(!is_open);
	is_open = true;
	return true;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address, __u32 size, __u64 *value)
{
	assert(is_open);
	return read_memory(address, size, value) && address >> 60 != 0xe;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
	assert(is_open);
	is_open = false;
}

static inline int kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u32 size, __u64 *value)
{
	assert(!is_open);
	return read_memory(address, size, value) ? KSTROBE_WALK_ON : KSTROBE_END_UNREADABLE;
}

#endif
