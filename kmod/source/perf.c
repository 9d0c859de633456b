// SPDX-License-Identifier: GPL-2.0-only
/*
 * Overflows of perf's counters and timers, and hits of tracepoints. Events are per CPU: an
 * inherited per-task timer starts afresh in each child, and never samples a brief process.
 */
#include <linux/perf_event.h>

#include "alloc.h"
#include "counter.h"
#include "cpu.h"
#include "sample.h"
#include "source.h"

/* A clock whose budget is used up ticks more slowly than this, in hertz. */
#define RESTING_RATE 1000

struct perf_source {
	struct kstrobe_source source;
	struct perf_event_attr attr;
	bool is_clock;
	bool budgeted;
	u8 skips;		/* a resting clock's, between two ticks */
	/* NULL while a CPU is offline, and an error pointer if its PMU refused the event */
	struct perf_event **event;
	struct kstrobe_counter *counter;	/* by CPU; NULL for a clock or a tracepoint */
	u64 scaled;				/* the counters' sum, once they are closing */
	u32 nr_refused, nr_silent;
};

static struct perf_source *perf_of(struct kstrobe_source *source)
{
	return container_of(source, struct perf_source, source);
}

static __always_inline bool sample(struct perf_source *perf, u64 period, struct pt_regs *regs)
{
	struct kstrobe_hit hit = {
		.task = current,
		.regs = regs,
		.period = period,
		.source = perf->source.id,
		.budgeted = perf->budgeted,
		.skips = perf->skips,
	};

	return kstrobe_sample(perf->source.session, &hit);
}

/* The context in which the kernel counts the event. */
static void on_software_event(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct perf_source *perf = event->overflow_handler_context;
	u64 period = kstrobe_counter_period(&perf->counter[event->cpu], event, data->period);

	if (period)
		sample(perf, period, regs);
}

/* NMI, or on most arm64 machines a hard IRQ. */
static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct perf_source *perf = event->overflow_handler_context;
	struct kstrobe_counter *counter = &perf->counter[event->cpu];
	u64 period = kstrobe_counter_period(counter, event, data->period);

	if (period && !kstrobe_handler_interrupted(perf->source.session))
		sample(perf, kstrobe_counter_overflow(counter, event, period), regs);
}

/* Hard IRQ. */
static void on_tick(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct perf_source *perf = event->overflow_handler_context;
	u64 period = data->period;

	/*
	 * perf throttles an event by its overflows since the last tick. An idle CPU has no
	 * ticks, so its clock would stop, and miss the task that wakes there. The session's
	 * own budget limits a clock instead.
	 */
	if (event->hw.interrupts != KSTROBE_THROTTLED)
		event->hw.interrupts = 0;
	/*
	 * On a slow machine the interrupts alone can fill a CPU, so the timer rests too. perf sets
	 * it again from sample_period when we return, and takes data->period from elsewhere.
	 */
	if (unlikely(sample(perf, period, regs)))
		period *= 1 + perf->skips;
	event->hw.sample_period = period;
}

static void kstrobe_hook_tracepoint(struct perf_event *event, struct perf_sample_data *data,
				    struct pt_regs *regs)
{
	struct perf_source *perf = event->overflow_handler_context;
	struct kstrobe_hit hit = { .regs = regs };

	if (!kstrobe_handler_interrupted(perf->source.session))
		kstrobe_hook_probe(&perf->source, &hit);
}

static bool is_clock(const struct kstrobe_ioc_source *request)
{
	return request->type == PERF_TYPE_SOFTWARE && (request->config == PERF_COUNT_SW_CPU_CLOCK ||
						       request->config == PERF_COUNT_SW_TASK_CLOCK);
}

