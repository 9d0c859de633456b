/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's sources of events, each of which hands its events to the sample path. */
#ifndef KSTROBE_SOURCE_SOURCE_H
#define KSTROBE_SOURCE_SOURCE_H

#include <linux/list.h>
#include <linux/workqueue.h>

#include "buffer/buffer.h"
#include "probe/spec.h"
#include "sample/sample.h"
#include "track/space.h"

struct kstrobe_source {
	const struct kstrobe_source_ops *ops;
	struct kstrobe_sources *sources;
	struct kstrobe_sampler *sampler;	/* the same as that of @sources */
	struct list_head link;
	u16 id;
	u64 period;
	u64 __percpu *hits;	/* NULL unless some hits of a probe are to be skipped */
	u32 flags;		/* KSTROBE_SOURCE_* */

	/* The rest belongs to program.c, and is zero for a source that has no program. */
	struct kstrobe_program *program;
	bool is_in_user;	/* its events are in user code */
	u8 word_size;		/* of the pointers in that code */
	u32 values_size;	/* the most bytes of a sample's values */
	u32 kept_size;		/* likewise, of what a return probe keeps from a call's entry; may be zero */
	atomic64_t random;
};

/*
 * The operations of one kind of source. All but @stop are called under the session's lock, and any
 * but @create and @start may be NULL. A source may fire from its start on, and
 * kstrobe_sample_wanted() lets its events through from @opened to @closing.
 */
struct kstrobe_source_ops {
	size_t size;		/* of a structure that starts with the struct kstrobe_source */
	/* Checks the request, and claims what the source needs. */
	int (*create)(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
		      const struct kstrobe_probe_spec *spec);
	/* Arms the source. */
	int (*start)(struct kstrobe_source *source);
	/* Runs once every source is armed, and events have begun to count. */
	int (*opened)(struct kstrobe_source *source);
	/* Runs a few times a second while the session runs. */
	void (*maintain)(struct kstrobe_source *source);
	/* Runs just before events cease to count. */
	void (*closing)(struct kstrobe_source *source);
	/* Undoes @create, and @start if that was called. A grace period follows. */
	void (*stop)(struct kstrobe_source *source);
	/* Fills in the counters that this kind of source has. */
	void (*count)(const struct kstrobe_source *source, struct kstrobe_ioc_source_stats *stats);
};

extern const struct kstrobe_source_ops kstrobe_perf_ops, kstrobe_kprobe_ops, kstrobe_uprobe_ops,
	kstrobe_off_cpu_ops, kstrobe_return_ops, kstrobe_timer_ops;

struct kstrobe_sources {
	const struct kstrobe_ioc_config *config;
	struct kstrobe_sampler *sampler;
	struct kstrobe_buffers *buffers;

	struct list_head list;
	unsigned int count;
	atomic_t nr_present;			/* those that are not yet removed from the kernel */
	struct work_struct removal;
	struct list_head kprobes, uprobes;	/* each list is unregistered in one go */
	struct kstrobe_calls *calls;		/* NULL until there is a uretprobe */
	struct kstrobe_returns *returns;	/* what the user return sources share, or NULL */
	struct kstrobe_calls *outermost;	/* the open calls of the sources that have that flag, or NULL */

	/* Each is NULL until a program needs it. */
	struct kstrobe_string_room __percpu *string_rooms;
	atomic64_t *totals;			/* the weight so far, by a hash of the place in the code */
};

void kstrobe_sources_init(struct kstrobe_sources *sources, const struct kstrobe_ioc_config *config,
			  struct kstrobe_sampler *sampler, struct kstrobe_buffers *buffers);
/* The sources have been removed. */
void kstrobe_sources_deinit(struct kstrobe_sources *sources);

/* The functions of this group need the session's lock. */

int kstrobe_source_add(struct kstrobe_sources *sources, struct kstrobe_ioc_source *request,
		       struct kstrobe_probe_spec *spec);
int kstrobe_source_stats(struct kstrobe_sources *sources, struct kstrobe_ioc_source_stats *stats);
/* Arms the sources, and lets their events through. The caller must stop them even if this fails. */
int kstrobe_sources_start(struct kstrobe_sources *sources);
void kstrobe_sources_maintain(struct kstrobe_sources *sources);
/* No event gets through after the next grace period. */
void kstrobe_sources_stop(struct kstrobe_sources *sources);

/*
 * These take stopped sources out of the kernel, which can take seconds. They need no lock, since a
 * stopped session does not change its sources. Call one of the two, once.
 */
void kstrobe_sources_remove(struct kstrobe_sources *sources);
void kstrobe_sources_remove_later(struct kstrobe_sources *sources);
/* Waits for a removal that was left for later, or does it here if no worker has begun it. */
void kstrobe_sources_finish_removal(struct kstrobe_sources *sources);

/* Counts the session's CPUs that are online. */
unsigned int kstrobe_source_count_cpus(const struct kstrobe_source *source);
/* A probe's @create calls this to check the fields that all probes have in common. */
int kstrobe_source_init_probe(struct kstrobe_source *source, struct kstrobe_ioc_source *request);

/* These two bracket a probe's sample. Interrupts are off, so that a timer's sample waits for it and is not lost. */
static __always_inline unsigned long kstrobe_source_enter(void)
{
	unsigned long flags;

	local_irq_save(flags);
	kstrobe_handler_enter();
	return flags;
}

static __always_inline void kstrobe_source_exit(unsigned long flags)
{
	kstrobe_handler_exit();
	local_irq_restore(flags);
}

/* This needs preemption off. */
static __always_inline bool kstrobe_source_wants_current(const struct kstrobe_source *source)
{
	return cpumask_test_cpu(smp_processor_id(), source->sampler->cpu_mask) &&
	       kstrobe_sample_wanted(source->sampler, current);
}

/* Counts a hit, and returns whether it ends a period. */
static __always_inline bool kstrobe_source_is_due(const struct kstrobe_source *source)
{
	return !source->hits || this_cpu_inc_return(*source->hits) % source->period == 0;
}

/*
 * Samples the current task, if it is a target and the hit is due. This fills in the hit's task,
 * period and source. Any context may call it. The recorder leaves out a function whose name has
 * this prefix.
 */
void kstrobe_hook_probe(struct kstrobe_source *source, struct kstrobe_hit *hit);

#endif
