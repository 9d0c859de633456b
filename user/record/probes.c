// SPDX-License-Identifier: GPL-2.0-only
/* Makes sources of the places that a probe's name stands for. */
#include <inttypes.h>
#include <linux/perf_event.h>

#include "base/log.h"
#include "device/device.h"
#include "event/refusal.h"
#include "record/probes.h"

#define MAX_SOURCES		4096
/* Of a pattern's refused functions, this many are named. */
#define MAX_NAMED		5
/* The kretprobes of one event share out this many instances, within bounds. */
#define ACTIVE_BUDGET		65536
#define LEAST_ACTIVE		32
#define MOST_ACTIVE		2048

/* The probes that one event's name stands for */
struct probe_set {
	struct kstrobe_recorder *recorder;
	const struct kstrobe_spec *spec;
	struct kstrobe_matches matches;
	struct kstrobe_ioc_source source;	/* what their sources have in common */
	const char *filter;
	size_t first_event;
	struct kstrobe_compiled compiled;	/* for the match that is being added */
};

/* A plain probe's samples have its arguments or its result without one. */
static bool needs_program(const struct probe_set *set)
{
	return set->spec->fetches || set->filter || set->spec->form == KSTROBE_FORM_TRACEPOINT ||
	       set->spec->form == KSTROBE_FORM_USDT;
}

static int compile(struct probe_set *set, const struct kstrobe_match *match)
{
	const struct kstrobe_probe_site site = {
		.kind = set->spec->kind, .match = match, .machine = match->machine ?: set->recorder->machine,
	};
	int error = needs_program(set) ? kstrobe_program_compile(&set->compiled, &site, set->spec->fetches, set->filter) : 0;

	return error ? kstrobe_fail(error, "%s:%s: %s", kstrobe_spec_prefix(set->spec), match->name, kstrobe_last_error()) : 0;
}

static int add_event(const struct probe_set *set, const char *name)
{
	struct kstrobe_event_type type = kstrobe_kind_is_return(set->spec->kind) ? kstrobe_call_event : kstrobe_hit_event;
	struct kstrobe_field fields[KSTROBE_MAX_FETCHES];

	if (needs_program(set)) {
		type.fields = fields;
		for (type.nr_fields = 0; type.nr_fields < set->compiled.nr_fields; type.nr_fields++) {
			const struct kstrobe_probe_field *field = &set->compiled.fields[type.nr_fields];

			fields[type.nr_fields] = (struct kstrobe_field) { .name = field->name, .type = kstrobe_field_value_type(field) };
		}
	}
	return kstrobe_profile_add_event(set->recorder->profile, name, &type, set->source.period);
}

/* Each function that a pattern matches is an event, with any copies that it has. */
static int event_for(struct probe_set *set, const struct kstrobe_match *match)
{
	struct kstrobe_profile *profile = set->recorder->profile;
	const struct kstrobe_spec *spec = set->spec;
	const char *name = spec->text;
	size_t event;

	if (set->matches.fit != KSTROBE_FIT_EXACT &&
	    (spec->pattern.is_glob || spec->pattern.is_regex))
		name = kstrobe_finder_keep(&set->recorder->finder, "%s:%s", kstrobe_spec_prefix(spec), match->name);
	if (!name)
		return -ENOMEM;
	for (event = set->first_event; event < profile->events.nr; event++) {
		if (!strcmp(kstrobe_profile_text(profile, profile->events.at[event].name), name))
			return (int)event;
	}
	return add_event(set, name);
}

/* The kernel's own uretprobes replace the return address, which a program can notice. */
static void use_exits(const struct kstrobe_recorder *recorder, const struct kstrobe_match *match,
		      struct kstrobe_ioc_source *source)
{
	source->kind = KSTROBE_SOURCE_USER_RETURN;
	source->site.points = (uintptr_t)(recorder->finder.points.at + match->first_point);
	source->site.nr_points = match->nr_points;
	source->site.flags = match->site_flags;
}

