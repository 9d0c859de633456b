/* SPDX-License-Identifier: GPL-2.0-only */
/* Allocates objects ahead of time, for contexts that cannot allocate. */
#ifndef KSTROBE_LIB_POOL_H
#define KSTROBE_LIB_POOL_H

#include <linux/atomic.h>
#include <linux/irq_work.h>
#include <linux/llist.h>

#define KSTROBE_POOL_SIZE 256

struct kstrobe_pool {
	size_t object_size;
	struct irq_work *wake_worker;	/* queued when a refill is due */
	int wants_refill;		/* the worker has been woken since the last refill began */
	atomic_t cursor;
	struct llist_head unwanted;
	void *slot[KSTROBE_POOL_SIZE];
};

void kstrobe_pool_init(struct kstrobe_pool *pool, size_t object_size, struct irq_work *wake_worker);
void kstrobe_pool_deinit(struct kstrobe_pool *pool);

/* Only one caller may refill a pool at a time. This may sleep. */
void kstrobe_pool_refill(struct kstrobe_pool *pool);

/* Returns a zeroed object for kstrobe_free(), or NULL. Any context may call this and the next. */
void *kstrobe_pool_take(struct kstrobe_pool *pool);
/* Disposes of an object that was never published. */
void kstrobe_pool_discard(struct kstrobe_pool *pool, void *object);

#endif
