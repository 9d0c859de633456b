// SPDX-License-Identifier: GPL-2.0-only
/* Takes what the readers find into one profile: merged, filtered and grouped. */
#include <inttypes.h>

#include "base/log.h"
#include "base/sized.h"
#include "capture/intake.h"

#define MAX_LISTED_EVENTS	8
#define MAX_GROUP_NAME		64
#define ALL_FLAGS		(2 * KSTROBE_LOAD_TIMESTAMPS - 1)

static int take_sample(void *context, struct kstrobe_profile_sample sample, const uint64_t *values);

int kstrobe_intake_init(struct kstrobe_intake *intake, const struct kstrobe_load_opts *opts)
{
	int error;

	*intake = (struct kstrobe_intake) {
		.profile = kstrobe_profile_create(), .next_start = UINT64_MAX, .folded_scale = 1,
	};
	kstrobe_merge_init(&intake->merge, intake->profile, take_sample, intake);
	error = intake->profile ? kstrobe_sized_import(&intake->opts, sizeof(intake->opts), opts) :
				  kstrobe_no_memory();
	if (error)
		return error;
	if (intake->opts.flags & ~ALL_FLAGS || intake->opts.group > KSTROBE_GROUP_NONE)
		return kstrobe_fail(-EINVAL, "a flag or a grouping needs a newer libkstrobe");
	intake->profile->group = intake->opts.group;
	intake->copies = (struct kstrobe_copies) {
		intake->profile, intake->opts.symfs, intake->opts.debug_dirs,
	};
	return kstrobe_copies_check(&intake->copies) ?:
	       kstrobe_filter_init(&intake->filter, intake->profile, &intake->opts);
}

static int refuse_events(const struct kstrobe_intake *intake)
{
	const struct kstrobe_strings *names = &intake->unwanted;
	size_t i;

	kstrobe_set_error("no event is named '%s'; there %s", intake->opts.events[0] ?: "",
			  names->copies.nr == 1 ? "is" : "are");
	for (i = 0; i < MIN(names->copies.nr, MAX_LISTED_EVENTS); i++)
		kstrobe_set_error("%s%s %s", kstrobe_last_error(), i ? "," : "",
				  kstrobe_strings_get(names, i));
	return kstrobe_fail(-ENOENT, "%s%s", kstrobe_last_error(),
			    i < names->copies.nr ? " and more" : "");
}

static void clip_span(struct kstrobe_intake *intake)
{
	struct kstrobe_profile *profile = intake->profile;
	uint64_t zero = kstrobe_filter_time_zero(&intake->filter);

	if (intake->opts.from)
		profile->start = MAX(profile->start, zero + intake->opts.from);
	if (intake->opts.until)
		profile->end = MIN(profile->end, zero + intake->opts.until);
	profile->start = MIN(profile->start, profile->end);
}

int kstrobe_intake_finish(struct kstrobe_intake *intake, int error,
			  struct kstrobe_profile **profile)
{
	kstrobe_intake_progress(intake, intake->bytes_in_all);
	if (!error)
		error = kstrobe_merge_finish(&intake->merge);
	if (!error && intake->unwanted.copies.nr && !intake->events.nr)
		error = refuse_events(intake);
	if (error) {
		kstrobe_profile_destroy(intake->profile);
	} else {
		clip_span(intake);
		kstrobe_copies_count(&intake->copies);
		kstrobe_sample_list_sort(&intake->profile->samples);
		*profile = intake->profile;
	}
	kstrobe_filter_deinit(&intake->filter);
	kstrobe_merge_deinit(&intake->merge);
	kstrobe_copies_deinit(&intake->copies);
	kstrobe_tally_deinit(&intake->shifts);
	kstrobe_pairs_deinit(&intake->events);
	kstrobe_strings_deinit(&intake->unwanted);
	free(intake->tasks.at);
	free(intake->cpus.at);
	return error;
}

void kstrobe_intake_progress(struct kstrobe_intake *intake, uint64_t bytes)
{
	intake->bytes_read += bytes;
	kstrobe_progress(intake->opts.symfs || intake->opts.debug_dirs ? "naming" : "reading",
			 intake->bytes_read, intake->bytes_in_all);
}

/* Times before the first capture's boot all become that instant. */
static uint64_t shifted(const struct kstrobe_intake *intake, uint64_t time)
{
	return MAX((int64_t)(time + intake->shift), 0);
}

static void widen_span(struct kstrobe_profile *profile, uint64_t start, uint64_t end)
{
	profile->start = MIN(profile->start, start);
	profile->end = MAX(profile->end, end);
}

