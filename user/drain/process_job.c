// SPDX-License-Identifier: GPL-2.0-only
/* One turn of work for a process that has generated code. */
#include "device/device.h"
#include "device/records.h"
#include "drain/process_job.h"

/* A process that has gone has no ranges and no thread. */
static int update(struct kstrobe_process_job *job)
{
	struct kstrobe_ioc_space request = { .space = job->process->space, .max_ranges = KSTROBE_MAX_LISTED_RANGES };
	struct kstrobe_mappings *mappings = malloc(sizeof(*mappings) + request.max_ranges * sizeof(*mappings->ranges));

	if (!mappings)
		return -ENOMEM;
	job->mappings = mappings;
	*mappings = (struct kstrobe_mappings) { .space = request.space, .machine = job->loader->opts.machine };
	request.ranges = (uintptr_t)mappings->ranges;
	if (!kstrobe_device_call(job->loader->device, KSTROBE_IOC_SPACE, &request) && request.tid) {
		mappings->pid = request.pid;
		mappings->tid = request.tid;
		mappings->nr_ranges = request.nr_ranges;
	}
	return kstrobe_process_update(job->process, &job->loader->runtime_files, mappings);
}

static int add_sites(struct kstrobe_process_job *job, const struct kstrobe_record *record,
		     struct kstrobe_code_sites *sites)
{
	size_t start = job->walkable.nr;
	struct kstrobe_sample *sample = kstrobe_records_append(&job->walkable, record, record->size);

	if (!sample || kstrobe_process_find_sites(job->process, sample, sites) ||
	    kstrobe_array_append(&job->walkable, (const uint8_t *)sites->at, sites->nr * sizeof(*sites->at)))
		return -ENOMEM;
	((struct kstrobe_record *)(job->walkable.at + start))->size = job->walkable.nr - start;
	return 0;
}

static int name_sample(struct kstrobe_process_job *job, const struct kstrobe_record *record)
{
	struct kstrobe_buffer *named = &job->batch->records;
	struct kstrobe_sample *copy;

	if (kstrobe_array_reserve(named, named->nr + record->size))
		return -ENOMEM;
	copy = (void *)(named->at + named->nr);
	if (kstrobe_process_name_frames(job->process, (const void *)record, copy))
		return -ENOMEM;
	named->nr += copy->deferred_offset ? 0 : copy->header.size;
	return 0;
}

static int take_descriptions(struct kstrobe_process_job *job)
{
	const struct kstrobe_description *description;
	size_t at;

	for (at = 0; at < job->descriptions.nr; at += description->size) {
		description = (const void *)(job->descriptions.at + at);
		if (kstrobe_process_take_description(job->process, &job->loader->runtime_files, description))
			return -ENOMEM;
	}
	return 0;
}

static int serve_samples(struct kstrobe_process_job *job)
{
	const char *problem = kstrobe_process_refresh(job->process);
	struct kstrobe_code_sites sites = { 0 };
	const struct kstrobe_record *record;
	int error = take_descriptions(job);

	if (error)
		return error;
	if (problem)
		job->problem = strdup(problem);
	kstrobe_for_each_record(record, &job->samples) {
		error = kstrobe_sample_needs_sites((const void *)record) ? add_sites(job, record, &sites) :
									   name_sample(job, record);
		if (error)
			break;
	}
	free(sites.at);
	return error;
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
	if (job->samples.nr && serve_samples(job))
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
						       struct kstrobe_buffer *samples, struct kstrobe_batch *batch)
{
	struct kstrobe_process_job *job = malloc(sizeof(*job));

	if (!job || !batch) {
		free(job);
		kstrobe_batch_destroy(batch);
		return NULL;
	}
	*job = (struct kstrobe_process_job) {
		.job = { .run = run, .discard = discard }, .loader = kstrobe_loader_get(loader),
		.process = process, .samples = *samples, .batch = batch,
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
	free(job->descriptions.at);
	free(job->walkable.at);
	free(job->mappings);
	free(job->problem);
	free(job);
}