static uint64_t usable_semaphore(const struct kstrobe_recorder *recorder, const struct kstrobe_match *match)
{
	if (!match->semaphore || recorder->features & KSTROBE_FEATURE_SEMAPHORE)
		return match->semaphore;
	kstrobe_warn("%s may never fire, since it has a semaphore, which only Linux 4.20 and later can raise", match->name);
	return 0;
}

int kstrobe_recorder_add_site(struct kstrobe_recorder *recorder, struct kstrobe_ioc_source source,
			      const struct kstrobe_match *match, const struct kstrobe_program *program)
{
	struct kstrobe_held_site held;
	int error;

	if (match->objection)
		return -EINVAL;
	source.program = (uintptr_t)program;
	source.program_size = program ? sizeof(*program) : 0;
	if (source.kind == KSTROBE_SOURCE_PERF) {
		source.type = PERF_TYPE_TRACEPOINT;
		source.config = match->start;
		return kstrobe_recorder_add_source(recorder, &source);
	}
	error = kstrobe_held_site_init(&held, match);
	held.site.max_active = source.site.max_active;
	source.site = held.site;
	source.semaphore = usable_semaphore(recorder, match);
	if (source.kind == KSTROBE_SOURCE_URETPROBE)
		use_exits(recorder, match, &source);
	if (!error)
		error = kstrobe_recorder_add_source(recorder, &source);
	kstrobe_held_site_deinit(&held);
	return error;
}

int kstrobe_recorder_explain_refusal(const struct kstrobe_recorder *recorder, enum kstrobe_source_kind kind,
				     const struct kstrobe_match *match, int error)
{
	struct kstrobe_kernel_function function = { 0 };
	char reason[256], offset[32] = "";
	bool has_code;

	has_code = match->symbol && !match->open_as && !match->objection &&
		   !kstrobe_kernel_function_init(&function, recorder->device, match) &&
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
		int error = compile(set, match);

		if (!error)
			error = kstrobe_recorder_add_site(recorder, set->source, match, needs_program(set) ? &set->compiled.program : NULL);
		if (!error && kstrobe_recorder_assign(recorder, event_for(set, match), KSTROBE_ROLE_PLAIN))
			return -ENOMEM;
		if (!error)
			continue;
		if (matches->fit != KSTROBE_FIT_WILD || matches->nr == 1 || error == -ENOMEM) {
			if (i > refused)
				recorder->state = KSTROBE_RECORDER_BROKEN;
			return kstrobe_recorder_explain_refusal(recorder, set->spec->kind, match, error);
		}
		if (refused++ < MAX_NAMED) {
			kstrobe_recorder_explain_refusal(recorder, set->spec->kind, match, error);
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

/* What the user has written must hold for every match, before any of them is added. */
static int check_texts(struct probe_set *set)
{
	int error = 0;
	size_t i;

	for (i = 0; i < set->matches.nr && !error && (set->spec->fetches || set->filter); i++)
		error = compile(set, &set->matches.at[i]);
	return error;
}

int kstrobe_recorder_add_probes(struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec,
				const struct kstrobe_event_opts *opts)
{
	struct probe_set set = {
		.recorder = recorder, .spec = spec, .source = { .kind = spec->kind, .period = MAX(opts->period, 1) },
		.filter = opts->filter, .first_event = recorder->profile->events.nr,
	};
	int error = kstrobe_find(&recorder->finder, spec, &set.matches);

	if (!error && recorder->resolver.sources.nr + set.matches.nr > MAX_SOURCES)
		error = kstrobe_fail(-E2BIG, "%s has %zu matches, and a recording holds %d probes",
				     spec->text, set.matches.nr, MAX_SOURCES);
	if (!error) {
		set.source.site.max_active = kstrobe_kind_is_return(spec->kind) ? opts->max_active : 0;
		if (!opts->max_active && spec->kind == KSTROBE_SOURCE_KRETPROBE)
			set.source.site.max_active = MAX(LEAST_ACTIVE, MIN(MOST_ACTIVE, ACTIVE_BUDGET / set.matches.nr));
		error = check_texts(&set) ?: add_sites(&set);
	}
	free(set.matches.at);
	return error;
}
