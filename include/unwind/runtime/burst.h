/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes a few reads of memory.h together, with user access opened once, which takes a third of the time.
 *
 * A function that is always inline does its reads through a struct kstrobe_burst, and calls nothing else.
 * kstrobe_in_one_burst() runs it with access open. If any read fails, it runs it again with ordinary reads,
 * so both ways give the same result. The file that includes this defines the three functions below.
 */
#ifndef KSTROBE_UNWIND_RUNTIME_BURST_H
#define KSTROBE_UNWIND_RUNTIME_BURST_H

#include "memory.h"

/* These are like the three of step.h. A reader that cannot hold access open always fails to open it. */
static __always_inline bool kstrobe_memory_open(struct kstrobe_memory *memory);
static __always_inline bool kstrobe_memory_peek(struct kstrobe_memory *memory, __u64 address, __u32 size, __u64 *value);
static __always_inline void kstrobe_memory_close(struct kstrobe_memory *memory);

struct kstrobe_burst {
	struct kstrobe_memory *memory;
	bool is_open, has_failed;
};

/* Does the work of kstrobe_memory_read(). */
static __always_inline __u64 kstrobe_burst_read(struct kstrobe_burst *burst, __u64 address, __u32 size)
{
	__u32 within = size < 4 ? address & 3 : 0;
	__u64 value;

	if (!burst->is_open)
		return kstrobe_memory_read(burst->memory, address, size);
	if (unlikely(address < KSTROBE_LOWEST_ADDRESS || address & (size - 1)))
		return 0;
	if (unlikely(!kstrobe_memory_peek(burst->memory, address - within, size < 4 ? 4 : size, &value))) {
		burst->has_failed = true;
		return 0;
	}
	return value >> 8 * within & ~0ULL >> (64 - 8 * size);
}

/* Calls @function with a burst and the other arguments. With access open, it makes at most @nr_reads reads. */
#define kstrobe_in_one_burst(reader, nr_reads, function, ...) do {					\
	struct kstrobe_burst open_ = { .memory = (reader), .is_open = true, .has_failed = true };	\
	struct kstrobe_burst shut_ = { .memory = open_.memory };					\
													\
	if (likely(open_.memory->budget >= (nr_reads) && kstrobe_memory_open(open_.memory))) {		\
		open_.memory->budget -= (nr_reads);							\
		open_.has_failed = false;								\
		function(&open_, __VA_ARGS__);								\
		kstrobe_memory_close(open_.memory);							\
	}												\
	if (unlikely(open_.has_failed))									\
		function(&shut_, __VA_ARGS__);								\
} while (0)

#endif
