// SPDX-License-Identifier: GPL-2.0-only
/* Counts every allocation, so that a leak shows on any kernel. */
#include <linux/atomic.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "lib/alloc.h"

static atomic_long_t allocations;

static void *count(void *object)
{
	if (object)
		atomic_long_inc(&allocations);
	return object;
}

void *kstrobe_alloc_node(size_t size, int node)
{
	return size <= INT_MAX ? count(kvzalloc_node(size, GFP_KERNEL | __GFP_NOWARN, node)) : NULL;
}

void *kstrobe_alloc(size_t size)
{
	return kstrobe_alloc_node(size, NUMA_NO_NODE);
}

void *kstrobe_alloc_if_easy(size_t size)
{
	return count(__vmalloc(size, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN));
}

void *kstrobe_alloc_atomic(size_t size)
{
	return count(kzalloc(size, GFP_NOWAIT | __GFP_NOWARN));
}

void kstrobe_free(void *object)
{
	if (object)
		atomic_long_dec(&allocations);
	kvfree(object);
}

static void free_callback(struct rcu_head *head)
{
	kstrobe_free(head);
}

void kstrobe_free_rcu(struct rcu_head *head)
{
	call_rcu(head, free_callback);
}

long kstrobe_allocations(void)
{
	return atomic_long_read(&allocations);
}
