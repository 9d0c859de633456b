// SPDX-License-Identifier: GPL-2.0-only
/* Creates, starts and stops a session's sources of events, whatever their kind. */
#include <linux/percpu.h>
#include <linux/sched/signal.h>

#include "lib/alloc.h"
#include "lib/workqueue.h"
#include "probe/kprobe.h"
#include "probe/uprobe.h"
#include "sample/sample.h"
#include "source/calls.h"
#include "source/clock.h"
#include "source/program.h"

#define MAX_SOURCES 4096

#define COUNTER_FLAGS \
	(KSTROBE_SOURCE_FREQUENCY | KSTROBE_SOURCE_EXCLUDE_USER | KSTROBE_SOURCE_EXCLUDE_KERNEL | KSTROBE_SOURCE_EVERY_CPU)

#define for_each_source(source, sources) list_for_each_entry(source, &(sources)->list, link)

static void destroy(struct kstrobe_source *source)
{
	free_percpu(source->hits);
	kstrobe_free(source->program);
	kstrobe_free(source);
}

static void removal_work(struct work_struct *work)
{
	kstrobe_sources_remove(container_of(work, struct kstrobe_sources, removal));
}

void kstrobe_sources_init(struct kstrobe_sources *sources, const struct kstrobe_ioc_config *config,
			  struct kstrobe_sampler *sampler, struct kstrobe_buffers *buffers)
{
	sources->config = config;
	sources->sampler = sampler;
	sources->buffers = buffers;
	INIT_WORK(&sources->removal, removal_work);
	INIT_LIST_HEAD(&sources->list);
	INIT_LIST_HEAD(&sources->kprobes);
	INIT_LIST_HEAD(&sources->uprobes);
}

void kstrobe_sources_deinit(struct kstrobe_sources *sources)
{
	struct kstrobe_source *source, *next;

	list_for_each_entry_safe(source, next, &sources->list, link)
		destroy(source);
	kstrobe_calls_destroy(sources->calls);
	kstrobe_calls_destroy(sources->outermost);
	kstrobe_programs_deinit(sources);
}

static const struct kstrobe_source_ops *ops_of(const struct kstrobe_ioc_source *request)
{
	switch (request->kind) {
	case KSTROBE_SOURCE_PERF:
		if (kstrobe_is_clock(request))
			return &kstrobe_timer_ops;
		return IS_ENABLED(CONFIG_PERF_EVENTS) ? &kstrobe_perf_ops : ERR_PTR(-EOPNOTSUPP);
	case KSTROBE_SOURCE_KPROBE:
	case KSTROBE_SOURCE_KRETPROBE:
		return IS_ENABLED(CONFIG_KPROBES) ? &kstrobe_kprobe_ops : ERR_PTR(-EOPNOTSUPP);
	case KSTROBE_SOURCE_UPROBE:
	case KSTROBE_SOURCE_URETPROBE:
		return IS_ENABLED(CONFIG_UPROBES) ? &kstrobe_uprobe_ops : ERR_PTR(-EOPNOTSUPP);
	case KSTROBE_SOURCE_USER_RETURN:
		return IS_ENABLED(CONFIG_UPROBES) ? &kstrobe_return_ops : ERR_PTR(-EOPNOTSUPP);
	case KSTROBE_SOURCE_OFF_CPU:
		return IS_ENABLED(CONFIG_TRACEPOINTS) ? &kstrobe_off_cpu_ops : ERR_PTR(-EOPNOTSUPP);
	default:
		return ERR_PTR(-EINVAL);
	}
}

static u32 valid_flags(const struct kstrobe_ioc_source *request)
{
	u32 flags = request->program ? KSTROBE_SOURCE_GROWING_PERIOD | KSTROBE_SOURCE_NO_USER_STACK : 0;

	if (request->kind == KSTROBE_SOURCE_OFF_CPU)
		return KSTROBE_SOURCE_WAKERS;
	if (request->kind == KSTROBE_SOURCE_USER_RETURN)
		return flags | KSTROBE_SOURCE_OUTERMOST;
	return request->kind == KSTROBE_SOURCE_PERF && !request->program ? COUNTER_FLAGS : flags;
}

int kstrobe_source_add(struct kstrobe_sources *sources, struct kstrobe_ioc_source *request,
		       struct kstrobe_probe_spec *spec)
{
	const struct kstrobe_source_ops *ops = ops_of(request);
	struct kstrobe_source *source;
	int error;

