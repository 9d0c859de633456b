/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the sampled blocks of memory that have not been freed. Their records come from any CPU, in any order. */
#ifndef KSTROBE_RESOLVE_HEAP_H
#define KSTROBE_RESOLVE_HEAP_H

#include <sys/queue.h>

#include "profile/sample.h"

/* What a source's samples are for. */
enum kstrobe_role {
	KSTROBE_ROLE_PLAIN,
	KSTROBE_ROLE_ALLOCATE,
	KSTROBE_ROLE_MAP,	/* Unlike an allocation, a mapping can be freed in part. */
	KSTROBE_ROLE_TOUCH,	/* a page fault */
	KSTROBE_ROLE_FREE,
	KSTROBE_ROLE_UNMAP,
	KSTROBE_ROLE_RESTORE,	/* The call that was to free the block has failed. */
	KSTROBE_ROLE_MOVE,	/* The pages of a span now lie elsewhere. */
};

/* The values of any sample that is not plain. A block's size is the product of the middle two. */
enum { KSTROBE_HEAP_ADDRESS, KSTROBE_HEAP_SIZE, KSTROBE_HEAP_COUNT, KSTROBE_HEAP_SPACE, KSTROBE_NR_HEAP_VALUES };
/* A page fault has one more: the size of the aligned span around it that had no pages, or zero. */
enum { KSTROBE_HEAP_HOLE = KSTROBE_NR_HEAP_VALUES, KSTROBE_NR_TOUCH_VALUES };
/* A move has two more. */
enum { KSTROBE_HEAP_NEW_ADDRESS = KSTROBE_NR_HEAP_VALUES, KSTROBE_HEAP_NEW_SIZE, KSTROBE_NR_MOVE_VALUES };

struct kstrobe_span_of_memory {
	uint64_t space;
	uint64_t start, end;
};

struct kstrobe_block {
	struct kstrobe_span_of_memory span;
	enum kstrobe_role role;
	struct kstrobe_profile_sample sample;	/* Its amount is the bytes that the block stands for. */

	LIST_ENTRY(kstrobe_block) link;
};

struct kstrobe_heap_change {
	uint64_t time;
	struct kstrobe_span_of_memory span;
	enum kstrobe_role role;
	struct kstrobe_block *block;		/* NULL unless the change makes one */
	uint64_t destination;			/* of a move */
};

/* A zeroed one is empty. */
struct kstrobe_heap {
	bool holds_blocks;			/* Otherwise each allocation is counted as it comes. */
	DECLARE_ARRAY(struct kstrobe_heap_change, changes);	/* those that are yet to be applied */
	LIST_HEAD(, kstrobe_block) blocks;	/* the live ones, and those of @changes */
	void *tree;				/* the live ones, for tsearch() */
	struct kstrobe_block *last_freed;	/* copies, by a hash of the address, in case their calls fail */
};

void kstrobe_heap_deinit(struct kstrobe_heap *heap);

/* These return 0 or a negative errno. */

/* Of @sample, a change that frees needs only the time. */
int kstrobe_heap_add(struct kstrobe_heap *heap, enum kstrobe_role role, struct kstrobe_span_of_memory span,
		     const struct kstrobe_profile_sample *sample);
/* Moves the blocks of @span by as much as its start is from @destination. */
int kstrobe_heap_move(struct kstrobe_heap *heap, uint64_t time, struct kstrobe_span_of_memory span, uint64_t destination);
/* Applies, in the order of time, the changes that are older than @complete_before. */
int kstrobe_heap_settle(struct kstrobe_heap *heap, uint64_t complete_before);

/* Returns a live block that overlaps @span, or NULL. */
struct kstrobe_block *kstrobe_heap_find(const struct kstrobe_heap *heap, struct kstrobe_span_of_memory span);

#endif
