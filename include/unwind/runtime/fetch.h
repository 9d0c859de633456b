/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives memory.h the reads of a walk. */
#ifndef KSTROBE_UNWIND_RUNTIME_FETCH_H
#define KSTROBE_UNWIND_RUNTIME_FETCH_H

#include "../step.h"
#include "memory.h"

static bool kstrobe_memory_fetch(struct kstrobe_memory *memory, __u64 address, __u64 *word)
{
	struct kstrobe_walk *walk = (void *)((char *)memory - offsetof(struct kstrobe_walk, memory));

	return !kstrobe_walk_read_64(walk, address, word);
}

#endif
