// SPDX-License-Identifier: GPL-2.0-only
/* Follows the processes that have generated code, and has their frames named while they live. */
#include "device/device.h"
#include "device/mapped.h"
#include "device/records.h"
#include "drain/processes.h"

/* This many processes are read at once, apart from those that are blocked. */
#define MAX_BUSY 4
#define MAX_SPARE_ROOM (2U << 20)
/* Looking for a process takes a search of all tasks. One that only runs a script leaves nothing to be read at its end. */
#define SCRIPT_LOOK_INTERVAL (8 * NSEC_PER_SEC)

struct kstrobe_followed {
	uint64_t space;
	/* It has one of these two. */
	struct kstrobe_process *process;
	struct kstrobe_process_job *job;
	uint64_t oldest_in_job;
	bool has_given_up_job;		/* The job's samples have been queued without names. */

	/* What the next job is to do */
	struct kstrobe_buffer samples, descriptions;
	uint64_t oldest_sample;
	bool wants_update, wants_late_names, has_ended;
	bool is_due;
	struct kstrobe_followed *next_due;

	bool has_generated_code;	/* A process that only runs a script needs no update. */
	bool has_been_sampled;		/* since the last look for late names, or it still lacks some */
	uint64_t found_gone;		/* when, or zero */
};

int kstrobe_processes_init(struct kstrobe_processes *processes, struct kstrobe_file_cache *files,
			   struct kstrobe_queue *queue, struct kstrobe_deferred_walks *walks)
{
	*processes = (struct kstrobe_processes) { .files = files, .queue = queue, .walks = walks };
	return kstrobe_workers_create(MAX_BUSY, &processes->workers);
}

static void destroy_followed(struct kstrobe_followed *followed)
{
	kstrobe_process_destroy(followed->process);
	free(followed->samples.at);
	free(followed->descriptions.at);
	free(followed);
}

void kstrobe_processes_deinit(struct kstrobe_processes *processes)
{
	kstrobe_workers_destroy(processes->workers);
	while (processes->all.nr)
		destroy_followed(processes->all.at[--processes->all.nr].followed);
	free(processes->all.at);
	free(processes->spare.at);
	kstrobe_strings_deinit(&processes->warned);
}

static struct kstrobe_followed *add(struct kstrobe_processes *processes, size_t index, uint64_t space)
{
	struct kstrobe_process *process = kstrobe_process_create(space);
	struct kstrobe_followed *followed = malloc(sizeof(*followed));

	if (!process || !followed || kstrobe_array_reserve(&processes->all, processes->all.nr + 1)) {
		kstrobe_process_destroy(process);
		free(followed);
		kstrobe_no_memory();
		return NULL;
	}
	*followed = (struct kstrobe_followed) {
		.space = space, .process = process, .oldest_in_job = UINT64_MAX, .oldest_sample = UINT64_MAX,
	};
	memmove(&processes->all.at[index + 1], &processes->all.at[index],
		(processes->all.nr - index) * sizeof(*processes->all.at));
	processes->all.at[index] = (struct kstrobe_process_slot) { .space = space, .followed = followed };
	processes->all.nr++;
	return followed;
}

/* Returns NULL without memory. */
static struct kstrobe_followed *find_or_add(struct kstrobe_processes *processes, uint64_t space)
{
	size_t rank = kstrobe_array_rank(&processes->all, space, space);

	if (rank && processes->all.at[rank - 1].space == space)
		return processes->all.at[rank - 1].followed;
	return add(processes, rank, space);
}

/* A process whose job is under way becomes due when that is collected. */
static void make_due(struct kstrobe_processes *processes, struct kstrobe_followed *followed)
{
	if (followed->is_due || followed->job)
		return;
	followed->is_due = true;
	followed->next_due = processes->first_due;
	processes->first_due = followed;
}

