// SPDX-License-Identifier: GPL-2.0-only
/* Imports what the readers of files find into one profile: merged, filtered and grouped. */
#include <inttypes.h>

#include "base/log.h"
#include "base/sized.h"
#include "capture/filter_title.h"
#include "capture/importer.h"
#include "event/spec.h"
#include "profile/fields.h"

#define MAX_LISTED_EVENTS	8
#define MAX_GROUP_NAME		64
#define ALL_FLAGS		(2 * KSTROBE_LOAD_FIELDS - 1)

static int take_sample(void *context, struct kstrobe_profile_sample *sample,
		       const uint64_t *values);

int kstrobe_importer_init(struct kstrobe_importer *importer, const struct kstrobe_load_opts *opts)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();
	int error;

	*importer = (struct kstrobe_importer) {
		.profile = profile, .next_start = UINT64_MAX, .folded_scale = 1,
	};
	kstrobe_merge_init(&importer->merge, profile, take_sample, importer);
	if (!profile)
		return kstrobe_no_memory();
	error = kstrobe_sized_import(&importer->opts, sizeof(importer->opts), opts);
	if (error)
		return error;
	if (importer->opts.flags & ~ALL_FLAGS || importer->opts.group > KSTROBE_GROUP_NONE)
		return kstrobe_fail(-EINVAL, "a flag or a grouping needs a newer libkstrobe");
	profile->group = importer->opts.group;
	profile->keeps_samples = importer->opts.flags & KSTROBE_LOAD_EACH_SAMPLE;
	profile->keeps_fields = importer->opts.flags & KSTROBE_LOAD_FIELDS;
	error = kstrobe_profile_choose_fields(profile, importer->opts.by, importer->opts.weight);
	if (error)
		return error;
	error = kstrobe_copies_init(&importer->copies, profile, importer->opts.symfs,
				    importer->opts.debug_dirs);
	if (error)
		return error;
	return kstrobe_filter_init(&importer->filter, profile, &importer->opts);
}

static int refuse_events(const struct kstrobe_importer *importer)
{
	const struct kstrobe_strings *names = &importer->unwanted;
	size_t i;

	kstrobe_set_error("no event is named '%s'; there %s",
			  importer->opts.events[0] ? importer->opts.events[0] : "",
			  names->copies.nr == 1 ? "is" : "are");
	for (i = 0; i < MIN(names->copies.nr, MAX_LISTED_EVENTS); i++)
		kstrobe_set_error("%s%s %s", kstrobe_last_error(), i ? "," : "",
				  kstrobe_strings_get(names, i));
	return kstrobe_fail(-ENOENT, "%s%s", kstrobe_last_error(),
			    i < names->copies.nr ? " and more" : "");
}

static bool wants_wall_clock(const struct kstrobe_importer *importer)
{
	const char *const *name;

	for (name = importer->opts.events; name && *name; name++) {
		if (!strcmp(*name, KSTROBE_WALL_CLOCK_NAME))
			return true;
	}
	return false;
}

/* Either half of wall-clock time alone would look like the whole. */
static int check_wall_clock(const struct kstrobe_profile *profile)
{
	bool has_clock = false, has_off_cpu = false;
	size_t i;

	for (i = 0; i < profile->events.nr; i++) {
		has_clock |= kstrobe_event_is(&profile->events.at[i], KSTROBE_EVENT_CLOCK);
		has_off_cpu |= kstrobe_event_is(&profile->events.at[i], KSTROBE_EVENT_INTERVAL);
	}
	if (has_clock == has_off_cpu)
		return 0;
	return kstrobe_fail(-ENOENT, "wall-clock time is cpu-clock and off-cpu together, and %s was not recorded",
			    has_clock ? KSTROBE_OFF_CPU_NAME : "cpu-clock");
}

static void clip_span(struct kstrobe_importer *importer)
{
	struct kstrobe_profile *profile = importer->profile;
	uint64_t zero = kstrobe_filter_time_zero(&importer->filter);

	if (importer->opts.from)
		profile->start = MAX(profile->start, zero + importer->opts.from);
	if (importer->opts.until)
		profile->end = MIN(profile->end, zero + importer->opts.until);
	profile->start = MIN(profile->start, profile->end);
}

