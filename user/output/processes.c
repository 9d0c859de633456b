// SPDX-License-Identifier: GPL-2.0-only
/* Writes a table of each process's start, end and CPU time, in plain text. */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/processes.h"

#define EXEC_EVENT "sched:sched_process_exec"
#define EXIT_EVENT "sched:sched_process_exit"

/* A process, for as long as it has one name. */
struct process {
	uint32_t pid, name;
	uint64_t start, end, cpu_time;
	bool saw_exec, saw_end;		/* Otherwise that time is only a sample's. */
};

struct table {
	const struct kstrobe_profile *profile;
	const struct kstrobe_event *clock;
	DECLARE_ARRAY(struct process, processes);
	/* For each pid, this has the index plus one of the last process that had it. */
	struct kstrobe_tally latest;
};

static bool is_event(const struct kstrobe_profile *profile, const struct kstrobe_event *event,
		     const char *name)
{
	return kstrobe_ends_with(kstrobe_profile_text(profile, event->name), name);
}

/* A program has its new name a little before its exec is over. */
static struct process *find_process(struct table *table, const struct kstrobe_task *task,
				    bool is_exec, uint64_t time)
{
	int index = kstrobe_tally_add(&table->latest, task->pid, 0, 0);
	struct process *last, next = { .pid = task->pid, .name = task->process, .start = time };

	if (index < 0)
		return NULL;
	if (table->latest.counts.at[index]) {
		last = &table->processes.at[table->latest.counts.at[index] - 1];
		if ((task->tid != task->pid || task->name == last->name) &&
		    !(is_exec && (last->saw_exec || last->saw_end)))
			return last;
		if (!last->saw_end && last->saw_exec) {
			last->end = time;
			last->saw_end = true;
		}
	}
	if (kstrobe_array_push(&table->processes, next))
		return NULL;
	table->latest.counts.at[index] = table->processes.nr;
	return &table->processes.at[table->processes.nr - 1];
}

static int add_sample(struct table *table, const struct kstrobe_profile_sample *sample)
{
	const struct kstrobe_profile *profile = table->profile;
	const struct kstrobe_event *event = &profile->events.at[sample->bucket.event];
	const struct kstrobe_task *task = kstrobe_profile_get_task(profile, sample->task);
	bool is_exec = is_event(profile, event, EXEC_EVENT);
	struct process *process = find_process(table, task, is_exec, sample->time);

	if (!process)
		return kstrobe_no_memory();
	process->saw_exec |= is_exec;
	process->saw_end |= task->tid == task->pid && is_event(profile, event, EXIT_EVENT);
	process->end = MAX(process->end, sample->time);
	if (event == table->clock)
		process->cpu_time += kstrobe_sample_amount(sample).sum;
	return 0;
}

static void write_time(const struct kstrobe_origin *origin, uint64_t time, bool is_exact, FILE *to)
{
	char text[32];

	snprintf(text, sizeof(text), "%s%.3f", is_exact ? "" : "~",
		 (double)(origin->boot + (time - origin->monotonic)) / NSEC_PER_SEC);
	fprintf(to, " %11s", text);
}

static void write_processes(const struct table *table, FILE *to)
{
	const struct kstrobe_profile *profile = table->profile;
	size_t i;

	fprintf(to, "\nProcesses, in seconds since boot; ~ marks a first or last sample\n"
		"%8s %11s %11s %10s  Name\n", "PID", "Start", "End", "CPU ms");
	for (i = 0; i < table->processes.nr; i++) {
		const struct process *process = &table->processes.at[i];

		fprintf(to, "%8" PRIu32, process->pid);
		write_time(&profile->origin, process->start, process->saw_exec, to);
		write_time(&profile->origin, process->end, process->saw_end, to);
		if (table->clock)
			fprintf(to, " %10.0f  ", (double)process->cpu_time / NSEC_PER_MSEC);
		else
			fprintf(to, " %10s  ", "-");
		kstrobe_text_write(kstrobe_profile_text(profile, process->name), to);
		fputc('\n', to);
	}
}

int kstrobe_processes_write(const struct kstrobe_view *view, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	struct table table = { .profile = profile, .clock = view->clock };
	struct kstrobe_sample_reader samples;
	int result;

	kstrobe_sample_reader_init(&samples, &profile->samples, NULL);
	result = kstrobe_sample_reader_sort(&samples, kstrobe_view_spill_limit(view));
	while (!result && (result = kstrobe_sample_reader_next(&samples)) > 0)
		result = add_sample(&table, &samples.current.sample);
	kstrobe_sample_reader_deinit(&samples);
	if (!result)
		write_processes(&table, to);
	kstrobe_tally_deinit(&table.latest);
	free(table.processes.at);
	return result;
}
