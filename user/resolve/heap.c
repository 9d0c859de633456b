// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the sampled blocks of memory that have not been freed. */
#include <search.h>

#include "resolve/heap.h"

#define NR_LAST_FREED 1021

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
	free(heap->last_freed);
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
	if (role != KSTROBE_ROLE_FREE && role != KSTROBE_ROLE_UNMAP && role != KSTROBE_ROLE_RESTORE) {
		change.block = copy_block(heap, &(struct kstrobe_block) { .span = span, .role = role, .sample = *sample });
		if (!change.block)
			return kstrobe_no_memory();
	}
	return kstrobe_array_push(&heap->changes, change);
}

int kstrobe_heap_move(struct kstrobe_heap *heap, uint64_t time, struct kstrobe_span_of_memory span, uint64_t destination)
{
	const struct kstrobe_heap_change change = { .time = time, .span = span, .role = KSTROBE_ROLE_MOVE, .destination = destination };
	uint64_t distance = destination > span.start ? destination - span.start : span.start - destination;

	/* A mapping either stays where it is, or moves clear of its old place. */
	return span.end > span.start && distance >= span.end - span.start ? kstrobe_array_push(&heap->changes, change) : 0;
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

static struct kstrobe_block *last_freed_at(const struct kstrobe_heap *heap, struct kstrobe_span_of_memory span)
{
	return &heap->last_freed[(span.space + span.start) % NR_LAST_FREED];
}

static int free_span(struct kstrobe_heap *heap, const struct kstrobe_heap_change *change)
{
	struct kstrobe_span_of_memory first_byte = { change->span.space, change->span.start, change->span.start + 1 };
	struct kstrobe_block *last, *block = kstrobe_heap_find(heap, first_byte);

	if (!heap->last_freed)
		heap->last_freed = calloc(NR_LAST_FREED, sizeof(*heap->last_freed));
	if (!heap->last_freed)
		return kstrobe_no_memory();
	if (block && change->role == KSTROBE_ROLE_FREE && block->role != KSTROBE_ROLE_ALLOCATE)
		block = NULL;

	/* A block that was not sampled has taken the place of any that was freed here before. */
	last = last_freed_at(heap, first_byte);
	if (block)
		*last = *block;
	else if (!compare_spans(&last->span, &first_byte))
		*last = (struct kstrobe_block) { 0 };

	if (change->role == KSTROBE_ROLE_UNMAP)
		return clear_span(heap, change->span);
	if (block)
		remove_block(heap, block);
	return 0;
}

static int restore(struct kstrobe_heap *heap, struct kstrobe_span_of_memory span)
{
	struct kstrobe_block *block, *last = heap->last_freed ? last_freed_at(heap, span) : NULL;

	if (!last || compare_spans(&last->span, &span))
		return 0;
	if (clear_span(heap, last->span))
		return -ENOMEM;
	block = copy_block(heap, last);
	return block ? make_live(heap, block) : kstrobe_no_memory();
}

static int move_blocks(struct kstrobe_heap *heap, struct kstrobe_span_of_memory span, uint64_t destination)
{
	uint64_t shift = destination - span.start;
	int error = clear_span(heap, (struct kstrobe_span_of_memory) { span.space, destination, span.end + shift });
	struct kstrobe_block *block;

	while (!error && (block = kstrobe_heap_find(heap, span))) {
		tdelete(block, &heap->tree, compare_spans);
		block->span.start = MAX(block->span.start, span.start) + shift;
		block->span.end = MIN(block->span.end, span.end) + shift;
		error = make_live(heap, block);
	}
	return error;
}

/* Whatever lay where a new block lies has been freed, even if that went unseen. */
static int apply(struct kstrobe_heap *heap, const struct kstrobe_heap_change *change)
{
	int error;

	if (change->role == KSTROBE_ROLE_RESTORE)
		return restore(heap, change->span);
	if (change->role == KSTROBE_ROLE_MOVE)
		return move_blocks(heap, change->span, change->destination);
	if (!change->block)
		return free_span(heap, change);
	error = clear_span(heap, change->span);
	if (error)
		destroy_block(change->block);
	return error ? error : make_live(heap, change->block);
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