int kstrobe_importer_finish(struct kstrobe_importer *importer, int error,
			  struct kstrobe_profile **profile)
{
	kstrobe_importer_progress(importer, importer->bytes_in_all);
	if (!error)
		error = kstrobe_merge_finish(&importer->merge);
	if (!error && importer->unwanted.copies.nr && !importer->profile->events.nr)
		error = refuse_events(importer);
	if (!error && wants_wall_clock(importer))
		error = check_wall_clock(importer->profile);
	if (!error && (importer->profile->origin.wall || importer->profile->nr_samples))
		error = kstrobe_profile_check_fields(importer->profile);
	if (!error)
		error = kstrobe_filter_retitle(importer->profile, &importer->opts);
	if (error) {
		kstrobe_profile_destroy(importer->profile);
	} else {
		clip_span(importer);
		kstrobe_copies_count(&importer->copies);
		*profile = importer->profile;
	}
	kstrobe_filter_deinit(&importer->filter);
	kstrobe_merge_deinit(&importer->merge);
	kstrobe_copies_deinit(&importer->copies);
	kstrobe_tally_deinit(&importer->boot_shifts);
	kstrobe_strings_deinit(&importer->event_keys);
	kstrobe_strings_deinit(&importer->unwanted);
	free(importer->tasks.at);
	free(importer->cpu_groups.at);
	return error;
}

void kstrobe_importer_progress(struct kstrobe_importer *importer, uint64_t bytes)
{
	importer->bytes_read += bytes;
	kstrobe_progress(importer->opts.symfs || importer->opts.debug_dirs ? "naming" : "reading",
			 importer->bytes_read, importer->bytes_in_all);
}

/* Returns the profile's time for a capture's. Any time before the first boot becomes zero. */
static uint64_t shifted(const struct kstrobe_importer *importer, uint64_t time)
{
	return MAX((int64_t)(time + importer->shift), 0);
}

static void widen_span(struct kstrobe_profile *profile, uint64_t start, uint64_t end)
{
	profile->start = MIN(profile->start, start);
	profile->end = MAX(profile->end, end);
}

/* Captures of one boot share a clock. Each boot is lined up with the first by its wall clock. */
static int choose_shift(struct kstrobe_importer *importer, const struct kstrobe_origin *origin,
			uint32_t boot)
{
	const struct kstrobe_origin *first = &importer->profile->origin;
	int known = *origin->boot_id ? kstrobe_pairs_find(&importer->boot_shifts.keys, boot, 0) :
				       -1;

	if (known >= 0) {
		importer->shift = importer->boot_shifts.counts.at[known];
		return 0;
	}
	importer->shift = (origin->wall - origin->monotonic) - (first->wall - first->monotonic);
	if (*origin->boot_id &&
	    kstrobe_tally_add(&importer->boot_shifts, boot, 0, importer->shift) < 0)
		return -ENOMEM;
	return 0;
}

int kstrobe_importer_start(struct kstrobe_importer *importer, const struct kstrobe_origin *origin,
			 const char *title)
{
	struct kstrobe_profile *profile = importer->profile;
	struct kstrobe_origin *first = &profile->origin;
	int string = kstrobe_profile_string(profile, title);
	int boot =
		kstrobe_profile_string(profile, *origin->boot_id ? origin->boot_id : origin->host);
	uint64_t start, next_start = importer->next_start;

	if (string < 0 || boot < 0)
		return -ENOMEM;
	if (!first->wall) {
		*first = *origin;
		profile->title = string;
		profile->start = origin->monotonic;
	}
	if (strcmp(first->host, origin->host) != 0)
		*first->host = '\0';
	if (choose_shift(importer, origin, boot))
		return -ENOMEM;
	start = shifted(importer, origin->monotonic);
	widen_span(profile, start, start);
	if (next_start && next_start != UINT64_MAX)
		next_start = shifted(importer, next_start);
	return kstrobe_merge_begin(&importer->merge, boot, start, next_start);
}

/* The user may give an event's name with or without the rate that is part of it. */
static bool wants_event(const struct kstrobe_importer *importer, const char *name,
			const struct kstrobe_event_type *type)
{
	const char *rate = strstr(name, KSTROBE_PERIOD_TERM);
	char plain[PATH_MAX];

	if (type->flags & (KSTROBE_EVENT_CLOCK | KSTROBE_EVENT_INTERVAL) && wants_wall_clock(importer))
		return true;
	if (!rate)
		rate = strstr(name, KSTROBE_FREQUENCY_TERM);
	snprintf(plain, sizeof(plain), "%.*s", rate ? (int)(rate - name) : INT_MAX, name);
	return kstrobe_globs_have(importer->opts.events, name) ||
	       kstrobe_globs_have(importer->opts.events, plain);
}

