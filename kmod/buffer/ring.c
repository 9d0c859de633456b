// SPDX-License-Identifier: GPL-2.0-only
/* Allocates a ring's memory, and reads its records. sample/ring.h draws the barriers. */
#include <linux/gfp.h>
#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "buffer/ring.h"
#include "lib/alloc.h"
#include "uapi/kstrobe_record.h"

int kstrobe_ring_init(struct kstrobe_ring *ring, unsigned long size, int node)
{
	unsigned long i, nr_pages = size >> PAGE_SHIFT;

	ring->size = size;
	ring->pages = kstrobe_alloc(2 * nr_pages * sizeof(*ring->pages));
	if (!ring->pages)
		return -ENOMEM;

	for (i = 0; i < nr_pages; i++) {
		ring->pages[i] = kstrobe_alloc_page(node);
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
		kstrobe_free_page(ring->pages[i]);
	kstrobe_free(ring->pages);
}

/* Returns the size of the records at @data that fit in @limit. There are more than that. */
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

ssize_t kstrobe_ring_read(struct kstrobe_ring *ring, char __user *buffer, size_t size)
{
	size_t used = smp_load_acquire(&ring->head) - ring->tail; /* C, pairs with B */
	const void *data = ring->data + (ring->tail & (ring->size - 1));

	/* A store would take the tail's line away from the writer. */
	if (!used)
		return 0;
	if (used > size) {
		used = whole_records(data, size);
		if (!used)
			return -EMSGSIZE;
	}
	if (copy_to_user(buffer, data, used))
		return -EFAULT;
	smp_store_release(&ring->tail, ring->tail + used); /* D, pairs with A */
	return used;
}
