// SPDX-License-Identifier: GPL-2.0-only
/*
 * Return probes that leave the return address alone. A source has plain uprobes on a function's
 * entry and on its exits, which userspace has found.
 */
#include "lib/alloc.h"
#include "source/calls.h"
#include "source/pairing.h"
#include "source/returns.h"

static struct kstrobe_return_source *return_source_of(const struct kstrobe_source *source)
{
	return container_of(source, struct kstrobe_return_source, source);
}

/* What the sources share */

static void upkeep(struct work_struct *work)
{
	struct kstrobe_returns *returns = container_of(work, struct kstrobe_returns, upkeep);

	kstrobe_activations_reap(returns->activations);
	kstrobe_breakpoints_prune(&returns->breakpoints);
}

static struct kstrobe_returns *returns_create(const struct kstrobe_source *first)
{
	struct kstrobe_returns *returns = kstrobe_alloc(sizeof(*returns));

	if (!returns)
		return NULL;
	returns->activations = kstrobe_activations_create(kstrobe_calls_discard);
	if (!returns->activations)
		goto free_returns;
	if (kstrobe_breakpoints_init(&returns->breakpoints, first->sampler))
		goto destroy_activations;

	returns->breakpoints.consumer.handler = kstrobe_hook_breakpoint;
	returns->first = first;
	INIT_WORK(&returns->upkeep, upkeep);
	return returns;

destroy_activations:
	kstrobe_activations_destroy(returns->activations);
free_returns:
	kstrobe_free(returns);
	return NULL;
}

static void returns_destroy(struct kstrobe_sources *sources)
{
	struct kstrobe_returns *returns = sources->returns;

	kstrobe_breakpoints_deinit(&returns->breakpoints);
	kstrobe_activations_destroy(returns->activations);
	kstrobe_free(returns);
	sources->returns = NULL;
}

/* Sources */

static void add_point(struct kstrobe_return_source *own, const struct kstrobe_probe_spec *spec,
		      unsigned int index, const struct inode *inode)
{
	const struct kstrobe_point *from = &spec->points[index];
	struct kstrobe_own_point *point = &own->points[index];
	struct kstrobe_breakpoint *breakpoint;

	breakpoint = kstrobe_breakpoint_find(&own->returns->breakpoints, inode, from->offset);
	breakpoint->kinds |= BIT(from->kind);
	breakpoint->is_go |= spec->is_go;
	if (from->kind == KSTROBE_POINT_ENTRY) {
		breakpoint->function = spec->offset;
		own->entry = breakpoint;
	} else if (from->kind == KSTROBE_POINT_RETURN) {
		breakpoint->reg = from->reg;
	} else if (from->kind == KSTROBE_POINT_TAIL_CALL) {
		breakpoint->target = from->target;
	}

	if (from->flags & KSTROBE_POINT_FOREIGN)
		return;
	point->source = own;
	point->is_entry = from->kind == KSTROBE_POINT_ENTRY;
	list_add(&point->link, &breakpoint->points);
}

static int return_create(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
			 const struct kstrobe_probe_spec *spec)
{
	const struct inode *inode = d_real_inode(spec->file->f_path.dentry);
	struct kstrobe_sources *sources = source->sources;
	struct kstrobe_return_source *own = return_source_of(source);
	int error = kstrobe_source_init_probe(source, request);
	unsigned int i;

	if (error)
		return error;
	if (source->flags & KSTROBE_SOURCE_OUTERMOST && !sources->outermost) {
		sources->outermost = kstrobe_calls_create();
		if (!sources->outermost)
			return -ENOMEM;
	}
	own->points = kstrobe_alloc(spec->nr_points * sizeof(*own->points));
	if (!own->points)
		return -ENOMEM;
	if (!sources->returns)
		sources->returns = returns_create(source);
	if (!sources->returns) {
		error = -ENOMEM;
		goto free_points;
	}
	error = kstrobe_breakpoints_add(&sources->returns->breakpoints, spec, inode);
	if (error)
		goto destroy_returns;

	own->returns = sources->returns;
	own->max_active = spec->max_active;
	for (i = 0; i < spec->nr_points; i++)
		add_point(own, spec, i, inode);
	return 0;

destroy_returns:
	if (sources->returns->first == source)
		returns_destroy(sources);
free_points:
	kstrobe_free(own->points);
	return error;
}

static int return_start(struct kstrobe_source *source)
{
	struct kstrobe_returns *returns = return_source_of(source)->returns;

	return source == returns->first ? kstrobe_breakpoints_start(&returns->breakpoints) : 0;
}

static void return_maintain(struct kstrobe_source *source)
{
	struct kstrobe_returns *returns = return_source_of(source)->returns;

	if (source == returns->first)
		queue_work(returns->breakpoints.queue, &returns->upkeep);
}

/* Whichever source is stopped first takes out the breakpoints of all. */
static void return_stop(struct kstrobe_source *source)
{
	struct kstrobe_sources *sources = source->sources;

	if (sources->returns)
		returns_destroy(sources);
	kstrobe_free(return_source_of(source)->points);
}

static void return_count(const struct kstrobe_source *source,
			 struct kstrobe_ioc_source_stats *stats)
{
	stats->unfollowed = atomic64_read(&return_source_of(source)->overflowed);
}

const struct kstrobe_source_ops kstrobe_return_ops = {
	.size = sizeof(struct kstrobe_return_source),
	.create = return_create,
	.start = return_start,
	.maintain = return_maintain,
	.stop = return_stop,
	.count = return_count,
};

int kstrobe_returns_stats(struct kstrobe_sources *sources, struct kstrobe_ioc_call_stats *stats)
{
	const struct kstrobe_source *source;
	const struct kstrobe_return_source *own;

	list_for_each_entry(source, &sources->list, link) {
		if (source->id != stats->id || source->ops != &kstrobe_return_ops)
			continue;
		own = return_source_of(source);
		stats->returned = atomic64_read(&own->returned);
		stats->unwatched = atomic64_read(&own->unwatched);
		stats->overflowed = atomic64_read(&own->overflowed);
		/* While the session runs, the counters are not read at one moment. */
		stats->unfinished = max_t(s64, atomic64_read(&own->entered) - stats->returned -
					  stats->unwatched, 0);
		return 0;
	}
	return -ENOENT;
}