int kstrobe_processes_discover(struct kstrobe_processes *processes, size_t limit)
{
	for (; limit; limit--) {
		struct kstrobe_ioc_space request = { 0 };
		struct kstrobe_followed *followed;

		if (kstrobe_device_call(processes->files->loader->device, KSTROBE_IOC_SPACE, &request))
			break;
		if (!request.tid)
			continue;
		followed = find_or_add(processes, request.space);
		if (!followed)
			return -ENOMEM;
		followed->has_generated_code = true;
		followed->wants_update = true;
		make_due(processes, followed);
	}
	return 0;
}

int kstrobe_processes_take_descriptions(struct kstrobe_processes *processes, struct kstrobe_sample *sample)
{
	struct kstrobe_followed *followed = find_or_add(processes, sample->space);
	size_t size = sample->header.size - sample->descriptions_offset;

	if (!followed || kstrobe_array_append(&followed->descriptions, (uint8_t *)sample + sample->descriptions_offset, size))
		return -ENOMEM;
	processes->bytes += size;
	sample->header.size = sample->descriptions_offset;
	sample->descriptions_offset = 0;
	return 0;
}

/* Returns true if the sample has code that a JIT made, or may have. */
static bool has_generated_code(const struct kstrobe_sample *sample)
{
	return sample->header.flags & kstrobe_runtime_sample_flags() & ~KSTROBE_SAMPLE_SCRIPT ||
	       kstrobe_sample_needs_sites(sample);
}

int kstrobe_processes_add_sample(struct kstrobe_processes *processes, const struct kstrobe_sample *sample)
{
	bool needs_all = !sample->deferred_offset || kstrobe_sample_needs_sites(sample);
	size_t size = needs_all ? sample->header.size : sample->deferred_offset;
	struct kstrobe_followed *followed = find_or_add(processes, sample->space);

	if (!followed)
		return -ENOMEM;
	if (!followed->samples.at) {
		followed->samples = processes->spare;
		processes->spare = (struct kstrobe_buffer) { 0 };
	}
	if (!kstrobe_records_append(&followed->samples, sample, size))
		return -ENOMEM;
	processes->bytes += size;
	followed->oldest_sample = MIN(followed->oldest_sample, sample->header.time);
	followed->has_been_sampled = true;
	if (!followed->has_generated_code && has_generated_code(sample)) {
		followed->has_generated_code = true;
		followed->wants_update = true;
	}
	make_due(processes, followed);
	return 0;
}

int kstrobe_processes_add_more(struct kstrobe_processes *processes, uint64_t space, const uint8_t *samples, size_t size)
{
	struct kstrobe_followed *followed = find_or_add(processes, space);

	if (!followed || kstrobe_array_append(&followed->samples, samples, size))
		return -ENOMEM;
	processes->bytes += size;
	return 0;
}

static int submit(struct kstrobe_processes *processes, struct kstrobe_followed *followed)
{
	struct kstrobe_process_job *job =
		kstrobe_process_job_create(processes->files->loader, followed->process, &followed->samples,
					   kstrobe_queue_batch_for(processes->queue, followed->samples.nr));
	int error;

	if (!job)
		return kstrobe_no_memory();
	job->owner = followed;
	job->descriptions = followed->descriptions;
	job->wants_update = followed->wants_update;
	job->wants_late_names = followed->wants_late_names;
	job->is_last = followed->has_ended;
	*followed = (struct kstrobe_followed) {
		.space = followed->space, .job = job, .oldest_in_job = followed->oldest_sample,
		.oldest_sample = UINT64_MAX, .has_been_sampled = followed->has_been_sampled,
		.found_gone = followed->found_gone, .has_generated_code = followed->has_generated_code,
	};
	error = kstrobe_workers_submit(processes->workers, &job->job);
	if (error) {
		kstrobe_process_job_destroy(job);
		followed->job = NULL;
	}
	return error;
}

int kstrobe_processes_submit(struct kstrobe_processes *processes)
{
	int error = 0;

	while (processes->first_due && !error) {
		struct kstrobe_followed *followed = processes->first_due;

		processes->first_due = followed->next_due;
		error = submit(processes, followed);
	}
	return error;
}