/* Returns the number of the event that has this name, type and period, which may be a new one. */
static int number_event(struct kstrobe_importer *importer, const char *name,
			const struct kstrobe_event_type *type, uint64_t period)
{
	const char *const texts[] = { name, type->unit, type->noun, type->state, type->histogram };
	int64_t key[2 + ARRAY_SIZE(texts) + 2UL * KSTROBE_MAX_SAMPLE_VALUES];
	size_t i, nr = 0;

	key[nr++] = type->flags;
	key[nr++] = type->flags & KSTROBE_EVENT_PERIODIC ? 0 : (int64_t)MAX(period, 1);
	for (i = 0; i < ARRAY_SIZE(texts); i++)
		key[nr++] = kstrobe_profile_string(importer->profile, texts[i]);
	for (i = 0; i < type->nr_fields; i++) {
		key[nr++] = kstrobe_profile_string(importer->profile, type->fields[i].name);
		key[nr++] = type->fields[i].type;
	}
	for (i = 0; i < nr; i++) {
		if (key[i] < 0)
			return -ENOMEM;
	}
	return kstrobe_strings_intern(&importer->event_keys, key, nr * sizeof(*key));
}

static int need_event(struct kstrobe_importer *importer, const char *name,
		      const struct kstrobe_event_type *type, uint64_t period)
{
	int event = number_event(importer, name, type, period);

	if (event < (int)importer->profile->events.nr)
		return event;
	return kstrobe_profile_add_event(importer->profile, name, type, period);
}

int kstrobe_importer_event(struct kstrobe_importer *importer, const char *name,
			   const struct kstrobe_event_type *type, uint64_t period)
{
	const struct kstrobe_profile *profile = importer->profile;

	/* Folded stacks that came first have been counted for event 0. */
	if (!profile->events.nr && profile->nr_samples &&
	    need_event(importer, KSTROBE_FOLDED_EVENT, &kstrobe_unknown_event, 1) < 0)
		return -ENOMEM;
	if (importer->finds_slow_calls && !(type->flags & KSTROBE_EVENT_RETURNS))
		return KSTROBE_UNWANTED;
	if (type == &kstrobe_unknown_event || wants_event(importer, name, type))
		return need_event(importer, name, type, period);
	return kstrobe_strings_add(&importer->unwanted, name) < 0 ? -ENOMEM : KSTROBE_UNWANTED;
}

static int group_of_task(struct kstrobe_importer *importer, const struct kstrobe_task *task)
{
	struct kstrobe_profile *profile = importer->profile;
	bool by_thread = importer->opts.group == KSTROBE_GROUP_THREAD;
	char name[2 * MAX_GROUP_NAME];

	switch (importer->opts.group) {
	case KSTROBE_GROUP_PROCESS:
	case KSTROBE_GROUP_THREAD:
		snprintf(name, sizeof(name), "%.*s (%" PRIu32 ")", MAX_GROUP_NAME,
			 kstrobe_profile_text(profile, by_thread ? task->name : task->process),
			 by_thread ? task->tid : task->pid);
		return kstrobe_profile_string(profile, name);
	case KSTROBE_GROUP_CGROUP:
		if (task->cgroup)
			return (int)task->cgroup;
		return kstrobe_profile_string(profile, "[unknown cgroup]");
	case KSTROBE_GROUP_NONE:
		return kstrobe_profile_string(profile, "all");
	default:
		return (int)task->name;
	}
}

static int group_of_cpu(struct kstrobe_importer *importer, uint32_t cpu)
{
	char name[MAX_GROUP_NAME];
	int string;

	if (kstrobe_array_extend(&importer->cpu_groups, cpu + 1UL))
		return -ENOMEM;
	if (importer->cpu_groups.at[cpu])
		return (int)importer->cpu_groups.at[cpu];
	snprintf(name, sizeof(name), "CPU %" PRIu32, cpu);
	string = kstrobe_profile_string(importer->profile, name);
	importer->cpu_groups.at[cpu] = MAX(string, 0);
	return string;
}

static noinline const struct kstrobe_task_choice *choose_task(struct kstrobe_importer *importer,
							      uint32_t number)
{
	const struct kstrobe_task *task = kstrobe_profile_get_task(importer->profile, number);
	struct kstrobe_task_choice choice = {
		.is_known = true,
		.is_wanted = kstrobe_filter_takes_task(&importer->filter, task),
		.name = task->name,
	};
	int group = group_of_task(importer, task);

	if (group < 0 || kstrobe_array_extend(&importer->tasks, number + 1UL))
		return NULL;
	choice.group = group;
	importer->tasks.at[number] = choice;
	return &importer->tasks.at[number];
}

