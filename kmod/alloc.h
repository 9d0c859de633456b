/* SPDX-License-Identifier: GPL-2.0-only */
/* Counted allocations, so that a leak shows on any kernel. */
#ifndef KSTROBE_ALLOC_H
#define KSTROBE_ALLOC_H

#include <linux/types.h>

/* Zeroed, and possibly from vmalloc. May sleep. */
void *kstrobe_alloc(size_t size);
void *kstrobe_alloc_node(size_t size, int node);
/* Zeroed. For a small object, under a spinlock. */
void *kstrobe_alloc_atomic(size_t size);
/* Not zeroed. It gives up rather than make the machine short of memory. */
void *kstrobe_alloc_if_easy(size_t size);
void kstrobe_free(void *object);
/* Frees, after a grace period, an object whose first member is @head. */
void kstrobe_free_rcu(struct rcu_head *head);
long kstrobe_allocations(void);

#endif