	if (IS_ERR(ops))
		return PTR_ERR(ops);
	if (!request->period || request->period > S64_MAX || request->flags & ~valid_flags(request))
		return -EINVAL;
	if (sources->count == MAX_SOURCES)
		return -ENOSPC;
	source = kstrobe_alloc(ops->size);
	if (!source)
		return -ENOMEM;

	source->ops = ops;
	source->sources = sources;
	source->sampler = sources->sampler;
	source->id = sources->count + 1;
	source->period = request->period;
	source->flags = request->flags;
	error = spec->program ? kstrobe_program_attach(source, request, spec) : 0;
	if (!error)
		error = ops->create(source, request, spec);
	if (error) {
		destroy(source);
		return error;
	}
	list_add_tail(&source->link, &sources->list);
	atomic_inc(&sources->nr_present);
	request->id = ++sources->count;
	return 0;
}

int kstrobe_source_stats(struct kstrobe_sources *sources, struct kstrobe_ioc_source_stats *stats)
{
	struct kstrobe_source *source;

	for_each_source(source, sources) {
		if (source->id != stats->id)
			continue;
		*stats = (struct kstrobe_ioc_source_stats) { .size = stats->size, .id = stats->id };
		if (source->ops->count)
			source->ops->count(source, stats);
		return 0;
	}
	return -ENOENT;
}

/* Arming many probes takes long, so all begin to count at one moment afterwards. */
int kstrobe_sources_start(struct kstrobe_sources *sources)
{
	struct kstrobe_source *source;
	int error;

	for_each_source(source, sources) {
		if (fatal_signal_pending(current))
			return -EINTR;
		error = source->ops->start(source);
		if (error)
			return error;
	}
	kstrobe_sampler_set_live(sources->sampler, true);
	for_each_source(source, sources) {
		error = source->ops->opened ? source->ops->opened(source) : 0;
		if (error)
			return error;
	}
	return 0;
}

void kstrobe_sources_maintain(struct kstrobe_sources *sources)
{
	struct kstrobe_source *source;

	for_each_source(source, sources) {
		if (source->ops->maintain)
			source->ops->maintain(source);
	}
	kstrobe_calls_reap(sources->calls);
	kstrobe_calls_reap(sources->outermost);
}

void kstrobe_sources_stop(struct kstrobe_sources *sources)
{
	struct kstrobe_source *source;

	for_each_source(source, sources) {
		if (kstrobe_sampler_is_live(sources->sampler) && source->ops->closing)
			source->ops->closing(source);
	}
	kstrobe_sampler_set_live(sources->sampler, false);
}

void kstrobe_sources_remove(struct kstrobe_sources *sources)
{
	struct kstrobe_source *source;

	if (!sources->count)
		return;
	kstrobe_uprobes_unregister(&sources->uprobes);
	for_each_source(source, sources) {
		if (source->ops->stop)
			source->ops->stop(source);
		/* The count reaches zero only when everything has gone. */
		atomic_add_unless(&sources->nr_present, -1, 1);
	}
	kstrobe_kprobes_unregister(&sources->kprobes);
	/* A handler may still be finding out that the session has stopped. */
	synchronize_rcu();
	atomic_set(&sources->nr_present, 0);
}

void kstrobe_sources_remove_later(struct kstrobe_sources *sources)
{
	kstrobe_work_queue(&sources->removal);
}

void kstrobe_sources_finish_removal(struct kstrobe_sources *sources)
{
	if (cancel_work_sync(&sources->removal))
		kstrobe_sources_remove(sources);
}

unsigned int kstrobe_source_count_cpus(const struct kstrobe_source *source)
{
	unsigned int cpu, count = 0;

	for_each_cpu_and(cpu, source->sampler->cpu_mask, cpu_online_mask)
		count++;
	return count;
}

int kstrobe_source_init_probe(struct kstrobe_source *source, struct kstrobe_ioc_source *request)
{
	if (request->flags & COUNTER_FLAGS ||
	    (request->kind != KSTROBE_SOURCE_PERF && (request->type || request->config)))
		return -EINVAL;
	request->nr_cpus = kstrobe_source_count_cpus(source);
	if (source->period == 1)
		return 0;
	source->hits = alloc_percpu(u64);
	return source->hits ? 0 : -ENOMEM;
}

noinline void kstrobe_hook_probe(struct kstrobe_source *source, struct kstrobe_hit *hit)
{
	unsigned long flags = kstrobe_source_enter();

	if (kstrobe_source_wants_current(source) && kstrobe_source_is_due(source)) {
		hit->task = current;
		hit->period = source->period;
		hit->source = source->id;
		kstrobe_sample_take(source->sampler, hit);
	}
	kstrobe_source_exit(flags);
}