/* Captures of one boot share a clock. Each boot is lined up with the first by its wall clock. */
static int choose_shift(struct kstrobe_intake *intake, const struct kstrobe_origin *origin,
			uint32_t boot)
{
	const struct kstrobe_origin *first = &intake->profile->origin;
	int known = *origin->boot_id ? kstrobe_pairs_find(&intake->shifts.keys, boot, 0) : -1;

	if (known >= 0) {
		intake->shift = intake->shifts.counts.at[known];
		return 0;
	}
	intake->shift = (origin->wall - origin->monotonic) - (first->wall - first->monotonic);
	if (*origin->boot_id && kstrobe_tally_add(&intake->shifts, boot, 0, intake->shift) < 0)
		return -ENOMEM;
	return 0;
}

int kstrobe_intake_start(struct kstrobe_intake *intake, const struct kstrobe_origin *origin,
			 const char *title)
{
	struct kstrobe_profile *profile = intake->profile;
	struct kstrobe_origin *first = &profile->origin;
	int string = kstrobe_profile_string(profile, title);
	int boot = kstrobe_profile_string(profile, *origin->boot_id ? origin->boot_id : origin->host);
	uint64_t start, next_start = intake->next_start;

	if (string < 0 || boot < 0)
		return -ENOMEM;
	if (!first->wall) {
		*first = *origin;
		profile->title = string;
		profile->start = origin->monotonic;
	}
	if (strcmp(first->host, origin->host) != 0)
		*first->host = '\0';
	if (choose_shift(intake, origin, boot))
		return -ENOMEM;
	start = shifted(intake, origin->monotonic);
	widen_span(profile, start, start);
	if (next_start && next_start != UINT64_MAX)
		next_start = shifted(intake, next_start);
	return kstrobe_merge_begin(&intake->merge, boot, start, next_start);
}

/* A name may also be given without its own rate. */
static bool wants_event(const struct kstrobe_intake *intake, const char *name)
{
	const char *rate = strstr(name, KSTROBE_PERIOD_TERM) ?: strstr(name, "/freq=");
	char plain[PATH_MAX];

	snprintf(plain, sizeof(plain), "%.*s", rate ? (int)(rate - name) : INT_MAX, name);
	return kstrobe_globs_have(intake->opts.events, name) ||
	       kstrobe_globs_have(intake->opts.events, plain);
}

int kstrobe_intake_event(struct kstrobe_intake *intake, const char *name,
			 enum kstrobe_measure measure)
{
	int event, string = kstrobe_profile_string(intake->profile, name);

	/* Folded stacks that came first have taken number zero. */
	if (!intake->events.nr && intake->profile->buckets.keys.nr &&
	    (kstrobe_pairs_add(&intake->events, UINT64_MAX, 0) < 0 ||
	     kstrobe_profile_add_event(intake->profile, "folded", KSTROBE_MEASURE_FOLDED) < 0))
		return -ENOMEM;
	if (string < 0)
		return string;
	if (!wants_event(intake, name))
		return kstrobe_strings_add(&intake->unwanted, name) < 0 ? -ENOMEM :
									  KSTROBE_UNWANTED;
	event = kstrobe_pairs_intern(&intake->events, string, measure);
	if (event < (int)intake->profile->events.nr)
		return event;
	return kstrobe_profile_add_event(intake->profile, name, measure);
}

static int group_of_task(struct kstrobe_intake *intake, const struct kstrobe_task *task)
{
	struct kstrobe_profile *profile = intake->profile;
	bool by_thread = intake->opts.group == KSTROBE_GROUP_THREAD;
	char name[2 * MAX_GROUP_NAME];

	switch (intake->opts.group) {
	case KSTROBE_GROUP_PROCESS:
	case KSTROBE_GROUP_THREAD:
		snprintf(name, sizeof(name), "%.*s (%" PRIu32 ")", MAX_GROUP_NAME,
			 kstrobe_profile_text(profile, by_thread ? task->name : task->process),
			 by_thread ? task->tid : task->pid);
		return kstrobe_profile_string(profile, name);
	case KSTROBE_GROUP_CGROUP:
		return (int)task->cgroup ?: kstrobe_profile_string(profile, "[unknown cgroup]");
	case KSTROBE_GROUP_NONE:
		return kstrobe_profile_string(profile, "all");
	default:
		return (int)task->name;
	}
}

static int group_of_cpu(struct kstrobe_intake *intake, uint32_t cpu)
{
	char name[MAX_GROUP_NAME];
	int string;

	if (kstrobe_array_extend(&intake->cpus, cpu + 1UL))
		return -ENOMEM;
	if (intake->cpus.at[cpu])
		return (int)intake->cpus.at[cpu];
	snprintf(name, sizeof(name), "CPU %" PRIu32, cpu);
	string = kstrobe_profile_string(intake->profile, name);
	intake->cpus.at[cpu] = MAX(string, 0);
	return string;
}

