// SPDX-License-Identifier: GPL-2.0-only
/* Names places in a file that has DWARF, on a thread of its own. */
#include "profile/symbolize.h"
#include "resolve/dwarf_job.h"

static int look_up_all(struct kstrobe_dwarf_job *job, struct kstrobe_naming *naming)
{
	uint32_t frames[KSTROBE_MAX_SCOPES];
	size_t i;

	for (i = 0; i < job->lookups.nr; i++) {
		int nr = kstrobe_object_name(naming, job->lookups.at[i].offset, frames);

		if (nr < 0 || kstrobe_array_push(&job->frames, nr) || kstrobe_array_append(&job->frames, frames, nr))
			return -ENOMEM;
	}
	return 0;
}

static void run(struct kstrobe_job *base)
{
	struct kstrobe_dwarf_job *job = container_of(base, struct kstrobe_dwarf_job, job);
	struct kstrobe_contents *contents = job->file->contents;
	struct kstrobe_tally strings = { 0 };
	struct kstrobe_naming naming;

	kstrobe_naming_init(&naming, contents->object, kstrobe_file_label(job->file), job->names, &strings);
	pthread_mutex_lock(&contents->dwarf_lock);
	job->error = look_up_all(job, &naming);
	pthread_mutex_unlock(&contents->dwarf_lock);
	kstrobe_tally_deinit(&strings);
}

static void discard(struct kstrobe_job *base)
{
	kstrobe_dwarf_job_destroy(container_of(base, struct kstrobe_dwarf_job, job));
}

struct kstrobe_dwarf_job *kstrobe_dwarf_job_create(struct kstrobe_file *file)
{
	struct kstrobe_profile *names = kstrobe_profile_create();
	struct kstrobe_dwarf_job *job = malloc(sizeof(*job));

	if (!names || !job) {
		kstrobe_profile_destroy(names);
		free(job);
		return NULL;
	}
	*job = (struct kstrobe_dwarf_job) {
		.job = { .run = run, .discard = discard }, .file = kstrobe_file_get(file), .names = names,
	};
	return job;
}

void kstrobe_dwarf_job_destroy(struct kstrobe_dwarf_job *job)
{
	kstrobe_file_put(job->file);
	kstrobe_profile_destroy(job->names);
	free(job->lookups.at);
	free(job->frames.at);
	free(job);
}
