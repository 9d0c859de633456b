// SPDX-License-Identifier: GPL-2.0-only
/* Allocates objects ahead of time, for contexts that cannot allocate. */
#include "lib/alloc.h"
#include "lib/pool.h"

#define REFILL_EVERY (KSTROBE_POOL_SIZE / 4)

static void free_unwanted(struct kstrobe_pool *pool)
{
	struct llist_node *node, *next;

	for (node = llist_del_all(&pool->unwanted); node; node = next) {
		next = llist_next(node);
		kstrobe_free(node);
	}
}

void kstrobe_pool_init(struct kstrobe_pool *pool, size_t object_size, struct irq_work *wake_worker)
{
	pool->object_size = object_size;
	pool->wake_worker = wake_worker;
	init_llist_head(&pool->unwanted);
}

void kstrobe_pool_deinit(struct kstrobe_pool *pool)
{
	int i;

	free_unwanted(pool);
	for (i = 0; i < KSTROBE_POOL_SIZE; i++)
		kstrobe_free(pool->slot[i]);
}

void kstrobe_pool_refill(struct kstrobe_pool *pool)
{
	unsigned int i, first = atomic_read(&pool->cursor) + 1;

	/* Pairs with the exchanges in kstrobe_pool_take(): a slot emptied later asks again. */
	smp_store_mb(pool->wants_refill, 0);
	free_unwanted(pool);
	for (i = 0; i < KSTROBE_POOL_SIZE; i++) {
		void **slot = &pool->slot[(first + i) % KSTROBE_POOL_SIZE];

		if (READ_ONCE(*slot))
			continue;
		/*
		 * Pairs with the xchg() in kstrobe_pool_take(), which must get an object that is
		 * zeroed.
		 */
		smp_store_release(slot, kstrobe_alloc(pool->object_size));
	}
}

void *kstrobe_pool_take(struct kstrobe_pool *pool)
{
	unsigned int turn = atomic_inc_return(&pool->cursor);
	void *object = xchg(&pool->slot[turn % KSTROBE_POOL_SIZE], NULL);

	/*
	 * The pool asks only once. A probe on the way to the worker would come back here, and ask
	 * for ever.
	 */
	if ((!object || turn % REFILL_EVERY == 0) && !xchg(&pool->wants_refill, 1))
		irq_work_queue(pool->wake_worker);
	return object;
}

void kstrobe_pool_discard(struct kstrobe_pool *pool, void *object)
{
	llist_add(object, &pool->unwanted);
}
