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

static int watch(const struct kstrobe_interpreter_search *search, const char *text)
{
	struct kstrobe_ioc_file_watch request = { 0 };
	int error;

	snprintf(request.text, sizeof(request.text), "%s", text);
	error = kstrobe_device_call(search->loader->device, KSTROBE_IOC_FILE_WATCH, &request);
	return error ? kstrobe_fail(error, "cannot watch for files named %s: %s", text, strerror(-error)) : 0;
}

int kstrobe_interpreter_search_start(struct kstrobe_interpreter_search *search)
{
	int error = watch(search, "[vdso") ?: watch(search, "[sigpage]");
	size_t i;

	for (i = 0; i < KSTROBE_NR_RUNTIMES && !error; i++) {
		if (kstrobe_runtimes[i]->name_part)
			error = watch(search, kstrobe_runtimes[i]->name_part);
	}
	return error;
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

int kstrobe_interpreter_search_extend(struct kstrobe_interpreter_search *search, struct kstrobe_file_cache *files)
{
	struct kstrobe_ioc_file request = { 0 };
	int error = 0;

	while (!error && !kstrobe_device_call(search->loader->device, KSTROBE_IOC_FILE_NEXT, &request)) {
		if (request.file_id == KSTROBE_FILE_VDSO || request.file_id >= KSTROBE_FILE_VDSO_32)
			error = kstrobe_file_cache_preload(files, request.file_id, 0);
		else
			error = submit(search, request.file_id);
	}
	return error;
}

enum kstrobe_workload kstrobe_interpreter_search_check(struct kstrobe_interpreter_search *search, uint64_t now)
{
	struct kstrobe_job *job;

	while ((job = kstrobe_workers_take(search->workers)))
		free_job(job);
	return kstrobe_workers_check(search->workers, now);
}
