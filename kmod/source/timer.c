// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples by the clock, with an hrtimer on each CPU. perf's own clock is such a timer too, but costs more at
 * each tick, and is throttled on an idle CPU. A timer for each task would start afresh in each child, and never
 * sample a brief process.
 */
#include <linux/hrtimer.h>
#include <linux/math64.h>
#include <linux/random.h>
#include <linux/smp.h>
#include <asm/irq_regs.h>

#include "lib/alloc.h"
#include "sample/sample.h"
#include "source/clock.h"
#include "source/source.h"

/* A clock whose budget is used up ticks more slowly than this, in hertz. */
#define RESTING_RATE	1000
/* With this factor, a linear congruential generator goes through every 32-bit number. */
#define LCG_FACTOR	0x915f77f5U

struct ticker {
	struct hrtimer timer;
	struct timer_source *source;
	unsigned int cpu;
	u32 random;
	u32 lag;		/* how far the next tick is behind an even beat, in nanoseconds */
	struct kstrobe_hit hit;
} ____cacheline_aligned;

struct timer_source {
	struct kstrobe_source source;
	u64 period;		/* in nanoseconds */
	u32 max_lag;
	u32 flags;		/* KSTROBE_SOURCE_* */
	u8 skips;		/* the ticks that a resting clock leaves out between two */
	struct ticker *timers;	/* by CPU */
};

static struct timer_source *timer_of(struct kstrobe_source *source)
{
	return container_of(source, struct timer_source, source);
}

static bool is_excluded(const struct timer_source *own, struct pt_regs *regs)
{
	if (likely(!(own->flags & (KSTROBE_SOURCE_EXCLUDE_USER | KSTROBE_SOURCE_EXCLUDE_KERNEL))))
		return !regs;
	return !regs || own->flags & (user_mode(regs) ? KSTROBE_SOURCE_EXCLUDE_USER : KSTROBE_SOURCE_EXCLUDE_KERNEL);
}

/*
 * An even beat can fall in step with the scheduler's tick, or with a loop of the target's, and then always or
 * never meet it. So the ticks wander at random within one period of the beat, which leaves their number as it
 * is. This returns the next step, of up to a quarter of a period either way.
 */
static s64 wander(struct ticker *tick, u32 max_lag)
{
	s64 step;

	tick->random = tick->random * LCG_FACTOR + 1;
	step = (s64)max_lag * (s32)tick->random >> 33;
	if ((u64)(tick->lag + step) > max_lag)
		step = -step;
	tick->lag += step;
	return step;
}

/* This runs in a hard interrupt. */
static enum hrtimer_restart on_tick(struct hrtimer *timer)
{
	struct ticker *tick = container_of(timer, struct ticker, timer);
	const struct timer_source *own = tick->source;
	struct kstrobe_outcome outcome = { };
	u64 interval = own->period;

	/* Its own CPU has gone offline, and the kernel has moved the timer here. */
	if (tick->cpu != smp_processor_id())
		return HRTIMER_NORESTART;
	tick->hit.task = current;
	tick->hit.regs = get_irq_regs();
	if (!is_excluded(own, tick->hit.regs))
		outcome = kstrobe_sample_budgeted(own->source.sampler, &tick->hit);
	/* On a slow machine the interrupts alone can fill a CPU, so past the budget the timer rests too. */
	if (outcome.is_over_budget)
		interval *= 1 + own->skips;
	interval += wander(tick, own->max_lag);
	/* Mostly a sample has just read the clock, and the next tick is still to come. */
	if (likely(outcome.end && outcome.end < ktime_to_ns(hrtimer_get_expires(timer)) + interval))
		hrtimer_add_expires_ns(timer, interval);
	else
		hrtimer_forward_now(timer, ns_to_ktime(interval));
	return HRTIMER_RESTART;
}

static int timer_create(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
			const struct kstrobe_probe_spec *spec)
{
	struct timer_source *own = timer_of(source);
	unsigned int cpu;
	int error = kstrobe_check_rate(request, source->sources->config->max_rate);

	if (error)
		return error;
	request->nr_cpus = kstrobe_source_count_cpus(source);
	if (!request->nr_cpus)
		return -ENODEV;
	own->timers = kstrobe_alloc(nr_cpu_ids * sizeof(*own->timers));
	if (!own->timers)
		return -ENOMEM;

	/* Without high-resolution timers, a tick comes once a jiffy at most, and has to stand for that long. */
	own->period = request->flags & KSTROBE_SOURCE_FREQUENCY ? div64_u64(NSEC_PER_SEC, request->period) : request->period;
	if (own->period < hrtimer_resolution)
		own->period = hrtimer_resolution;
	if (own->period >= 2 * hrtimer_resolution)
		own->max_lag = min_t(u64, own->period, NSEC_PER_SEC);
	own->skips = min_t(u64, div64_u64(NSEC_PER_SEC / RESTING_RATE, own->period), U8_MAX);
	own->flags = request->flags;
	for_each_possible_cpu(cpu) {
		own->timers[cpu].source = own;
		own->timers[cpu].cpu = cpu;
		own->timers[cpu].lag = own->max_lag / 2;
		get_random_bytes(&own->timers[cpu].random, sizeof(own->timers[cpu].random));
		hrtimer_setup(&own->timers[cpu].timer, on_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	}
	return 0;
}

static void start_here(void *data)
{
	struct ticker *tick = data;
	const struct timer_source *own = tick->source;

	tick->hit = (struct kstrobe_hit) { .period = own->period, .source = own->source.id, .skips = own->skips };
	hrtimer_start(&tick->timer, ns_to_ktime(own->period), HRTIMER_MODE_REL_PINNED_HARD);
}

/* Starts the timer of each CPU that is online, and has none running. */
static void timer_maintain(struct kstrobe_source *source)
{
	struct ticker *timers = timer_of(source)->timers;
	unsigned int cpu;

	for_each_cpu_and(cpu, source->sampler->cpu_mask, cpu_online_mask) {
		if (kstrobe_cpu_get(source->sampler, cpu) && !hrtimer_active(&timers[cpu].timer))
			smp_call_function_single(cpu, start_here, &timers[cpu], true);
	}
}

static int timer_start(struct kstrobe_source *source)
{
	timer_maintain(source);
	return 0;
}

static void timer_stop(struct kstrobe_source *source)
{
	struct ticker *timers = timer_of(source)->timers;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		hrtimer_cancel(&timers[cpu].timer);
	kstrobe_free(timers);
}

const struct kstrobe_source_ops kstrobe_timer_ops = {
	.size = sizeof(struct timer_source),
	.create = timer_create,
	.start = timer_start,
	.maintain = timer_maintain,
	.stop = timer_stop,
};