static const struct kstrobe_task_choice *choice_for(struct kstrobe_importer *importer,
						    uint32_t task)
{
	if (task < importer->tasks.nr && importer->tasks.at[task].is_known)
		return &importer->tasks.at[task];
	return choose_task(importer, task);
}

static uint32_t tid_of(const struct kstrobe_profile *profile, const struct kstrobe_profile_sample *sample)
{
	return kstrobe_profile_get_task(profile, sample->task)->tid;
}

static bool is_interval(const struct kstrobe_profile *profile, const struct kstrobe_profile_sample *sample)
{
	return kstrobe_event_is(&profile->events.at[sample->bucket.event], KSTROBE_EVENT_INTERVAL);
}

static int take_sample(void *context, struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	struct kstrobe_importer *importer = context;
	const struct kstrobe_task_choice *choice = choice_for(importer, sample->task);
	struct kstrobe_profile *profile = importer->profile;
	struct kstrobe_filter *filter = &importer->filter;
	int result;

	if (!choice)
		return -ENOMEM;
	if (!choice->is_wanted || !kstrobe_filter_takes_sample(filter, sample) ||
	    (importer->slow_calls &&
	     !kstrobe_slow_calls_take(importer->slow_calls, tid_of(profile, sample), sample, is_interval(profile, sample)))) {
		profile->is_filtered = true;
		return 0;
	}
	if (importer->finds_slow_calls)
		return kstrobe_slow_calls_add(importer->finds_slow_calls, tid_of(profile, sample), sample);
	if (sample->idle && !(importer->opts.flags & KSTROBE_LOAD_IDLE)) {
		profile->losses.idle += sample->count;
		return 0;
	}
	result = kstrobe_filter_takes_stack(filter, sample->bucket.stack, choice->name);
	if (result <= 0) {
		profile->is_filtered |= !result;
		return result;
	}

	result = importer->opts.group == KSTROBE_GROUP_CPU ? group_of_cpu(importer, sample->cpu) :
							   (int)choice->group;
	if (result < 0)
		return result;
	sample->bucket.comm = result;
	if (is_interval(profile, sample))
		widen_span(profile, sample->time, sample->time + sample->amount);
	else
		widen_span(profile, sample->time, sample->time);
	return kstrobe_profile_count(profile, sample, values);
}

int kstrobe_importer_sample(struct kstrobe_importer *importer,
			    struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	if (sample->bucket.event == KSTROBE_UNWANTED) {
		importer->profile->is_filtered = true;
		return 0;
	}
	sample->time = shifted(importer, sample->time);
	return kstrobe_merge_add(&importer->merge, sample, values);
}

/* Losses cover the second before @time, and count if any part of that is in the range. */
void kstrobe_importer_losses(struct kstrobe_importer *importer, uint64_t time,
			   struct kstrobe_losses *losses)
{
	struct kstrobe_profile *profile = importer->profile;
	uint64_t zero = kstrobe_filter_time_zero(&importer->filter);
	struct kstrobe_losses *sum = &profile->losses;

	kstrobe_merge_scale_losses(&importer->merge, losses);
	time = shifted(importer, time);
	widen_span(profile, time, time);
	if ((importer->opts.from && time < zero + importer->opts.from) ||
	    (importer->opts.until && time > zero + importer->opts.until + NSEC_PER_SEC))
		return;
	sum->ring += losses->ring;
	sum->nested += losses->nested;
	sum->budget += losses->budget;
	sum->unpaired += losses->unpaired;
	sum->idle += losses->idle;
}

int kstrobe_importer_sum(struct kstrobe_importer *importer, struct kstrobe_bucket bucket,
			 const struct kstrobe_task *task, struct kstrobe_amount amount)
{
	int result = kstrobe_filter_takes_stack(&importer->filter, bucket.stack, task->name);

	if (result < 0)
		return result;
	if (!result || !kstrobe_filter_takes_task(&importer->filter, task))
		return 0;
	result = group_of_task(importer, task);
	if (result < 0)
		return result;
	bucket.comm = result;
	return kstrobe_profile_add_sum(importer->profile, &bucket, amount);
}