static int check_request(const struct kstrobe_ioc_source *request, u32 max_rate)
{
	const u32 nothing = KSTROBE_SOURCE_EXCLUDE_USER | KSTROBE_SOURCE_EXCLUDE_KERNEL;

	/* The other types read further attributes, and some take them for pointers. */
	if (request->type != PERF_TYPE_HARDWARE && request->type != PERF_TYPE_SOFTWARE &&
	    request->type != PERF_TYPE_HW_CACHE && request->type != PERF_TYPE_RAW)
		return -EINVAL;
	if ((request->flags & nothing) == nothing)
		return -EINVAL;
	if (request->flags & KSTROBE_SOURCE_FREQUENCY)
		return request->period > max_rate ? -ERANGE : 0;
	return is_clock(request) && request->period < NSEC_PER_SEC / max_rate ? -ERANGE : 0;
}

static perf_overflow_handler_t handler_of(const struct perf_source *perf)
{
	if (perf->attr.type == PERF_TYPE_TRACEPOINT)
		return kstrobe_hook_tracepoint;
	if (perf->is_clock)
		return on_tick;
	return perf->attr.type == PERF_TYPE_SOFTWARE ? on_software_event : on_overflow;
}

static int open_event(struct perf_source *perf, int cpu)
{
	struct perf_event *event =
		perf_event_create_kernel_counter(&perf->attr, cpu, NULL, handler_of(perf), perf);
	int error = PTR_ERR_OR_ZERO(event);

	/* Only perf_event_open() makes this check by itself. */
	if (!error && event->pmu->capabilities & PERF_PMU_CAP_NO_INTERRUPT) {
		perf_event_release_kernel(event);
		error = -EOPNOTSUPP;
		event = ERR_PTR(error);
	}
	perf->event[cpu] = error == -ENODEV || error == -ENOMEM ? NULL : event;
	perf->nr_refused += IS_ERR(perf->event[cpu]);
	return error;
}

static void close_event(struct perf_source *perf, int cpu)
{
	if (!IS_ERR_OR_NULL(perf->event[cpu]))
		perf_event_release_kernel(perf->event[cpu]);
	perf->event[cpu] = NULL;
}

static void perf_stop(struct kstrobe_source *source)
{
	struct perf_source *perf = perf_of(source);
	int cpu;

	for_each_possible_cpu(cpu)
		close_event(perf, cpu);
	kstrobe_free(perf->event);
	kstrobe_free(perf->counter);
}

/* With PERF_SAMPLE_PERIOD, one that carries a count still calls the handler once for a hit. */
static int init_tracepoint(struct perf_source *perf, struct kstrobe_ioc_source *request)
{
	if (!IS_ENABLED(CONFIG_EVENT_TRACING))
		return -EOPNOTSUPP;
	perf->attr.sample_period = 1;
	perf->attr.sample_type = PERF_SAMPLE_PERIOD;
	return kstrobe_source_init_probe(&perf->source, request);
}

static u8 resting_skips(const struct perf_event_attr *attr)
{
	u64 rate = attr->freq ? attr->sample_freq : div64_u64(NSEC_PER_SEC, attr->sample_period);

	return min_t(u64, div_u64(rate, RESTING_RATE), U8_MAX);
}

static int init_counter(struct perf_source *perf, const struct kstrobe_ioc_source *request)
{
	perf->attr.sample_period = request->period;
	perf->attr.freq = !!(request->flags & KSTROBE_SOURCE_FREQUENCY);
	perf->attr.exclude_user = !!(request->flags & KSTROBE_SOURCE_EXCLUDE_USER);
	perf->attr.exclude_kernel = !!(request->flags & KSTROBE_SOURCE_EXCLUDE_KERNEL);
	/* The task clock is the CPU's clock while the task runs, and only that works per CPU. */
	perf->is_clock = is_clock(request);
	if (perf->is_clock) {
		perf->attr.config = PERF_COUNT_SW_CPU_CLOCK;
		perf->skips = resting_skips(&perf->attr);
	}
	/* Faults and switches come only as fast as the tasks get on, like a probe's hits. */
	perf->budgeted = perf->is_clock || request->type != PERF_TYPE_SOFTWARE;
	/* A virtual machine's events are not its host's, and Apple's PMU insists on this. */
	perf->attr.exclude_guest = request->type != PERF_TYPE_SOFTWARE;
	return check_request(request, perf->source.session->config.max_rate);
}

