// SPDX-License-Identifier: GPL-2.0-only
/* Samples perf's counters and tracepoints, with an event on each CPU. */
#include <linux/perf_event.h>

#include "compat/perf.h"
#include "lib/alloc.h"
#include "sample/cpu.h"
#include "sample/sample.h"
#include "source/clock.h"
#include "source/counter.h"
#include "source/program.h"
#include "source/software.h"

enum perf_class {
	CLASS_SOFTWARE,
	CLASS_HARDWARE,
	CLASS_TRACEPOINT,
	CLASS_PROGRAMMED,	/* a software counter that has a program, and so is treated as a probe */
};

struct perf_source {
	struct kstrobe_source source;
	struct perf_event_attr attr;
	enum perf_class class;

	/*
	 * These are by CPU. An event is NULL while its CPU is offline, and an error if the PMU
	 * refused it.
	 */
	struct perf_event **event;
	struct kstrobe_counter *hardware;		/* only for CLASS_HARDWARE */
	struct kstrobe_software_counter *software;	/* only for CLASS_SOFTWARE */

	/* These are as in struct kstrobe_ioc_source_stats. */
	u64 scaled;
	u32 nr_refused, nr_silent;
};

static struct perf_source *perf_of(struct kstrobe_source *source)
{
	return container_of(source, struct perf_source, source);
}

/*
 * This runs for each event of any task, in the context that the event has. Faults and switches come
 * only as fast as the tasks get on, so like a probe's hits, they have no budget.
 */
static void on_software_event(struct perf_event *event, struct perf_sample_data *data,
			      struct pt_regs *regs)
{
	struct perf_source *perf = event->overflow_handler_context;
	struct kstrobe_hit hit = { .task = current, .regs = regs, .source = perf->source.id };
	struct kstrobe_sampler *sampler = perf->source.sampler;

	rcu_read_lock_sched_notrace();
	if (!kstrobe_sample_must_drop(sampler) && !kstrobe_sample_skips_idle(sampler) &&
	    kstrobe_sample_wanted(sampler, current))
		hit.period = kstrobe_software_counter_add(&perf->software[event->cpu]);
	if (hit.period)
		kstrobe_sample_take(sampler, &hit);
	rcu_read_unlock_sched_notrace();
}

/* This runs in an NMI, or on most arm64 machines in a hard interrupt. */
static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct perf_source *perf = event->overflow_handler_context;
	struct kstrobe_counter *counter = &perf->hardware[event->cpu];
	struct kstrobe_hit hit = { .task = current, .regs = regs, .source = perf->source.id };
	u64 period = kstrobe_counter_period(counter, event, data->period);

	if (period && !kstrobe_sample_must_drop(perf->source.sampler)) {
		hit.period = kstrobe_counter_overflow(counter, event, period);
		kstrobe_sample_budgeted(perf->source.sampler, &hit);
	}
}

static void kstrobe_hook_tracepoint(struct perf_event *event, struct perf_sample_data *data,
				    struct pt_regs *regs)
{
	struct perf_source *perf = event->overflow_handler_context;
	struct kstrobe_hit hit = { .regs = regs };

	if (perf->source.program) {
		hit.detail = data->raw->frag.data;
		hit.detail_size = data->raw->frag.size;
	}
	if (!kstrobe_sample_must_drop(perf->source.sampler))
		kstrobe_source_hit(&perf->source, &hit);
}

static void on_programmed_event(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct perf_source *perf = event->overflow_handler_context;
	u64 address = kstrobe_perf_address(data);
	struct kstrobe_hit hit = { .regs = regs, .detail = &address };

	if (!kstrobe_sample_must_drop(perf->source.sampler) && !kstrobe_sample_skips_idle(perf->source.sampler))
		kstrobe_hook_program(&perf->source, &hit);
}

static enum perf_class class_of(const struct kstrobe_ioc_source *request)
{
	if (request->type == PERF_TYPE_TRACEPOINT)
		return CLASS_TRACEPOINT;
	if (request->type != PERF_TYPE_SOFTWARE)
		return CLASS_HARDWARE;
	return request->program ? CLASS_PROGRAMMED : CLASS_SOFTWARE;
}

static int check_request(const struct kstrobe_ioc_source *request, u32 max_rate)
{
	/* The other types read further attributes, and some take them for pointers. */
	if (request->type != PERF_TYPE_HARDWARE && request->type != PERF_TYPE_SOFTWARE &&
	    request->type != PERF_TYPE_HW_CACHE && request->type != PERF_TYPE_RAW)
		return -EINVAL;
	return kstrobe_check_rate(request, max_rate);
}

static const perf_overflow_handler_t handlers[] = {
	[CLASS_SOFTWARE] = on_software_event,
	[CLASS_HARDWARE] = on_overflow,
	[CLASS_TRACEPOINT] = kstrobe_hook_tracepoint,
	[CLASS_PROGRAMMED] = on_programmed_event,
};

static int open_event(struct perf_source *perf, int cpu)
{
	struct perf_event *event =
		perf_event_create_kernel_counter(&perf->attr, cpu, NULL, handlers[perf->class],
						 perf);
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
	kstrobe_free(perf->hardware);
	kstrobe_free(perf->software);
}

/* With PERF_SAMPLE_PERIOD, an event that carries a count still calls the handler only once. */
static void report_every_event(struct perf_event_attr *attr)
{
	attr->sample_period = 1;
	attr->sample_type = PERF_SAMPLE_PERIOD;
}

