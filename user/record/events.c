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
#include "record/recorder.h"

#define DEFAULT_FREQUENCY	999
#define KERNEL_RATE_LIMIT	"/proc/sys/kernel/perf_event_max_sample_rate"
#define MAX_SOURCES		4096
/* Of a pattern's refused functions, this many are named. */
#define MAX_NAMED		5
/* The kretprobes of one event share out this many instances, within bounds. */
#define ACTIVE_BUDGET		65536
#define LEAST_ACTIVE		32
#define MOST_ACTIVE		2048

/* After a success, the caller passes the source's event to assign_event(), for which this makes room. */
static int add_source(struct kstrobe_recorder *recorder, struct kstrobe_ioc_source *source)
{
	struct kstrobe_numbers *events = &recorder->resolver.source_events;

	if (kstrobe_array_reserve(events, events->nr + 1))
		return -ENOMEM;
	return kstrobe_device_call(recorder->device, KSTROBE_IOC_SOURCE, source);
}

/* @event may be an error. The source then has no event, and cannot be taken back. */
static int assign_event(struct kstrobe_recorder *recorder, int event)
{
	if (event < 0) {
		recorder->state = KSTROBE_RECORDER_BROKEN;
		return event;
	}
	return kstrobe_array_push(&recorder->resolver.source_events, event);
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
	struct kstrobe_ioc_info info = { 0 };

	kstrobe_device_call(recorder->device, KSTROBE_IOC_INFO, &info);
	if (error == -EOPNOTSUPP && info.features & KSTROBE_FEATURE_OWN_TIMER)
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
	error = add_source(recorder, &source);
	if (error)
		return refused_counter(recorder, name, &source, error);
	type = kstrobe_counter_is_clock(&source) ? &kstrobe_clock_event : &kstrobe_counter_event;
	return assign_event(recorder, kstrobe_profile_add_event(recorder->profile, name, type, 0));
}

static int add_off_cpu(struct kstrobe_recorder *recorder, const char *name,
		       const struct kstrobe_event_opts *opts)
{
	struct kstrobe_ioc_source source = { .kind = KSTROBE_SOURCE_OFF_CPU, .period = 1 };
	int sleeps, error;

	if (recorder->has_off_cpu)
		return kstrobe_fail(-EEXIST, "off-CPU time is being recorded already");
	if (opts->max_block && opts->max_block < opts->min_block)
		return kstrobe_fail(-EINVAL,
				    "max-block is below min-block, so nothing would count");
	error = add_source(recorder, &source);
	if (error)
		return kstrobe_fail(error, "cannot record off-CPU time: %s", strerror(-error));

	recorder->has_off_cpu = true;
	recorder->resolver.off_cpu.min_block = opts->min_block;
	recorder->resolver.off_cpu.max_block = opts->max_block;
	sleeps = kstrobe_profile_add_event(recorder->profile, name, &kstrobe_sleep_event, 1);
	if (kstrobe_profile_add_event(recorder->profile, name, &kstrobe_wait_event, 1) < 0)
		sleeps = -ENOMEM;
	return assign_event(recorder, sleeps);
}

/* Probes */

/* The probes that one event's name stands for */
struct probe_set {
	struct kstrobe_recorder *recorder;
	const struct kstrobe_spec *spec;
	struct kstrobe_matches matches;
	uint64_t period;
	uint32_t max_active;
	size_t first_event;
};

/* Each function that a pattern matches is an event, with any copies that it has. */
static int event_for(struct probe_set *set, const struct kstrobe_match *match)
{
	struct kstrobe_profile *profile = set->recorder->profile;
	const struct kstrobe_spec *spec = set->spec;
	const char *name = spec->text;
	size_t event;

	if (set->matches.fit != KSTROBE_FIT_EXACT &&
	    (spec->pattern.is_glob || spec->pattern.is_regex))
		name = kstrobe_finder_keep(&set->recorder->finder, "%s:%s",
					   kstrobe_kind_name(spec->kind), match->name);
	if (!name)
		return -ENOMEM;
	for (event = set->first_event; event < profile->events.nr; event++) {
		if (!strcmp(kstrobe_profile_text(profile, profile->events.at[event].name), name))
			return (int)event;
	}
	return kstrobe_profile_add_event(profile, name, kstrobe_kind_is_return(spec->kind) ?
					 &kstrobe_call_event : &kstrobe_hit_event, set->period);
}

/* The kernel's own uretprobes replace the return address, which a program can notice. */
static void use_exits(const struct probe_set *set, const struct kstrobe_match *match,
		      struct kstrobe_ioc_source *source)
{
	source->kind = KSTROBE_SOURCE_USER_RETURN;
	source->site.points = (uintptr_t)(set->recorder->finder.points.at + match->first_point);
	source->site.nr_points = match->nr_points;
	source->site.flags = match->site_flags;
	source->site.max_active = set->max_active;
}

