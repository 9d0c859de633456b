// SPDX-License-Identifier: GPL-2.0-only
/* Allocates a CPU's ring and rule cache, on that CPU's node. */
#include "buffer/memory.h"
#include "buffer/ring.h"
#include "lib/alloc.h"

/* A small cache has this many fewer bits of index. */
#define SMALL_CACHE_SHRINK 4

int kstrobe_cpu_memory_init(struct kstrobe_cpu_memory *memory,
			    const struct kstrobe_ioc_config *config,
			    unsigned int number, u32 ring_size, bool has_full_cache)
{
	u32 shrink = has_full_cache ? 0 : SMALL_CACHE_SHRINK;
	int error, node = kstrobe_cpu_node(number);

	*memory = (struct kstrobe_cpu_memory) { .wakeup_bytes = config->wakeup_bytes };
	if (ring_size < config->ring_size)
		memory->wakeup_bytes = min(memory->wakeup_bytes, ring_size / 4);

	memory->cache = kstrobe_alloc_node(kstrobe_cache_size(shrink), node);
	if (!memory->cache)
		return -ENOMEM;
	memory->cache->shrink = shrink;
	error = kstrobe_ring_init(&memory->ring, ring_size, node);
	if (error)
		kstrobe_free(memory->cache);
	return error;
}

void kstrobe_cpu_memory_deinit(struct kstrobe_cpu_memory *memory)
{
	kstrobe_ring_deinit(&memory->ring);
	kstrobe_free(memory->cache);
}
