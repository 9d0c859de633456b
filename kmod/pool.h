/* SPDX-License-Identifier: GPL-2.0-only */
/* Objects allocated ahead of time, for contexts that cannot allocate. */
#ifndef KSTROBE_POOL_H
#define KSTROBE_POOL_H

#include <linux/atomic.h>
#include <linux/irq_work.h>
#include <linux/llist.h>

#define KSTROBE_POOL_SIZE 256

struct kstrobe_pool {
	size_t object_size;
	struct irq_work *low;		/* queued when a refill is due */
	int asked;			/* since the last refill began */
	atomic_t cursor;
	struct llist_head unwanted;
	void *slot[KSTROBE_POOL_SIZE];
};

void kstrobe_pool_init(struct kstrobe_pool *pool, size_t object_size, struct irq_work *low);
void kstrobe_pool_deinit(struct kstrobe_pool *pool);

/* One caller at a time. May sleep. */
void kstrobe_pool_refill(struct kstrobe_pool *pool);

/* Any context. A zeroed object for kstrobe_free(), or NULL. */
void *kstrobe_pool_take(struct kstrobe_pool *pool);
/* Any context. Disposes of an object that was never published. */
void kstrobe_pool_discard(struct kstrobe_pool *pool, void *object);

#endif