/* With big and little cores, an event may exist on some CPUs only. */
static int open_events(struct perf_source *perf, struct kstrobe_ioc_source *request)
{
	int cpu, error = -ENODEV;

	if (!perf->is_clock && request->type != PERF_TYPE_TRACEPOINT) {
		perf->counter = kstrobe_alloc(nr_cpu_ids * sizeof(*perf->counter));
		if (!perf->counter)
			return -ENOMEM;
	}
	request->nr_cpus = 0;
	for_each_cpu_and(cpu, perf->source.session->cpu_mask, cpu_online_mask) {
		error = open_event(perf, cpu);
		request->nr_cpus += !error;
	}
	if (!request->nr_cpus)
		return error;
	return perf->nr_refused && request->flags & KSTROBE_SOURCE_EVERY_CPU ? -EXDEV : 0;
}

static int perf_create(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
		       const struct kstrobe_spot *spot)
{
	struct perf_source *perf = perf_of(source);
	int error;

	perf->attr = (struct perf_event_attr) {
		.size = sizeof(perf->attr),
		.type = request->type,
		.config = request->config,
		.disabled = 1,
	};
	error = request->type == PERF_TYPE_TRACEPOINT ? init_tracepoint(perf, request) :
							init_counter(perf, request);
	if (error)
		return error;
	perf->event = kstrobe_alloc(nr_cpu_ids * sizeof(*perf->event));
	if (!perf->event)
		return -ENOMEM;
	error = open_events(perf, request);
	if (error)
		perf_stop(source);
	return error;
}

static void enable_event(struct perf_source *perf, int cpu)
{
	if (IS_ERR_OR_NULL(perf->event[cpu]) || !kstrobe_cpu_get(perf->source.session, cpu))
		return;
	if (perf->counter)
		kstrobe_counter_start(&perf->counter[cpu], perf->event[cpu]);
	perf_event_enable(perf->event[cpu]);
}

static int perf_start(struct kstrobe_source *source)
{
	int cpu;

	for_each_possible_cpu(cpu)
		enable_event(perf_of(source), cpu);
	return 0;
}

/* Taking a CPU offline ends its events for good. */
static void perf_tend(struct kstrobe_source *source)
{
	struct perf_source *perf = perf_of(source);
	int cpu;

	for_each_cpu_and(cpu, perf->source.session->cpu_mask, cpu_online_mask) {
		struct perf_event *event = perf->event[cpu];

		if (IS_ERR(event) || (event && READ_ONCE(event->state) > PERF_EVENT_STATE_OFF &&
				      READ_ONCE(event->attach_state) & PERF_ATTACH_CONTEXT))
			continue;
		close_event(perf, cpu);
		if (kstrobe_cpu_get(source->session, cpu) && !open_event(perf, cpu))
			enable_event(perf, cpu);
	}
}

/* The events and their counters are freed without the session's lock, so their sums are kept. */
static void perf_closing(struct kstrobe_source *source)
{
	struct perf_source *perf = perf_of(source);
	int cpu;

	if (handler_of(perf) != on_overflow)
		return;
	for_each_possible_cpu(cpu) {
		perf->scaled += READ_ONCE(perf->counter[cpu].scaled);
		if (!IS_ERR_OR_NULL(perf->event[cpu]))
			perf->nr_silent += kstrobe_counter_is_silent(&perf->counter[cpu],
								     perf->event[cpu]);
	}
}

static void perf_count(const struct kstrobe_source *source, struct kstrobe_ioc_source_stats *stats)
{
	const struct perf_source *perf = container_of(source, struct perf_source, source);

	stats->scaled = perf->scaled;
	stats->nr_refused = perf->nr_refused;
	stats->nr_silent = perf->nr_silent;
}

const struct kstrobe_source_ops kstrobe_perf_ops = {
	.size = sizeof(struct perf_source),
	.create = perf_create,
	.start = perf_start,
	.tend = perf_tend,
	.closing = perf_closing,
	.stop = perf_stop,
	.count = perf_count,
};
