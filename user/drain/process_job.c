// SPDX-License-Identifier: GPL-2.0-only
/* One turn of work for a process that has generated code. */
#include "device/device.h"
#include "drain/process_job.h"

/* A process that has gone has no ranges and no thread. */
static int update(struct kstrobe_process_job *job)
{
	struct kstrobe_ioc_space request = { .space = job->process->space, .max_ranges = KSTROBE_MAX_LISTED_RANGES };
	struct kstrobe_mappings *mappings = malloc(sizeof(*mappings) + request.max_ranges * sizeof(*mappings->ranges));

	if (!mappings)
		return -ENOMEM;
	job->mappings = mappings;
	*mappings = (struct kstrobe_mappings) { .space = request.space };
	request.ranges = (uintptr_t)mappings->ranges;
	if (!kstrobe_device_call(job->loader->device, KSTROBE_IOC_SPACE, &request) && request.tid) {
		mappings->pid = request.pid;
		mappings->tid = request.tid;
		mappings->nr_ranges = request.nr_ranges;
	}
	return kstrobe_process_update(job->process, &job->loader->runtime_files, mappings);
}

static int name_samples(struct kstrobe_process_job *job)
{
	struct kstrobe_buffer *named = &job->batch->records;
	const char *problem = kstrobe_process_refresh(job->process);
	const struct kstrobe_record *record;

	if (problem)
		job->problem = strdup(problem);
	if (kstrobe_array_reserve(named, job->samples.nr))
		return -ENOMEM;
	kstrobe_for_each_record(record, &job->samples) {
		struct kstrobe_sample *sample = memcpy(named->at + named->nr, record, record->size);

		if (kstrobe_process_name_frames(job->process, sample))
			return -ENOMEM;
		if (!sample->deferred_offset)
			named->nr += sample->header.size;
	}
	return 0;
}

static int add_rename(void *context, uint64_t old_word, uint64_t new_word)
{
	const struct kstrobe_rename rename = {
		.header.type = KSTROBE_RECORD_RENAME, .old_word = old_word, .new_word = new_word,
	};
	struct kstrobe_batch *batch = context;

	return kstrobe_records_append(&batch->records, &rename, sizeof(rename)) ? 0 : -ENOMEM;
}

static int serve(struct kstrobe_process_job *job)
{
	struct kstrobe_process *process = job->process;

	if (job->wants_update && update(job))
		return -ENOMEM;
	job->batch->code = kstrobe_code_table_get(process->code);
	if (job->samples.nr && name_samples(job))
		return -ENOMEM;
	if (job->is_last)
		job->lacked_names = kstrobe_process_finish(process);
	if (!job->is_last && !job->wants_late_names)
		return 0;

	if (!job->samples.nr && process->nameless.nr)
		kstrobe_process_refresh(process);
	if (kstrobe_process_name_late(process, add_rename, job->batch))
		return -ENOMEM;
	return kstrobe_process_trim(process);
}

static void run(struct kstrobe_job *base)
{
	struct kstrobe_process_job *job = container_of(base, struct kstrobe_process_job, job);

	job->error = serve(job);
	/* Closing the process's files could block too. */
	if (job->is_last) {
		kstrobe_process_destroy(job->process);
		job->process = NULL;
	}
}

static void discard(struct kstrobe_job *base)
{
	kstrobe_process_job_destroy(container_of(base, struct kstrobe_process_job, job));
}

struct kstrobe_process_job *kstrobe_process_job_create(struct kstrobe_loader *loader, struct kstrobe_process *process,
						       struct kstrobe_buffer *samples)
{
	struct kstrobe_process_job *job = malloc(sizeof(*job));
	struct kstrobe_batch *batch = calloc(1, sizeof(*batch));

	if (!job || !batch) {
		free(job);
		free(batch);
		return NULL;
	}
	*job = (struct kstrobe_process_job) {
		.job = { .run = run, .discard = discard }, .loader = kstrobe_loader_get(loader),
		.space = process->space, .process = process, .samples = *samples, .batch = batch,
	};
	*samples = (struct kstrobe_buffer) { 0 };
	return job;
}

void kstrobe_process_job_destroy(struct kstrobe_process_job *job)
{
	kstrobe_process_destroy(job->process);
	kstrobe_batch_destroy(job->batch);
	kstrobe_loader_put(job->loader);
	free(job->samples.at);
	free(job->mappings);
	free(job->problem);
	free(job);
}
