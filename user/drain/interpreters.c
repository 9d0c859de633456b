// SPDX-License-Identifier: GPL-2.0-only
/* Gives the module an interpreter's layout as soon as a target has mapped its file. */
#include <stdio.h>

#include "device/device.h"
#include "device/mapped.h"
#include "drain/interpreters.h"

struct search_job {
	struct kstrobe_job job;
	struct kstrobe_loader *loader;
	uint32_t id;
};

int kstrobe_interpreter_search_init(struct kstrobe_interpreter_search *search, struct kstrobe_loader *loader)
{
	*search = (struct kstrobe_interpreter_search) { .loader = loader };
	return kstrobe_workers_create(1, &search->workers);
}

void kstrobe_interpreter_search_deinit(struct kstrobe_interpreter_search *search)
{
	kstrobe_workers_destroy(search->workers);
}

int kstrobe_interpreter_search_start(struct kstrobe_interpreter_search *search)
{
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES; i++) {
		struct kstrobe_ioc_file_watch request = { 0 };
		int error;

		if (!kstrobe_runtimes[i]->name_part)
			continue;
		snprintf(request.text, sizeof(request.text), "%s", kstrobe_runtimes[i]->name_part);
		error = kstrobe_device_call(search->loader->device, KSTROBE_IOC_FILE_WATCH, &request);
		if (error)
			return kstrobe_fail(error, "cannot watch for interpreters: %s", strerror(-error));
	}
	return 0;
}

/* Any problem is reported once the file is sampled. */
static void run_job(struct kstrobe_job *job)
{
	const struct search_job *search = container_of(job, struct search_job, job);
	struct kstrobe_image *image;

	if (kstrobe_mapped_open(search->loader->device, search->id, &image))
		return;
	kstrobe_runtime_load_layout(&search->loader->runtime_files, search->id, image);
	kstrobe_image_close(image);
}

static void free_job(struct kstrobe_job *job)
{
	struct search_job *search = container_of(job, struct search_job, job);

	kstrobe_loader_put(search->loader);
	free(search);
}

static int submit(struct kstrobe_interpreter_search *search, uint32_t id)
{
	struct search_job *job = malloc(sizeof(*job));
	int error;

	if (!job)
		return kstrobe_no_memory();
	*job = (struct search_job) {
		.job = { .run = run_job, .discard = free_job }, .loader = kstrobe_loader_get(search->loader), .id = id,
	};
	error = kstrobe_workers_submit(search->workers, &job->job);
	if (error)
		free_job(&job->job);
	return error;
}

int kstrobe_interpreter_search_extend(struct kstrobe_interpreter_search *search)
{
	struct kstrobe_ioc_file request = { 0 };
	int error = 0;

	while (!error && !kstrobe_device_call(search->loader->device, KSTROBE_IOC_FILE_NEXT, &request))
		error = submit(search, request.file_id);
	return error;
}

enum kstrobe_workload kstrobe_interpreter_search_check(struct kstrobe_interpreter_search *search, uint64_t now)
{
	struct kstrobe_job *job;

	while ((job = kstrobe_workers_take(search->workers)))
		free_job(job);
	return kstrobe_workers_check(search->workers, now);
}