static const struct kstrobe_task_fate *fate_of(struct kstrobe_intake *intake, uint32_t number)
{
	const struct kstrobe_task *task;
	int group;

	if (kstrobe_array_extend(&intake->tasks, number + 1UL))
		return NULL;
	if (intake->tasks.at[number].is_known)
		return &intake->tasks.at[number];
	task = kstrobe_profile_get_task(intake->profile, number);
	group = group_of_task(intake, task);
	intake->tasks.at[number] = (struct kstrobe_task_fate) {
		true, kstrobe_filter_takes_task(&intake->filter, task), group,
	};
	return group < 0 ? NULL : &intake->tasks.at[number];
}

static int take_sample(void *context, struct kstrobe_profile_sample sample, const uint64_t *values)
{
	struct kstrobe_intake *intake = context;
	const struct kstrobe_task_fate *fate = fate_of(intake, sample.task);
	struct kstrobe_profile *profile = intake->profile;
	int result;

	if (!fate)
		return -ENOMEM;
	if (!fate->is_wanted || !kstrobe_filter_takes_sample(&intake->filter, &sample)) {
		profile->is_filtered = true;
		return 0;
	}
	if (sample.idle && !(intake->opts.flags & KSTROBE_LOAD_IDLE)) {
		profile->losses.idle++;
		return 0;
	}
	result = kstrobe_filter_takes_stack(&intake->filter, sample.bucket.stack,
					    kstrobe_profile_get_task(profile, sample.task)->name);
	profile->is_filtered |= !result;
	if (result <= 0)
		return result;

	result = intake->opts.group == KSTROBE_GROUP_CPU ? group_of_cpu(intake, sample.cpu) :
							   (int)fate->group;
	if (result < 0)
		return result;
	sample.bucket.comm = result;
	widen_span(profile, sample.time, sample.time +
		   (kstrobe_event_is_off_cpu(&profile->events.at[sample.bucket.event]) ?
		    sample.amount : 0));
	if (intake->opts.flags & KSTROBE_LOAD_EACH_SAMPLE &&
	    kstrobe_sample_list_add(&profile->samples, &sample, values))
		return -ENOMEM;
	return kstrobe_profile_count(profile, &profile->buckets, &sample, values);
}

int kstrobe_intake_sample(struct kstrobe_intake *intake, struct kstrobe_profile_sample sample,
			  const uint64_t *values)
{
	if (sample.bucket.event == KSTROBE_UNWANTED) {
		intake->profile->is_filtered = true;
		return 0;
	}
	sample.time = shifted(intake, sample.time);
	return kstrobe_merge_add(&intake->merge, &sample, values);
}

/* They count if any of their stretch of time is asked for. */
void kstrobe_intake_losses(struct kstrobe_intake *intake, uint64_t time,
			   struct kstrobe_losses *losses)
{
	struct kstrobe_profile *profile = intake->profile;
	uint64_t zero = kstrobe_filter_time_zero(&intake->filter);
	struct kstrobe_losses *sum = &profile->losses;

	kstrobe_merge_scale_losses(&intake->merge, losses);
	time = shifted(intake, time);
	widen_span(profile, time, time);
	if ((intake->opts.from && time < zero + intake->opts.from) ||
	    (intake->opts.until && time > zero + intake->opts.until + NSEC_PER_SEC))
		return;
	sum->ring += losses->ring;
	sum->nested += losses->nested;
	sum->budget += losses->budget;
	sum->unpaired += losses->unpaired;
	sum->idle += losses->idle;
}

int kstrobe_intake_sum(struct kstrobe_intake *intake, struct kstrobe_bucket bucket, uint64_t count)
{
	struct kstrobe_profile *profile = intake->profile;
	struct kstrobe_amount amount = { .count = count };
	struct kstrobe_task task = { .name = bucket.comm, .process = bucket.comm };
	int result = kstrobe_filter_takes_stack(&intake->filter, bucket.stack, bucket.comm);

	if (result <= 0 || !kstrobe_filter_takes_task(&intake->filter, &task))
		return MIN(result, 0);
	result = group_of_task(intake, &task);
	if (result < 0)
		return result;
	bucket.comm = result;
	/* Our own folded stacks of a counter are in events. */
	if (profile->events.nr && profile->events.at[bucket.event].measure == KSTROBE_MEASURE_COUNTER)
		amount.sum = count;
	return kstrobe_buckets_add(&profile->buckets, &bucket, amount);
}
