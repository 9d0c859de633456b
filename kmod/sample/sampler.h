/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The part of a session that the sample path sees.
 *
 * All code in this folder obeys the rules of NMI context: it takes no lock, allocates nothing,
 * wakes no task, and does bounded work. "make lint" checks that it can reach no function that
 * sleeps.
 */
#ifndef KSTROBE_SAMPLE_SAMPLER_H
#define KSTROBE_SAMPLE_SAMPLER_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/timekeeping.h>

#include "lib/hit.h"
#include "uapi/kstrobe.h"

/* cpu_share applies to each stretch of this many nanoseconds. */
#define KSTROBE_BUDGET_WINDOW (100 * NSEC_PER_MSEC)

struct kstrobe_sampler {
	bool is_live;			/* every source has started, and none has stopped */

	/* kstrobe_sampler_configure() sets these, before any sample is taken. */
	u32 flags;			/* KSTROBE_CONFIG_* */
	u32 max_depth;
	u32 max_sample_size;		/* without its detail */
	u32 stack_copy;
	u32 full_ring_size;
	u64 budget;			/* the nanoseconds that sampling may take in one window */

	/* The rest is set when the session is created. */
	s64 clock_offset;		/* what the opener's time namespace adds to the clock */
	struct pid_namespace *pid_ns;
	const struct cpumask *cpu_mask;	/* the CPUs whose events are sampled */
	struct kstrobe_cpu *const *cpus; /* by CPU number; an entry is NULL until it is set, once */
	struct kstrobe_targets *targets;
	struct kstrobe_spaces *spaces;
	struct kstrobe_files *files;
	struct irq_work *wake_reader, *wake_worker;

	u64 last_generated_wake ____cacheline_aligned;	/* when a sample last woke the reader for generated code */
};

/* Returns the greatest size of a sample that is not deferred. A runtime's frame takes two words. */
static inline u32 kstrobe_sample_max_size(const struct kstrobe_ioc_config *config)
{
	return sizeof(struct kstrobe_sample) + KSTROBE_MAX_DETAIL +
	       2 * config->max_depth * sizeof(u64);
}

static inline void kstrobe_sampler_configure(struct kstrobe_sampler *sampler,
					     const struct kstrobe_ioc_config *config)
{
	sampler->flags = config->flags;
	sampler->max_depth = config->max_depth;
	sampler->max_sample_size = kstrobe_sample_max_size(config) - KSTROBE_MAX_DETAIL;
	sampler->stack_copy = config->stack_copy;
	sampler->full_ring_size = config->ring_size;
	sampler->budget = config->cpu_share * (KSTROBE_BUDGET_WINDOW / 100);
}

/* Lets events through, or stops them. One that has got through is over after a grace period. */
static inline void kstrobe_sampler_set_live(struct kstrobe_sampler *sampler, bool is_live)
{
	WRITE_ONCE(sampler->is_live, is_live);
}

static inline bool kstrobe_sampler_is_live(const struct kstrobe_sampler *sampler)
{
	return READ_ONCE(sampler->is_live);
}

/* Returns the opener's CLOCK_MONOTONIC. */
static inline u64 kstrobe_sampler_now(const struct kstrobe_sampler *sampler)
{
	return ktime_get_mono_fast_ns() + sampler->clock_offset;
}

#endif
