// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the resolver's memory bounded, by starting its stacks afresh whenever they have grown too many.
 *
 * An epoch ends only when no sample is pending. All that is carried into the next is the stack of each
 * thread that is off its CPU, and of each live block of the heap, as frame words, which are then named like any others.
 */
#include "resolve/epoch.h"

/* Past this many, the resolver waits for the files that its samples need, and leaves the rest to the queue. */
#define MAX_PENDING	65536
/* Short of a hard limit, it waits this long for them, and otherwise tries again later. */
#define PATIENCE	(100 * NSEC_PER_MSEC)
#define RETRY_INTERVAL	NSEC_PER_SEC

/* An endless recording stays far below the bound. Naming all again is not cheap, so this is not done often. */
#define MANY_ITEMS	50000
#define LEAST_AGE	(5 * NSEC_PER_SEC)
#define USUAL_AGE	(60 * NSEC_PER_SEC)

static size_t count_new_nodes(const struct kstrobe_resolver *resolver)
{
	return resolver->tree.nodes.nr - resolver->nr_carried_nodes;
}

static bool is_old(const struct kstrobe_resolver *resolver, uint64_t now)
{
	const struct kstrobe_profile *profile = resolver->profile;
	size_t items = count_new_nodes(resolver) + resolver->symbolizer.locations.words.nr + profile->buckets.keys.nr +
		       profile->tasks.copies.nr;

	return count_new_nodes(resolver) > resolver->nr_carried_nodes &&
	       now >= resolver->epoch_start + (items < MANY_ITEMS ? USUAL_AGE : LEAST_AGE);
}

static bool is_over(const struct kstrobe_resolver *resolver, uint64_t now)
{
	if (count_new_nodes(resolver) >= resolver->profile->max_stacks)
		return true;
	if (count_new_nodes(resolver) >= resolver->nr_carried_nodes && kstrobe_profile_epoch_is_full(resolver->profile))
		return true;
	return resolver->retention == KSTROBE_RETAIN_BRIEFLY && is_old(resolver, now);
}

/* Once a stalled file has recovered, a new tree takes the makeshift names out of use. */
static bool is_due(const struct kstrobe_resolver *resolver, uint64_t now)
{
	return is_over(resolver, now) || resolver->symbolizer.files.can_improve;
}

static bool is_overdue(const struct kstrobe_resolver *resolver)
{
	return count_new_nodes(resolver) >= resolver->profile->max_stacks * 3 / 2 ||
	       resolver->nr_left_pending >= MAX_PENDING;
}

/* The stacks that last into the next epoch, and where they come from. */
struct carrier {
	struct kstrobe_resolver *resolver;
	const struct kstrobe_stack_tree *old_tree;
	const struct kstrobe_profile *old_profile;	/* NULL if the tasks have kept their numbers */
};

/* @task may be NULL. */
static int carry(const struct carrier *carrier, struct kstrobe_bucket *bucket, uint32_t *task)
{
	struct kstrobe_resolver *resolver = carrier->resolver;
	uint32_t node = bucket->stack;

	if (task && carrier->old_profile) {
		int copy = kstrobe_profile_copy_task(resolver->profile, carrier->old_profile, *task);

		if (copy < 0)
			return copy;
		*task = copy;
		bucket->comm = kstrobe_profile_get_task(resolver->profile, copy)->name;
	}
	bucket->stack = KSTROBE_NO_NODE;
	return kstrobe_stack_tree_graft(&resolver->tree, &bucket->stack, carrier->old_tree, node);
}

static int carry_all(const struct carrier *carrier)
{
	struct kstrobe_intervals *intervals = &carrier->resolver->off_cpu.intervals;
	struct kstrobe_heap *heap = &carrier->resolver->heap;
	struct kstrobe_block *block;
	int error = 0;
	size_t i;

	for (i = 0; i < intervals->edges.nr && !error; i++) {
		struct kstrobe_edge *edge = &intervals->edges.at[i];

		if (edge->type == KSTROBE_RECORD_SAMPLE || edge->type == KSTROBE_EDGE_WAKER)
			error = carry(carrier, &edge->bucket, edge->type == KSTROBE_RECORD_SAMPLE ? &edge->task : NULL);
	}
	LIST_FOREACH(block, &heap->blocks, link)
		error = error ?: carry(carrier, &block->sample.bucket, &block->sample.task);
	if (error) {
		intervals->edges.nr = 0;
		kstrobe_heap_deinit(heap);
	}
	return error;
}

static int start_tree(struct kstrobe_resolver *resolver, const struct kstrobe_profile *old_profile)
{
	struct kstrobe_stack_tree old_tree = resolver->tree;
	struct kstrobe_code_tables old_code = { 0 };
	int error;

	if (old_profile || resolver->symbolizer.files.can_improve)
		kstrobe_symbolizer_forget(&resolver->symbolizer, &old_code);
	kstrobe_stack_names_deinit(&resolver->stacks);
	kstrobe_stack_tree_init(&resolver->tree, &resolver->symbolizer);
	kstrobe_stack_names_init(&resolver->stacks, &resolver->tree);
	error = carry_all(&(struct carrier) { .resolver = resolver, .old_tree = &old_tree, .old_profile = old_profile });
	kstrobe_stack_tree_deinit(&old_tree);
	kstrobe_code_tables_release(&old_code);
	resolver->nr_carried_nodes = resolver->tree.nodes.nr;
	return error;
}

static int spill_epoch(struct kstrobe_resolver *resolver)
{
	int error, spill_error;

	if (resolver->writer)
		kstrobe_writer_forget_stacks(resolver->writer);
	spill_error = kstrobe_profile_end_epoch(resolver->profile);
	error = start_tree(resolver, NULL);
	return error ? error : spill_error;
}

static int drop_epoch(struct kstrobe_resolver *resolver)
{
	struct kstrobe_profile *old_profile;
	int error;

	if (resolver->writer)
		kstrobe_writer_forget_all(resolver->writer);
	error = kstrobe_profile_forget(resolver->profile, &old_profile);
	if (error)
		return error;
	kstrobe_tasks_deinit(&resolver->tasks);
	kstrobe_tasks_init(&resolver->tasks, resolver->profile);
	error = start_tree(resolver, old_profile);
	kstrobe_profile_destroy(old_profile);
	return error;
}

int kstrobe_epoch_end_if_due(struct kstrobe_resolver *resolver, uint64_t now)
{
	struct kstrobe_intervals *intervals = &resolver->off_cpu.intervals;
	int error;

	if (!is_overdue(resolver) && (now < resolver->next_attempt || !is_due(resolver, now)))
		return 0;
	error = kstrobe_intervals_pair(intervals, intervals->complete_before);
	if (!error)
		error = kstrobe_resolver_settle(resolver, is_overdue(resolver) ? UINT64_MAX : now + PATIENCE);
	if (error || !is_due(resolver, now))
		return error;
	if (resolver->pending.items.nr) {
		resolver->next_attempt = now + RETRY_INTERVAL;
		return 0;
	}
	if (!is_over(resolver, now))
		return start_tree(resolver, NULL);
	resolver->epoch_start = now;
	if (resolver->retention == KSTROBE_RETAIN_ALL)
		return spill_epoch(resolver);
	return drop_epoch(resolver);
}