/* The walk of a deferred sample cannot go on through a runtime's frames, so it must not need a table. */
static int preload_files(struct kstrobe_processes *processes, const struct kstrobe_mappings *mappings)
{
	uint32_t i;

	for (i = 0; i < mappings->nr_ranges; i++) {
		uint32_t id = mappings->ranges[i].file_id;

		if (id && kstrobe_file_cache_preload(processes->files, id, mappings->pid))
			return -ENOMEM;
	}
	return 0;
}

/* A walk that finishes comes back to its process, to be named. */
static int resume_walks(struct kstrobe_processes *processes, const struct kstrobe_buffer *samples)
{
	const struct kstrobe_record *record;
	uint64_t now = kstrobe_now();

	kstrobe_for_each_record(record, samples) {
		const struct kstrobe_sample *sample = (const void *)record;

		if (kstrobe_sample_needs_sites(sample) && kstrobe_deferred_walks_add(processes->walks, sample, now))
			return -ENOMEM;
	}
	return 0;
}

static int take_results(struct kstrobe_processes *processes, struct kstrobe_process_job *job, bool wants_samples)
{
	size_t nr_warned = processes->warned.copies.nr;

	if (job->error)
		return kstrobe_no_memory();
	if (job->problem && kstrobe_strings_add(&processes->warned, job->problem) == (int)nr_warned)
		kstrobe_warn("%s; only its native frames are kept", job->problem);
	processes->nr_unnamed += job->lacked_names;
	if (wants_samples && job->batch->records.nr) {
		kstrobe_queue_push(processes->queue, job->batch);
		job->batch = NULL;
	}
	if (wants_samples && resume_walks(processes, &job->walkable))
		return -ENOMEM;
	if (job->mappings && job->process && job->process->has_runtime_file)
		return preload_files(processes, job->mappings);
	return 0;
}

/* The job was the process's last. If samples have come meanwhile, the process starts afresh. */
static int remove_or_restart(struct kstrobe_processes *processes, struct kstrobe_followed *followed)
{
	size_t index = kstrobe_array_rank(&processes->all, space, followed->space) - 1;

	if (followed->samples.nr) {
		followed->process = kstrobe_process_create(followed->space);
		if (!followed->process)
			return kstrobe_no_memory();
		followed->wants_update = followed->has_generated_code;
		make_due(processes, followed);
		return 0;
	}
	processes->all.nr--;
	memmove(&processes->all.at[index], &processes->all.at[index + 1],
		(processes->all.nr - index) * sizeof(*processes->all.at));
	destroy_followed(followed);
	return 0;
}

static void keep_spare(struct kstrobe_processes *processes, struct kstrobe_buffer *samples)
{
	if (samples->room <= processes->spare.room || samples->room > MAX_SPARE_ROOM)
		return;
	free(processes->spare.at);
	processes->spare = (struct kstrobe_buffer) { .at = samples->at, .room = samples->room };
	*samples = (struct kstrobe_buffer) { 0 };
}

static int collect(struct kstrobe_processes *processes, struct kstrobe_process_job *job)
{
	struct kstrobe_followed *followed = job->owner;
	int error = take_results(processes, job, !followed->has_given_up_job);

	if (!followed->has_given_up_job)
		processes->bytes -= job->samples.nr + job->descriptions.nr;
	keep_spare(processes, &job->samples);
	followed->process = job->process;
	followed->job = NULL;
	followed->oldest_in_job = UINT64_MAX;
	followed->has_given_up_job = false;
	job->process = NULL;
	if (error)
		return error;
	if (job->is_last)
		return remove_or_restart(processes, followed);

	followed->has_been_sampled |= followed->process->nameless.nr;
	if (followed->samples.nr || followed->wants_update || followed->wants_late_names || followed->has_ended)
		make_due(processes, followed);
	return 0;
}

int kstrobe_processes_collect(struct kstrobe_processes *processes)
{
	struct kstrobe_job *base;
	int error = 0;

	while (!error && (base = kstrobe_workers_take(processes->workers))) {
		struct kstrobe_process_job *job = container_of(base, struct kstrobe_process_job, job);

		error = collect(processes, job);
		kstrobe_process_job_destroy(job);
	}
	return error;
}

