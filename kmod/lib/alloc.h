/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts every allocation, so that a leak shows on any kernel. */
#ifndef KSTROBE_LIB_ALLOC_H
#define KSTROBE_LIB_ALLOC_H

#include <linux/types.h>

struct page;

/* These return zeroed memory, which may come from vmalloc. They may sleep. */
void *kstrobe_alloc(size_t size);
void *kstrobe_alloc_node(size_t size, int node);
/* Does not round a large size up to a power of two, and need not zero the memory. It may sleep. */
void *kstrobe_alloc_exact(size_t size);
/* Returns a small zeroed object. The caller may hold a spinlock. */
void *kstrobe_alloc_atomic(size_t size);
/* Returns memory that is not zeroed. It gives up rather than make the machine short of memory. */
void *kstrobe_alloc_if_easy(size_t size);
void kstrobe_free(void *object);
/* Frees, after a grace period, an object whose first member is @head. */
void kstrobe_free_rcu(struct rcu_head *head);
/* Returns a zeroed page, or NULL. It counts as bytes, but not as an allocation. */
struct page *kstrobe_alloc_page(int node);
void kstrobe_free_page(struct page *page);

long kstrobe_allocations(void);
long kstrobe_allocated_bytes(void);
/* Returns the most bytes that the module has held since it last held none. */
long kstrobe_peak_bytes(void);

#endif
