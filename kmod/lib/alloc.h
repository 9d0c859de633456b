/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts every allocation, so that a leak shows on any kernel. */
#ifndef KSTROBE_LIB_ALLOC_H
#define KSTROBE_LIB_ALLOC_H

#include <linux/types.h>

/* These return zeroed memory, which may come from vmalloc. They may sleep. */
void *kstrobe_alloc(size_t size);
void *kstrobe_alloc_node(size_t size, int node);
/* Returns a small zeroed object. The caller may hold a spinlock. */
void *kstrobe_alloc_atomic(size_t size);
/* Returns memory that is not zeroed. It gives up rather than make the machine short of memory. */
void *kstrobe_alloc_if_easy(size_t size);
void kstrobe_free(void *object);
/* Frees, after a grace period, an object whose first member is @head. */
void kstrobe_free_rcu(struct rcu_head *head);
long kstrobe_allocations(void);

#endif
