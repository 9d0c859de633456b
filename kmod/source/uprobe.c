// SPDX-License-Identifier: GPL-2.0-only
/* Samples the hits of uprobes, and of the kernel's own uretprobes. */
#include <linux/sched/mm.h>

#include "arch/arch.h"
#include "probe/abi.h"
#include "probe/uprobe.h"
#include "sample/sample.h"
#include "source/calls.h"
#include "source/program.h"

struct uprobe_source {
	struct kstrobe_source source;
	struct kstrobe_uprobe probe;
	struct mm_struct *excluded;	/* the reader's, held by mmgrab(), or NULL */
	atomic64_t too_deep;		/* the calls that the kernel would not follow */
};

static struct uprobe_source *uprobe_of(const struct kstrobe_source *source)
{
	return container_of(source, struct uprobe_source, source);
}

static struct uprobe_source *source_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct uprobe_source, probe.consumer);
}

/* The handlers run in the task that hit the probe, and may sleep. */

static int kstrobe_hook_uprobe(struct uprobe_consumer *consumer, KSTROBE_UPROBE_REGS(regs))
{
	struct kstrobe_source *source = &source_of(consumer)->source;
	struct kstrobe_arguments arguments;
	struct kstrobe_hit hit = {
		.regs = regs,
		.flags = KSTROBE_SAMPLE_ARGUMENTS,
		.detail_size = sizeof(arguments),
		.detail = &arguments,
	};

	if (!source->program)
		kstrobe_abi_arguments(regs, &arguments);
	kstrobe_source_hit(source, &hit);
	return 0;
}

static int kstrobe_hook_user_call(struct uprobe_consumer *consumer, KSTROBE_UPROBE_REGS(regs))
{
	struct uprobe_source *own = source_of(consumer);
	bool wanted;

	rcu_read_lock_sched();
	wanted = kstrobe_sample_wanted(own->source.sampler, current);
	rcu_read_unlock_sched();
	if (!wanted)
		return 0;

	if (current->utask->depth >= MAX_URETPROBE_DEPTH)
		atomic64_inc(&own->too_deep);
	else
		kstrobe_call_enter(own->source.sources->calls, own->source.id,
				   user_stack_pointer(regs) + kstrobe_call_pushes(regs));
	return 0;
}

static int kstrobe_hook_user_return(struct uprobe_consumer *consumer, unsigned long function,
				    KSTROBE_UPROBE_REGS(regs))
{
	struct kstrobe_source *source = &source_of(consumer)->source;
	struct kstrobe_return result = {
		.value = kstrobe_abi_result(regs),
		.duration = kstrobe_call_leave(source->sources->calls, source->id,
					       user_stack_pointer(regs)),
	};
	struct kstrobe_hit hit = {
		.regs = regs,
		.flags = KSTROBE_SAMPLE_RETURN,
		.detail_size = sizeof(result),
		.detail = &result,
		.function = function,
	};

	kstrobe_source_hit(source, &hit);
	return 0;
}

/* A process can join a cgroup at any time, so there, every process gets a plain uprobe. */
static bool is_wanted_in(struct uprobe_consumer *consumer, KSTROBE_UPROBE_MM(mm))
{
	struct uprobe_source *own = source_of(consumer);
	struct kstrobe_sampler *sampler = own->source.sampler;

	if (mm == own->excluded || !kstrobe_uprobe_fits(&own->probe, mm))
		return false;
	if (READ_ONCE(sampler->targets->cgroups) && !consumer->ret_handler)
		return true;
	return kstrobe_space_is_target(sampler->spaces, mm);
}

static int uprobe_create(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
			 const struct kstrobe_probe_spec *spec)
{
	struct kstrobe_sources *sources = source->sources;
	struct kstrobe_uprobe *probe = &uprobe_of(source)->probe;
	int error = kstrobe_source_init_probe(source, request);

	if (error)
		return error;
	if (spec->is_return) {
		if (!sources->calls)
			sources->calls = kstrobe_calls_create();
		if (!sources->calls)
			return -ENOMEM;
		probe->consumer.handler = kstrobe_hook_user_call;
		probe->consumer.ret_handler = kstrobe_hook_user_return;
	} else {
		error = kstrobe_uprobe_check(spec, spec->offset);
		if (error)
			return error;
		probe->consumer.handler = kstrobe_hook_uprobe;
	}
	probe->consumer.filter = is_wanted_in;
	kstrobe_uprobe_init(probe, spec, &sources->uprobes);
	error = kstrobe_uprobes_try(&sources->uprobes, probe, spec->file);
	if (error)
		kstrobe_uprobe_deinit(probe);
	return error;
}

/*
 * The probe is registered only now, since its filter is asked just once about what is mapped
 * already.
 */
static int uprobe_start(struct kstrobe_source *source)
{
	struct uprobe_source *own = uprobe_of(source);

	if (kstrobe_target_excluded(source->sampler->targets, current)) {
		own->excluded = current->mm;
		mmgrab(own->excluded);
	}
	return kstrobe_uprobe_register(&own->probe);
}

static void uprobe_stop(struct kstrobe_source *source)
{
	struct uprobe_source *own = uprobe_of(source);

	kstrobe_uprobe_deinit(&own->probe);
	if (own->excluded)
		mmdrop(own->excluded);
}

static void uprobe_count(const struct kstrobe_source *source,
			 struct kstrobe_ioc_source_stats *stats)
{
	stats->unfollowed = atomic64_read(&uprobe_of(source)->too_deep);
}

const struct kstrobe_source_ops kstrobe_uprobe_ops = {
	.size = sizeof(struct uprobe_source),
	.create = uprobe_create,
	.start = uprobe_start,
	.stop = uprobe_stop,
	.count = uprobe_count,
};
