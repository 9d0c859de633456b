/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocates a CPU's ring and rule cache, on that CPU's node. */
#ifndef KSTROBE_BUFFER_MEMORY_H
#define KSTROBE_BUFFER_MEMORY_H

#include <linux/topology.h>

#include "sample/cpu.h"

/* Returns the node from which a CPU's memory should come. */
static inline int kstrobe_cpu_node(unsigned int number)
{
	int node = cpu_to_node(number);

	return node != NUMA_NO_NODE && node_online(node) ? node : NUMA_NO_NODE;
}

/* Returns 0 or -ENOMEM. */
int kstrobe_cpu_memory_init(struct kstrobe_cpu_memory *memory,
			    const struct kstrobe_ioc_config *config,
			    unsigned int number, u32 ring_size, bool has_full_cache);
void kstrobe_cpu_memory_deinit(struct kstrobe_cpu_memory *memory);

#endif
