// SPDX-License-Identifier: GPL-2.0-only
/* A ring's memory, and its reading side. */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "alloc.h"
#include "ring.h"
#include "uapi/kstrobe_record.h"

/* @size is a power of two, and at least a page. @ring starts out zeroed. */
int kstrobe_ring_init(struct kstrobe_ring *ring, unsigned long size, int node)
{
	unsigned long i, nr_pages = size >> PAGE_SHIFT;

	ring->size = size;
	ring->pages = kstrobe_alloc(2 * nr_pages * sizeof(*ring->pages));
	if (!ring->pages)
		return -ENOMEM;

	for (i = 0; i < nr_pages; i++) {
		ring->pages[i] = alloc_pages_node(node, GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN |
						  __GFP_RETRY_MAYFAIL, 0);
		if (!ring->pages[i])
			goto fail;
		ring->pages[nr_pages + i] = ring->pages[i];
		cond_resched();
	}
	ring->data = vmap(ring->pages, 2 * nr_pages, VM_MAP, PAGE_KERNEL);
	if (ring->data)
		return 0;
fail:
	kstrobe_ring_deinit(ring);
	return -ENOMEM;
}

void kstrobe_ring_deinit(struct kstrobe_ring *ring)
{
	unsigned long i;

	vunmap(ring->data);
	for (i = 0; i < ring->size >> PAGE_SHIFT && ring->pages[i]; i++)
		__free_page(ring->pages[i]);
	kstrobe_free(ring->pages);
}

bool kstrobe_ring_move(struct kstrobe_ring *ring, struct kstrobe_ring *other)
{
	unsigned long used = ring->head - ring->tail;

	if (other->size < ring->size && used > other->size / 8)
		return false;
	memcpy(other->data + (ring->tail & (other->size - 1)),
	       ring->data + (ring->tail & (ring->size - 1)), used);
	swap(ring->data, other->data);
	swap(ring->pages, other->pages);
	swap(ring->size, other->size);
	return true;
}

static size_t whole_records(const void *data, size_t limit)
{
	size_t size = 0;

	for (;;) {
		const struct kstrobe_record *record = data + size;

		if (record->size > limit - size)
			return size;
		size += record->size;
	}
}

/* Returns the bytes copied, or -EMSGSIZE if the first record does not fit. */
ssize_t kstrobe_ring_read(struct kstrobe_ring *ring, char __user *buffer, size_t size)
{
	size_t used = smp_load_acquire(&ring->head) - ring->tail; /* C */
	const void *data = ring->data + (ring->tail & (ring->size - 1));

	if (used > size) {
		used = whole_records(data, size);
		if (!used)
			return -EMSGSIZE;
	}
	if (copy_to_user(buffer, data, used))
		return -EFAULT;
	smp_store_release(&ring->tail, ring->tail + used); /* D */
	return used;
}
