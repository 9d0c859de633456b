// SPDX-License-Identifier: GPL-2.0-only
/* A table of each process's start, end and CPU time, in plain text. */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/processes.h"

#define EXEC_EVENT "sched:sched_process_exec"
#define EXIT_EVENT "sched:sched_process_exit"

/* A process, for as long as it has one name. */
struct life {
	uint32_t pid, name;
	uint64_t start, end, cpu_time;
	bool saw_exec, saw_end;		/* or else that time is only a sample's */
};

struct census {
	const struct kstrobe_profile *profile;
	const struct kstrobe_event *clock;
	DECLARE_ARRAY(struct life, lives);
	struct kstrobe_tally latest;	/* a pid, with one more than the index of its last life */
};

static bool is_event(const struct kstrobe_profile *profile, const struct kstrobe_event *event,
		     const char *name)
{
	return kstrobe_ends_with(kstrobe_profile_text(profile, event->name), name);
}

/* A program has its new name a little before its exec is over. */
static struct life *find_life(struct census *census, const struct kstrobe_task *task, bool is_exec,
			      uint64_t time)
{
	int index = kstrobe_tally_add(&census->latest, task->pid, 0, 0);
	struct life *last;

	if (index < 0)
		return NULL;
	if (census->latest.counts.at[index]) {
		last = &census->lives.at[census->latest.counts.at[index] - 1];
		if ((task->tid != task->pid || task->name == last->name) &&
		    !(is_exec && (last->saw_exec || last->saw_end)))
			return last;
		if (!last->saw_end && last->saw_exec) {
			last->end = time;
			last->saw_end = true;
		}
	}
	if (kstrobe_array_push(&census->lives, (struct life) { task->pid, task->process, time }))
		return NULL;
	census->latest.counts.at[index] = census->lives.nr;
	return &census->lives.at[census->lives.nr - 1];
}

static int add_sample(struct census *census, const struct kstrobe_profile_sample *sample)
{
	const struct kstrobe_profile *profile = census->profile;
	const struct kstrobe_event *event = &profile->events.at[sample->bucket.event];
	const struct kstrobe_task *task = kstrobe_profile_get_task(profile, sample->task);
	bool is_exec = is_event(profile, event, EXEC_EVENT);
	struct life *life = find_life(census, task, is_exec, sample->time);

	if (!life)
		return kstrobe_no_memory();
	life->saw_exec |= is_exec;
	life->saw_end |= task->tid == task->pid && is_event(profile, event, EXIT_EVENT);
	life->end = MAX(life->end, sample->time);
	if (event == census->clock)
		life->cpu_time += sample->amount;
	return 0;
}

static const struct kstrobe_event *first_clock(const struct kstrobe_profile *profile)
{
	size_t i;

	for (i = 0; i < profile->events.nr; i++) {
		if (profile->events.at[i].measure == KSTROBE_MEASURE_CLOCK)
			return &profile->events.at[i];
	}
	return NULL;
}

static void write_time(const struct kstrobe_origin *origin, uint64_t time, bool is_exact, FILE *to)
{
	char text[32];

	snprintf(text, sizeof(text), "%s%.3f", is_exact ? "" : "~",
		 (double)(origin->boot + (time - origin->monotonic)) / NSEC_PER_SEC);
	fprintf(to, " %11s", text);
}

static void write_lives(const struct census *census, FILE *to)
{
	const struct kstrobe_profile *profile = census->profile;
	size_t i;

	fprintf(to, "\nProcesses, in seconds since boot; ~ marks a first or last sample\n"
		"%8s %11s %11s %10s  Name\n", "PID", "Start", "End", "CPU ms");
	for (i = 0; i < census->lives.nr; i++) {
		const struct life *life = &census->lives.at[i];

		fprintf(to, "%8" PRIu32, life->pid);
		write_time(&profile->origin, life->start, life->saw_exec, to);
		write_time(&profile->origin, life->end, life->saw_end, to);
		if (census->clock)
			fprintf(to, " %10.0f  ", (double)life->cpu_time / NSEC_PER_MSEC);
		else
			fprintf(to, " %10s  ", "-");
		kstrobe_text_write(kstrobe_profile_text(profile, life->name), to);
		fputc('\n', to);
	}
}

int kstrobe_processes_write(const struct kstrobe_view *view, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	struct census census = { profile, first_clock(profile) };
	int error = 0;
	size_t i;

	for (i = 0; i < profile->samples.nr && !error; i++)
		error = add_sample(&census, &profile->samples.at[i]);
	if (!error)
		write_lives(&census, to);
	kstrobe_tally_deinit(&census.latest);
	free(census.lives.at);
	return error;
}
