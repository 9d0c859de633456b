/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives memory.h and burst.h the reads of a walk. */
#ifndef KSTROBE_UNWIND_RUNTIME_FETCH_H
#define KSTROBE_UNWIND_RUNTIME_FETCH_H

#include "../step.h"
#include "burst.h"

static __always_inline struct kstrobe_walk *kstrobe_memory_walk(struct kstrobe_memory *memory)
{
	return (void *)((char *)memory - offsetof(struct kstrobe_walk, memory));
}

static __always_inline bool kstrobe_memory_fetch(struct kstrobe_memory *memory, __u64 address, __u64 *word)
{
	return !kstrobe_walk_read(kstrobe_memory_walk(memory), address, 8, word);
}

static __always_inline bool kstrobe_memory_open(struct kstrobe_memory *memory)
{
	return kstrobe_stack_open(kstrobe_memory_walk(memory));
}

static __always_inline bool kstrobe_memory_peek(struct kstrobe_memory *memory, __u64 address, __u32 size, __u64 *value)
{
	return kstrobe_stack_read(kstrobe_memory_walk(memory), address, size, value);
}

static __always_inline void kstrobe_memory_close(struct kstrobe_memory *memory)
{
	kstrobe_stack_close(kstrobe_memory_walk(memory));
}

#endif
