/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A ring of records, with one writer and one reader at a time.
 *
 *	writer				reader
 *	(A) acquire tail		(C) acquire head
 *	    write the record		    copy the records out
 *	(B) release head		(D) release tail
 *
 * B pairs with C, so a record is complete before it is read. D pairs with A, so it
 * has been read before it is overwritten. The pages are mapped twice in a row,
 * which makes a record contiguous even where it wraps. The reader is in buffer/ring.c.
 */
#ifndef KSTROBE_SAMPLE_RING_H
#define KSTROBE_SAMPLE_RING_H

#include <linux/cache.h>
#include <linux/types.h>
#include <asm/barrier.h>

struct kstrobe_ring {
	void *data;
	struct page **pages;
	unsigned long size;
	unsigned long head;	/* bytes ever written */
	unsigned long tail ____cacheline_aligned;	/* bytes ever read */
};

/* Returns the bytes that the writer may fill. */
static inline unsigned long kstrobe_ring_space(const struct kstrobe_ring *ring)
{
	return ring->size - (ring->head - smp_load_acquire(&ring->tail)); /* A, pairs with D */
}

/* Returns where the next record goes. */
static inline void *kstrobe_ring_next(const struct kstrobe_ring *ring)
{
	return ring->data + (ring->head & (ring->size - 1));
}

static inline void kstrobe_ring_commit(struct kstrobe_ring *ring, unsigned long size)
{
	smp_store_release(&ring->head, ring->head + size); /* B, pairs with C */
}

static inline bool kstrobe_ring_empty(const struct kstrobe_ring *ring)
{
	return READ_ONCE(ring->head) == READ_ONCE(ring->tail);
}

#endif
