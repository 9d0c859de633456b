// SPDX-License-Identifier: GPL-2.0-only
/* Counts every allocation and its size, so that a leak shows on any kernel, and so does a session's cost. */
#include <linux/atomic.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "lib/alloc.h"

static atomic_long_t allocations, bytes, peak_bytes;

/* No exported function gives the size of a vmalloc area, but each ends with a page that is not mapped. */
static long size_of(const void *object)
{
	long size = PAGE_SIZE;

	/* ksize() would make KASAN allow an access past the object's end. */
	if (!is_vmalloc_addr(object))
		return IS_ENABLED(CONFIG_KASAN) ? 0 : ksize(object);
	while (vmalloc_to_page(object + size))
		size += PAGE_SIZE;
	return size;
}

/* Two CPUs may race for the peak, which is then a little low. */
static void add_bytes(long size)
{
	long total = atomic_long_add_return(size, &bytes);

	if (total == size || total > atomic_long_read(&peak_bytes))
		atomic_long_set(&peak_bytes, total);
}

static void *count(void *object)
{
	if (object) {
		atomic_long_inc(&allocations);
		add_bytes(size_of(object));
	}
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

void *kstrobe_alloc_exact(size_t size)
{
	return size <= 4 * PAGE_SIZE ? kstrobe_alloc(size) : count(__vmalloc(size, GFP_KERNEL | __GFP_NOWARN));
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
	if (!object)
		return;
	atomic_long_dec(&allocations);
	atomic_long_sub(size_of(object), &bytes);
	kvfree(object);
}

struct page *kstrobe_alloc_page(int node)
{
	struct page *page = alloc_pages_node(node, GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN | __GFP_RETRY_MAYFAIL, 0);

	if (page)
		add_bytes(PAGE_SIZE);
	return page;
}

void kstrobe_free_page(struct page *page)
{
	atomic_long_sub(PAGE_SIZE, &bytes);
	__free_page(page);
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

long kstrobe_allocated_bytes(void)
{
	return atomic_long_read(&bytes);
}

long kstrobe_peak_bytes(void)
{
	return atomic_long_read(&peak_bytes);
}
