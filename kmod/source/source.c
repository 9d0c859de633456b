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
#include "source/source.h"

#define MAX_SOURCES 4096

#define for_each_source(source, sources) list_for_each_entry(source, &(sources)->list, link)

static void destroy(struct kstrobe_source *source)
{
	free_percpu(source->hits);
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
}

static const struct kstrobe_source_ops *ops_of(u32 kind)
{
	switch (kind) {
	case KSTROBE_SOURCE_PERF:
		return IS_ENABLED(CONFIG_PERF_EVENTS) ? &kstrobe_perf_ops : &kstrobe_timer_ops;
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

int kstrobe_source_add(struct kstrobe_sources *sources, struct kstrobe_ioc_source *request,
		       const struct kstrobe_probe_spec *spec)
{
	const struct kstrobe_source_ops *ops = ops_of(request->kind);
	struct kstrobe_source *source;
	int error;

	if (IS_ERR(ops))
		return PTR_ERR(ops);
	if (!request->period || request->period > S64_MAX)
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
	if (request->flags ||
	    (request->kind != KSTROBE_SOURCE_PERF && (request->type || request->config)))
		return -EINVAL;
	request->nr_cpus = kstrobe_source_count_cpus(source);
	if (source->period == 1)
		return 0;
	source->hits = alloc_percpu(u64);
	return source->hits ? 0 : -ENOMEM;
}

/* Interrupts are off, so that a timer's sample waits for this one and is not lost. */
noinline void kstrobe_hook_probe(struct kstrobe_source *source, struct kstrobe_hit *hit)
{
	struct kstrobe_sampler *sampler = source->sampler;
	unsigned long flags;

	local_irq_save(flags);
	kstrobe_handler_enter();
	if (cpumask_test_cpu(smp_processor_id(), sampler->cpu_mask) &&
	    kstrobe_sample_wanted(sampler, current) &&
	    (!source->hits || this_cpu_inc_return(*source->hits) % source->period == 0)) {
		hit->task = current;
		hit->period = source->period;
		hit->source = source->id;
		kstrobe_sample_take(sampler, hit);
	}
	kstrobe_handler_exit();
	local_irq_restore(flags);
}