static int offer_site(struct probe_set *set, const struct kstrobe_match *match)
{
	struct kstrobe_ioc_source source = { .kind = set->spec->kind, .period = set->period };
	struct kstrobe_held_site held;
	int error;

	if (match->objection)
		return -EINVAL;
	if (source.kind == KSTROBE_SOURCE_PERF) {
		source.type = PERF_TYPE_TRACEPOINT;
		source.config = match->start;
		return add_source(set->recorder, &source);
	}
	error = kstrobe_held_site_init(&held, match);
	source.site = held.site;
	if (source.kind == KSTROBE_SOURCE_KRETPROBE)
		source.site.max_active = set->max_active;
	else if (source.kind == KSTROBE_SOURCE_URETPROBE)
		use_exits(set, match, &source);
	if (!error)
		error = add_source(set->recorder, &source);
	kstrobe_held_site_deinit(&held);
	return error;
}

static int refused_site(const struct probe_set *set, const struct kstrobe_match *match, int error)
{
	enum kstrobe_source_kind kind = set->spec->kind;
	struct kstrobe_kernel_function function = { 0 };
	char reason[256], offset[32] = "";
	bool has_code;

	has_code = match->symbol && !match->open_as && !match->objection &&
		   !kstrobe_kernel_function_init(&function, set->recorder->device, match) &&
		   (!match->start || match->start == function.address);
	kstrobe_refusal_explain(kind, match, has_code ? &function.code : NULL, error, reason,
				sizeof(reason));
	kstrobe_kernel_function_deinit(&function);
	if (match->offset)
		snprintf(offset, sizeof(offset), "+%#" PRIx64, match->offset);
	kstrobe_set_error("cannot put a %s on %s%s%s%s", kind == KSTROBE_SOURCE_PERF ? "probe" : kstrobe_kind_name(kind),
			  match->name, offset, match->file ? " in " : "", match->file ? match->file : "");
	if (match->objection)
		return kstrobe_fail(-EINVAL, "%s: %s", kstrobe_last_error(), match->objection);
	return kstrobe_fail(-EINVAL, "%s: %s (%s)", kstrobe_last_error(), reason, kstrobe_errno_name(-error));
}

/* A pattern goes on past what the kernel refuses. A function that was named does not. */
static int add_sites(struct probe_set *set)
{
	const struct kstrobe_matches *matches = &set->matches;
	struct kstrobe_recorder *recorder = set->recorder;
	size_t i, refused = 0;

	for (i = 0; i < matches->nr; i++) {
		const struct kstrobe_match *match = &matches->at[i];
		int error = offer_site(set, match);

		if (!error && assign_event(recorder, event_for(set, match)))
			return -ENOMEM;
		if (!error)
			continue;
		if (matches->fit != KSTROBE_FIT_WILD || matches->nr == 1 || error == -ENOMEM) {
			if (i > refused)
				recorder->state = KSTROBE_RECORDER_BROKEN;
			return refused_site(set, match, error);
		}
		if (refused++ < MAX_NAMED) {
			refused_site(set, match, error);
			kstrobe_warn("%s", kstrobe_last_error());
		}
	}
	if (refused == matches->nr)
		return kstrobe_fail(-EINVAL, "all %zu matches of %s were refused", refused,
				    set->spec->text);
	if (refused > MAX_NAMED)
		kstrobe_warn("%zu more of the %zu matches of %s were refused", refused - MAX_NAMED,
			     matches->nr, set->spec->text);
	return 0;
}

static int add_probes(struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec,
		      const struct kstrobe_event_opts *opts)
{
	struct probe_set set = {
		.recorder = recorder, .spec = spec, .period = MAX(opts->period, 1),
		.first_event = recorder->profile->events.nr,
	};
	int error = kstrobe_find(&recorder->finder, spec, &set.matches);

	if (!error && recorder->resolver.source_events.nr + set.matches.nr > MAX_SOURCES)
		error = kstrobe_fail(-E2BIG, "%s has %zu matches, and a recording holds %d probes",
				     spec->text, set.matches.nr, MAX_SOURCES);
	if (!error) {
		set.max_active = opts->max_active;
		if (!set.max_active && spec->kind == KSTROBE_SOURCE_KRETPROBE)
			set.max_active = MAX(LEAST_ACTIVE,
					       MIN(MOST_ACTIVE, ACTIVE_BUDGET / set.matches.nr));
		error = add_sites(&set);
	}
	free(set.matches.at);
	return error;
}

static int add_spec(struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec,
		    const struct kstrobe_event_opts *opts)
{
	if (spec->form == KSTROBE_FORM_COUNTER)
		return add_counter(recorder, spec, opts);
	if (kstrobe_kind_check(recorder->device, spec->kind))
		return -EPROTONOSUPPORT;
	return spec->form == KSTROBE_FORM_OFF_CPU ? add_off_cpu(recorder, spec->text, opts) :
						    add_probes(recorder, spec, opts);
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

int kstrobe_recorder_add_default_event(struct kstrobe_recorder *recorder)
{
	return recorder->profile->events.nr ? 0 : kstrobe_recorder_add_event(recorder, "cpu-clock", NULL);
}
