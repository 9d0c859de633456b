// SPDX-License-Identifier: GPL-2.0-only
/* Turns the name of an event into the session's sources and the profile's events. */
#include <inttypes.h>
#include <linux/perf_event.h>

#include "base/log.h"
#include "base/sized.h"
#include "device/device.h"
#include "event/counter.h"
#include "event/refusal.h"
#include "os/files.h"
#include "profile/fields.h"
#include "record/heap.h"
#include "record/probes.h"

#define DEFAULT_FREQUENCY	999
#define KERNEL_RATE_LIMIT	"/proc/sys/kernel/perf_event_max_sample_rate"

int kstrobe_recorder_add_source(struct kstrobe_recorder *recorder, struct kstrobe_ioc_source *source)
{
	if (kstrobe_array_reserve(&recorder->resolver.sources, recorder->resolver.sources.nr + 1))
		return -ENOMEM;
	return kstrobe_device_call(recorder->device, KSTROBE_IOC_SOURCE, source);
}

int kstrobe_recorder_assign(struct kstrobe_recorder *recorder, int event, enum kstrobe_role role)
{
	if (event < 0) {
		recorder->state = KSTROBE_RECORDER_BROKEN;
		return event;
	}
	return kstrobe_array_push(&recorder->resolver.sources, (struct kstrobe_source_use) { .event = event, .role = role });
}

/* The kernel would throttle a faster event, and say nothing. */
static uint64_t allowed_frequency(const char *name, uint64_t frequency)
{
	uint64_t limit = 0;

	kstrobe_read_number(KERNEL_RATE_LIMIT, &limit);
	if (!limit || frequency <= limit)
		return frequency;
	kstrobe_warn("sampling %s at %" PRIu64 " Hz, the most that %s allows", name, limit,
		     "kernel.perf_event_max_sample_rate");
	return limit;
}

static int refused_counter(const struct kstrobe_recorder *recorder, const char *name,
			   const struct kstrobe_ioc_source *source, int error)
{
	if (error == -EOPNOTSUPP && recorder->features & KSTROBE_FEATURE_OWN_TIMER)
		return kstrobe_fail(error, "%s needs a kernel with CONFIG_PERF_EVENTS; this one has only cpu-clock", name);
	if (error == -ERANGE)
		return kstrobe_fail(error,
				    "%s would fire more than %" PRIu32 " times a second (max-rate)",
				    name, recorder->config.max_rate);
	if (error == -ENODEV && source->type == PERF_TYPE_SOFTWARE)
		return kstrobe_fail(error, "none of the chosen CPUs is online");
	if (error == -EXDEV)
		return kstrobe_fail(error, "only some of the CPUs can count %s, %s", name,
				    "as on a machine with two kinds of core");
	if (error == -ENOENT || error == -EOPNOTSUPP || error == -ENODEV)
		return kstrobe_fail(-EOPNOTSUPP, "this machine cannot sample %s; %s", name,
				    "it has no such counter, or no PMU interrupt, so use cpu-clock");
	return kstrobe_fail(error, "cannot sample %s: %s", name, strerror(-error));
}

static int add_counter(struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec,
		       const struct kstrobe_event_opts *opts)
{
	struct kstrobe_ioc_source source = {
		.flags = KSTROBE_SOURCE_EVERY_CPU,
		.period = opts->period,
	};
	int error = kstrobe_counter_parse(spec->name, &source);
	const struct kstrobe_event_type *type;
	const char *name = spec->text;

	if (error)
		return error;
	if (!opts->period) {
		source.flags |= KSTROBE_SOURCE_FREQUENCY;
		source.period = opts->frequency ? opts->frequency : DEFAULT_FREQUENCY;
		if (source.period <= recorder->config.max_rate)
			source.period = allowed_frequency(name, source.period);
	}
	error = kstrobe_recorder_add_source(recorder, &source);
	if (error)
		return refused_counter(recorder, name, &source, error);
	type = kstrobe_counter_is_clock(&source) ? &kstrobe_clock_event : &kstrobe_counter_event;
	return kstrobe_recorder_assign(recorder, kstrobe_profile_add_event(recorder->profile, name, type, 0), KSTROBE_ROLE_PLAIN);
}