static int init_as_probe(struct perf_source *perf, struct kstrobe_ioc_source *request)
{
	if (perf->class == CLASS_TRACEPOINT && !IS_ENABLED(CONFIG_EVENT_TRACING))
		return -EOPNOTSUPP;
	report_every_event(&perf->attr);
	if (perf->class == CLASS_TRACEPOINT && perf->source.program)
		perf->attr.sample_type |= PERF_SAMPLE_RAW;
	return kstrobe_source_init_probe(&perf->source, request);
}

static int init_software(struct perf_source *perf, const struct kstrobe_ioc_source *request)
{
	int cpu;

	report_every_event(&perf->attr);
	perf->software = kstrobe_alloc(nr_cpu_ids * sizeof(*perf->software));
	if (!perf->software)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		kstrobe_software_counter_init(&perf->software[cpu], request->period,
					      request->flags & KSTROBE_SOURCE_FREQUENCY);
	return 0;
}

static int init_hardware(struct perf_source *perf, const struct kstrobe_ioc_source *request)
{
	perf->attr.sample_period = request->period;
	perf->attr.freq = !!(request->flags & KSTROBE_SOURCE_FREQUENCY);
	/* A virtual machine's events are not its host's, and Apple's PMU insists on this. */
	perf->attr.exclude_guest = 1;
	perf->hardware = kstrobe_alloc(nr_cpu_ids * sizeof(*perf->hardware));
	return perf->hardware ? 0 : -ENOMEM;
}

/* Fills in the attributes, and allocates the counters of the source's class. */
static int init_class(struct perf_source *perf, struct kstrobe_ioc_source *request)
{
	int error;

	if (perf->class == CLASS_TRACEPOINT || perf->class == CLASS_PROGRAMMED)
		return init_as_probe(perf, request);
	error = check_request(request, perf->source.sources->config->max_rate);
	if (error)
		return error;

	perf->attr.exclude_user = !!(request->flags & KSTROBE_SOURCE_EXCLUDE_USER);
	perf->attr.exclude_kernel = !!(request->flags & KSTROBE_SOURCE_EXCLUDE_KERNEL);
	if (perf->class == CLASS_SOFTWARE)
		return init_software(perf, request);
	return init_hardware(perf, request);
}

/* With big and little cores, an event may exist on some CPUs only. */
static int open_events(struct perf_source *perf, struct kstrobe_ioc_source *request)
{
	int cpu, error = -ENODEV;

	request->nr_cpus = 0;
	for_each_cpu_and(cpu, perf->source.sampler->cpu_mask, cpu_online_mask) {
		error = open_event(perf, cpu);
		request->nr_cpus += !error;
	}
	if (!request->nr_cpus)
		return error;
	return perf->nr_refused && request->flags & KSTROBE_SOURCE_EVERY_CPU ? -EXDEV : 0;
}

static int perf_create(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
		       const struct kstrobe_probe_spec *spec)
{
	struct perf_source *perf = perf_of(source);
	int error;

	perf->class = class_of(request);
	perf->attr = (struct perf_event_attr) {
		.size = sizeof(perf->attr),
		.type = request->type,
		.config = request->config,
		.disabled = 1,
	};
	perf->event = kstrobe_alloc(nr_cpu_ids * sizeof(*perf->event));
	if (!perf->event)
		return -ENOMEM;
	error = init_class(perf, request);
	if (!error)
		error = open_events(perf, request);
	if (error)
		perf_stop(source);
	return error;
}

static void enable_event(struct perf_source *perf, int cpu)
{
	if (IS_ERR_OR_NULL(perf->event[cpu]) || !kstrobe_cpu_get(perf->source.sampler, cpu))
		return;
	if (perf->hardware)
		kstrobe_counter_start(&perf->hardware[cpu], perf->event[cpu]);
	perf_event_enable(perf->event[cpu]);
}

static int perf_start(struct kstrobe_source *source)
{
	int cpu;

	for_each_possible_cpu(cpu)
		enable_event(perf_of(source), cpu);
	return 0;
}

/* Gives an event to each CPU that has come online, or has been offline meanwhile. */
static void perf_maintain(struct kstrobe_source *source)
{
	struct perf_source *perf = perf_of(source);
	int cpu;

	for_each_cpu_and(cpu, perf->source.sampler->cpu_mask, cpu_online_mask) {
		struct perf_event *event = perf->event[cpu];

		if (IS_ERR(event) || (event && !kstrobe_perf_has_ended(event)))
			continue;
		close_event(perf, cpu);
		if (kstrobe_cpu_get(source->sampler, cpu) && !open_event(perf, cpu))
			enable_event(perf, cpu);
	}
}

/* The events and their counters are freed without the session's lock, so their sums are kept. */
static void perf_closing(struct kstrobe_source *source)
{
	struct perf_source *perf = perf_of(source);
	int cpu;

	if (perf->class != CLASS_HARDWARE)
		return;
	for_each_possible_cpu(cpu) {
		perf->scaled += READ_ONCE(perf->hardware[cpu].scaled);
		if (!IS_ERR_OR_NULL(perf->event[cpu]))
			perf->nr_silent += kstrobe_counter_is_silent(&perf->hardware[cpu],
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
	.maintain = perf_maintain,
	.closing = perf_closing,
	.stop = perf_stop,
	.count = perf_count,
};
