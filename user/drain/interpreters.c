// SPDX-License-Identifier: GPL-2.0-only
/* Gives the module an interpreter's layout before its file has been sampled. */
#include "device/device.h"
#include "device/mapped.h"
#include "drain/interpreters.h"

struct search_job {
	struct kstrobe_job job;
	struct kstrobe_loader *loader;
	uint32_t first_id, last_id;
};

int kstrobe_interpreter_search_init(struct kstrobe_interpreter_search *search, struct kstrobe_loader *loader)
{
	*search = (struct kstrobe_interpreter_search) { .loader = loader, .last_id = KSTROBE_FILE_VDSO };
	return kstrobe_workers_create(1, &search->workers);
}

void kstrobe_interpreter_search_deinit(struct kstrobe_interpreter_search *search)
{
	kstrobe_workers_destroy(search->workers);
}

/* Opening every file would cost I/O, so its name decides. Any problem is reported once the file is sampled. */
static void look_at(struct kstrobe_loader *loader, uint32_t id)
{
	char *path = kstrobe_mapped_path(loader->device, id);
	struct kstrobe_image *image;

	if (path && kstrobe_is_named_like_interpreter(path) && !kstrobe_mapped_open(loader->device, id, &image)) {
		if (image->header.e_machine == loader->opts.machine->elf_machine)
			kstrobe_runtime_load_layout(&loader->runtime_files, id, image);
		kstrobe_image_close(image);
	}
	free(path);
}

static void run_job(struct kstrobe_job *job)
{
	const struct search_job *search = container_of(job, struct search_job, job);
	uint32_t id;

	for (id = search->first_id; id <= search->last_id; id++)
		look_at(search->loader, id);
}

static void free_job(struct kstrobe_job *job)
{
	struct search_job *search = container_of(job, struct search_job, job);

	kstrobe_loader_put(search->loader);
	free(search);
}

int kstrobe_interpreter_search_extend(struct kstrobe_interpreter_search *search)
{
	struct kstrobe_ioc_stats stats = { 0 };
	struct search_job *job;
	int error;

	if (!search->loader->wants_scripts || kstrobe_device_call(search->loader->device, KSTROBE_IOC_STATS, &stats) ||
	    stats.last_file_id <= search->last_id)
		return 0;
	job = malloc(sizeof(*job));
	if (!job)
		return kstrobe_no_memory();
	*job = (struct search_job) {
		.job = { .run = run_job, .discard = free_job }, .loader = kstrobe_loader_get(search->loader),
		.first_id = search->last_id + 1, .last_id = stats.last_file_id,
	};
	search->last_id = stats.last_file_id;
	error = kstrobe_workers_submit(search->workers, &job->job);
	if (error)
		free_job(&job->job);
	return error;
}

enum kstrobe_workload kstrobe_interpreter_search_check(struct kstrobe_interpreter_search *search, uint64_t now)
{
	struct kstrobe_job *job;

	while ((job = kstrobe_workers_take(search->workers)))
		free_job(job);
	return kstrobe_workers_check(search->workers, now);
}