static int add_off_cpu(struct kstrobe_recorder *recorder, const char *name,
		       const struct kstrobe_event_opts *opts)
{
	struct kstrobe_ioc_source source = {
		.kind = KSTROBE_SOURCE_OFF_CPU, .flags = opts->flags & KSTROBE_OFF_CPU_WAKERS ? KSTROBE_SOURCE_WAKERS : 0, .period = 1,
	};
	int sleeps, error;

	if (recorder->has_off_cpu)
		return kstrobe_fail(-EEXIST, "off-CPU time is being recorded already");
	if (opts->max_block && opts->max_block < opts->min_block)
		return kstrobe_fail(-EINVAL,
				    "max-block is below min-block, so nothing would count");
	error = kstrobe_recorder_add_source(recorder, &source);
	if (error)
		return kstrobe_fail(error, "cannot record off-CPU time: %s", strerror(-error));

	recorder->has_off_cpu = true;
	recorder->resolver.off_cpu.intervals.has_wakers = source.flags;
	recorder->resolver.off_cpu.min_block = opts->min_block;
	recorder->resolver.off_cpu.max_block = opts->max_block;
	sleeps = kstrobe_profile_add_event(recorder->profile, name, &kstrobe_sleep_event, 1);
	if (kstrobe_profile_add_event(recorder->profile, name, &kstrobe_wait_event, 1) < 0)
		sleeps = -ENOMEM;
	return kstrobe_recorder_assign(recorder, sleeps, KSTROBE_ROLE_PLAIN);
}

static int add_spec(struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec,
		    const struct kstrobe_event_opts *opts)
{
	bool is_probe = spec->form != KSTROBE_FORM_COUNTER && spec->form != KSTROBE_FORM_OFF_CPU && spec->form != KSTROBE_FORM_HEAP;

	if (!is_probe && (spec->fetches || opts->filter))
		return kstrobe_fail(-EINVAL, "%s takes no %s; only a probe or a tracepoint does", spec->text,
				    opts->filter ? "filter" : "fetch arguments");
	if (spec->form == KSTROBE_FORM_HEAP)
		return kstrobe_recorder_add_heap(recorder, spec, opts->period);
	if (spec->form == KSTROBE_FORM_COUNTER)
		return add_counter(recorder, spec, opts);
	if (kstrobe_kind_check(recorder->device, spec->kind))
		return -EPROTONOSUPPORT;
	return is_probe ? kstrobe_recorder_add_probes(recorder, spec, opts) : add_off_cpu(recorder, spec->text, opts);
}

int kstrobe_recorder_add_event(struct kstrobe_recorder *recorder, const char *name,
			       const struct kstrobe_event_opts *their_opts)
{
	struct kstrobe_event_opts opts;
	struct kstrobe_spec spec;
	int error;

	error = kstrobe_recorder_check_new(recorder);
	if (!error)
		error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);
	if (error)
		return error;
	if (opts.flags & ~(uint64_t)KSTROBE_OFF_CPU_WAKERS)
		return kstrobe_fail(-EINVAL, "an event's flag needs a newer libkstrobe");
	if (opts.frequency && opts.period)
		return kstrobe_fail(-EINVAL, "%s cannot have both a frequency and a period", name);
	if (opts.max_active > KSTROBE_MAX_ACTIVE_MAX || opts.period > INT64_MAX)
		return kstrobe_fail(-EINVAL, "the period or max-active of %s is too large", name);
	error = kstrobe_spec_init(&spec, name);
	if (spec.period || spec.frequency) {
		opts.period = spec.period;
		opts.frequency = spec.frequency;
	}
	if (!error)
		error = add_spec(recorder, &spec, &opts);
	kstrobe_spec_deinit(&spec);
	return error;
}

int kstrobe_recorder_finish_events(struct kstrobe_recorder *recorder)
{
	int error = recorder->profile->events.nr ? 0 : kstrobe_recorder_add_event(recorder, "cpu-clock", NULL);

	return error ? error : kstrobe_profile_check_fields(recorder->profile);
}