static int queue_unnamed(struct kstrobe_processes *processes, const struct kstrobe_buffer *samples)
{
	const struct kstrobe_record *record;
	struct kstrobe_batch *batch;

	if (!samples->nr)
		return 0;
	batch = calloc(1, sizeof(*batch));
	if (!batch || kstrobe_array_reserve(&batch->records, samples->nr)) {
		free(batch);
		return kstrobe_no_memory();
	}
	kstrobe_for_each_record(record, samples) {
		struct kstrobe_sample *sample = memcpy(batch->records.at + batch->records.nr, record, record->size);

		kstrobe_leave_frames_unnamed(sample);
		if (!sample->deferred_offset)
			batch->records.nr += sample->header.size;
	}
	processes->bytes -= samples->nr;
	kstrobe_queue_push(processes->queue, batch);
	return resume_walks(processes, samples);
}

static int give_up(struct kstrobe_processes *processes, struct kstrobe_followed *followed)
{
	if (!followed->has_given_up_job) {
		if (queue_unnamed(processes, &followed->job->samples))
			return -ENOMEM;
		kstrobe_warn("a process's memory or its perf map does not answer, so its generated code has no names");
		processes->bytes -= followed->job->descriptions.nr;
		followed->has_given_up_job = true;
		followed->oldest_in_job = UINT64_MAX;
	}
	processes->bytes -= followed->descriptions.nr;
	followed->descriptions.nr = 0;
	/* The walks that this resumes add their samples again. */
	while (followed->samples.nr) {
		struct kstrobe_buffer samples = followed->samples;
		int error;

		followed->samples = (struct kstrobe_buffer) { 0 };
		followed->oldest_sample = UINT64_MAX;
		error = queue_unnamed(processes, &samples);
		free(samples.at);
		if (error)
			return error;
	}
	return 0;
}

int kstrobe_processes_check(struct kstrobe_processes *processes, uint64_t now, enum kstrobe_workload *workload)
{
	size_t i;

	*workload = kstrobe_workers_check(processes->workers, now);
	for (i = 0; *workload != KSTROBE_WORKLOAD_NONE && i < processes->all.nr; i++) {
		struct kstrobe_followed *followed = processes->all.at[i].followed;

		if (followed->job && followed->job->job.is_stalled && give_up(processes, followed))
			return -ENOMEM;
	}
	return 0;
}

void kstrobe_processes_reap(struct kstrobe_processes *processes, uint64_t horizon, uint64_t now)
{
	bool looks_for_scripts = now >= processes->next_script_look;
	size_t i;

	if (looks_for_scripts)
		processes->next_script_look = now + SCRIPT_LOOK_INTERVAL;
	for (i = 0; i < processes->all.nr; i++) {
		struct kstrobe_followed *followed = processes->all.at[i].followed;

		if (!followed->found_gone && (followed->has_generated_code || looks_for_scripts) &&
		    !kstrobe_space_thread(processes->files->loader->device, followed->space))
			followed->found_gone = now;
		followed->has_ended = followed->found_gone && followed->found_gone < horizon;
		followed->wants_late_names |= followed->has_been_sampled;
		followed->has_been_sampled = false;
		if (followed->has_ended || followed->wants_late_names)
			make_due(processes, followed);
	}
}

void kstrobe_processes_end(struct kstrobe_processes *processes)
{
	size_t i;

	for (i = 0; i < processes->all.nr; i++) {
		processes->all.at[i].followed->has_ended = true;
		make_due(processes, processes->all.at[i].followed);
	}
}

uint64_t kstrobe_processes_oldest(const struct kstrobe_processes *processes)
{
	uint64_t oldest = UINT64_MAX;
	size_t i;

	for (i = 0; processes->bytes && i < processes->all.nr; i++) {
		const struct kstrobe_followed *followed = processes->all.at[i].followed;

		oldest = MIN(oldest, MIN(followed->oldest_in_job, followed->oldest_sample));
	}
	return oldest;
}
