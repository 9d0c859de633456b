/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps a tree of stacks of any size, at about three bytes a node, and reads any node back. The
 * nodes have ids from 1 on, in the order in which they are added. Id 0 is the empty stack.
 */
#ifndef KSTROBE_PROFILE_STACK_STORE_H
#define KSTROBE_PROFILE_STACK_STORE_H

#include "os/spill.h"

#define KSTROBE_STACK_BLOCK_NODES	1024
#define KSTROBE_STACK_CACHE_BLOCKS	512

struct kstrobe_stack_node {
	uint32_t distance;	/* Its id less that of its callers, or 0 if it has no callers. */
	uint32_t frame;
};

struct kstrobe_stack_store {
	uint64_t nr;
	struct kstrobe_spill blocks;	/* The full blocks of nodes, in LEB128. */
	struct kstrobe_spill index;	/* Where each block starts and ends, as two uint64_t. */
	DECLARE_ARRAY(struct kstrobe_stack_node, last_block);
};

/* The blocks that one reader has decoded. A zeroed cache is empty. */
struct kstrobe_stack_cache {
	struct kstrobe_stack_block *blocks[KSTROBE_STACK_CACHE_BLOCKS];
};

void kstrobe_stack_store_init(struct kstrobe_stack_store *store, size_t memory_limit);
void kstrobe_stack_store_deinit(struct kstrobe_stack_store *store);
/* Empties the cache, which may then be used again. */
void kstrobe_stack_cache_clear(struct kstrobe_stack_cache *cache);

/* These return 0 or a negative errno. */

/* Adds a node in memory. @callers is 0, or the id of one of the last UINT32_MAX nodes. */
int kstrobe_stack_store_add(struct kstrobe_stack_store *store, uint64_t callers, uint32_t frame);
/* Moves nodes to the file if they take more memory than the limit. */
int kstrobe_stack_store_flush_if_full(struct kstrobe_stack_store *store);
/* Stores the leaf of the stack *@id, which is not empty, and replaces *@id by its callers' id. */
int kstrobe_stack_store_pop(const struct kstrobe_stack_store *store,
			    struct kstrobe_stack_cache *cache, uint64_t *id, uint32_t *frame);

#endif
