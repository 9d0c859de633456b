// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the sampled blocks of memory that have not been freed. */
#include <search.h>

#include "resolve/heap.h"

/* No two live blocks overlap, so a span compares as equal to any block that it touches. */
static int compare_spans(const void *a, const void *b)
{
	const struct kstrobe_span_of_memory *left = a, *right = b;

	return COMPARE(left->space, right->space) ?: (left->start >= right->end) - (right->start >= left->end);
}

struct kstrobe_block *kstrobe_heap_find(const struct kstrobe_heap *heap, struct kstrobe_span_of_memory span)
{
	struct kstrobe_block *const *found = tfind(&span, &heap->tree, compare_spans);

	return found ? *found : NULL;
}

static struct kstrobe_block *copy_block(struct kstrobe_heap *heap, const struct kstrobe_block *from)
{
	struct kstrobe_block *block = malloc(sizeof(*block));

	if (block) {
		*block = *from;
		LIST_INSERT_HEAD(&heap->blocks, block, link);
	}
	return block;
}

static void destroy_block(struct kstrobe_block *block)
{
	LIST_REMOVE(block, link);
	free(block);
}

static void remove_block(struct kstrobe_heap *heap, struct kstrobe_block *block)
{
	tdelete(block, &heap->tree, compare_spans);
	destroy_block(block);
}

static int make_live(struct kstrobe_heap *heap, struct kstrobe_block *block)
{
	if (tsearch(block, &heap->tree, compare_spans))
		return 0;
	destroy_block(block);
	return kstrobe_no_memory();
}

static void leave_alone(void *block)
{
}

void kstrobe_heap_deinit(struct kstrobe_heap *heap)
{
	struct kstrobe_block *next, *block = LIST_FIRST(&heap->blocks);

	tdestroy(heap->tree, leave_alone);
	for (; block; block = next) {
		next = LIST_NEXT(block, link);
		free(block);
	}
	free(heap->changes.at);
	*heap = (struct kstrobe_heap) { .holds_blocks = heap->holds_blocks };
}

int kstrobe_heap_add(struct kstrobe_heap *heap, enum kstrobe_role role, struct kstrobe_span_of_memory span,
		     const struct kstrobe_profile_sample *sample)
{
	struct kstrobe_heap_change change = { .time = sample->time, .span = span, .role = role };

	if (span.end <= span.start)
		return 0;
	if (kstrobe_array_reserve(&heap->changes, heap->changes.nr + 1))
		return -ENOMEM;
	if (role != KSTROBE_ROLE_FREE && role != KSTROBE_ROLE_UNMAP) {
		change.block = copy_block(heap, &(struct kstrobe_block) { .span = span, .role = role, .sample = *sample });
		if (!change.block)
			return kstrobe_no_memory();
	}
	return kstrobe_array_push(&heap->changes, change);
}

/* Keeps the part of a mapping from @start to @end, if there is any, with its share of the bytes. */
static int keep_part(struct kstrobe_heap *heap, const struct kstrobe_block *whole, uint64_t start, uint64_t end)
{
	struct kstrobe_block *part;

	if (start >= end)
		return 0;
	part = copy_block(heap, whole);
	if (!part)
		return kstrobe_no_memory();
	part->span.start = start;
	part->span.end = end;
	part->sample.amount = (uint64_t)((double)whole->sample.amount * (double)(end - start) /
					 (double)(whole->span.end - whole->span.start) + 0.5);
	return make_live(heap, part);
}

static int clear_span(struct kstrobe_heap *heap, struct kstrobe_span_of_memory span)
{
	struct kstrobe_block *block;

	while ((block = kstrobe_heap_find(heap, span))) {
		const struct kstrobe_block old = *block;

		remove_block(heap, block);
		if (old.role == KSTROBE_ROLE_MAP &&
		    (keep_part(heap, &old, old.span.start, span.start) || keep_part(heap, &old, span.end, old.span.end)))
			return -ENOMEM;
	}
	return 0;
}

/* Whatever lay where a new block lies has been freed, even if that went unseen. */
static int apply(struct kstrobe_heap *heap, const struct kstrobe_heap_change *change)
{
	struct kstrobe_block *block;
	int error;

	if (change->role == KSTROBE_ROLE_FREE) {
		block = kstrobe_heap_find(heap, change->span);
		if (block && block->role == KSTROBE_ROLE_ALLOCATE)
			remove_block(heap, block);
		return 0;
	}
	error = clear_span(heap, change->span);
	if (error && change->block)
		destroy_block(change->block);
	return error || !change->block ? error : make_live(heap, change->block);
}

static int compare_changes(const void *a, const void *b)
{
	const struct kstrobe_heap_change *left = a, *right = b;

	return COMPARE(left->time, right->time);
}

int kstrobe_heap_settle(struct kstrobe_heap *heap, uint64_t complete_before)
{
	size_t done = 0;
	int error = 0;

	kstrobe_array_sort(&heap->changes, compare_changes);
	while (done < heap->changes.nr && heap->changes.at[done].time < complete_before && !error)
		error = apply(heap, &heap->changes.at[done++]);
	if (done) {
		heap->changes.nr -= done;
		memmove(heap->changes.at, heap->changes.at + done, heap->changes.nr * sizeof(*heap->changes.at));
	}
	return error;
}
