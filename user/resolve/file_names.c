// SPDX-License-Identifier: GPL-2.0-only
/* Names the locations that lie in files. */
#include <poll.h>

#include "profile/symbolize.h"
#include "resolve/file_names.h"

/* The DWARF of this many files is read at once, apart from those that are blocked. */
#define MAX_BUSY	2
#define MAX_WITHOUT_CFI	256
#define WAIT_MS		20

int kstrobe_file_names_init(struct kstrobe_file_names *names, struct kstrobe_file_cache *cache,
			    struct kstrobe_profile *profile, struct kstrobe_locations *locations)
{
	*names = (struct kstrobe_file_names) { .cache = cache, .profile = profile, .locations = locations };
	return kstrobe_workers_create(MAX_BUSY, &names->workers);
}

static void release_file(struct kstrobe_sampled_file *sampled)
{
	kstrobe_file_put(sampled->file);
	kstrobe_tally_deinit(&sampled->strings);
	free(sampled->unnamed.at);
}

void kstrobe_file_names_deinit(struct kstrobe_file_names *names)
{
	kstrobe_workers_destroy(names->workers);
	while (names->files.nr)
		release_file(&names->files.at[--names->files.nr]);
	free(names->files.at);
	kstrobe_strings_deinit(&names->without_cfi);
}

void kstrobe_file_names_forget(struct kstrobe_file_names *names)
{
	size_t i;

	for (i = 0; i < names->files.nr; i++) {
		struct kstrobe_sampled_file *sampled = &names->files.at[i];

		kstrobe_tally_deinit(&sampled->strings);
		sampled->strings = (struct kstrobe_tally) { 0 };
		sampled->unnamed.nr = 0;
		sampled->wants_job = false;
		sampled->has_makeshift_names = false;
	}
	names->nr_unnamed = 0;
	names->can_improve = false;
}

/* Returns NULL after an error. */
static noinline struct kstrobe_sampled_file *find_or_add(struct kstrobe_file_names *names, uint32_t id, uint32_t pid)
{
	size_t rank = kstrobe_array_rank(&names->files, id, id);
	struct kstrobe_file *file;

	if (rank && names->files.at[rank - 1].id == id) {
		names->latest = rank - 1;
		return &names->files.at[rank - 1];
	}
	if (kstrobe_array_reserve(&names->files, names->files.nr + 1))
		return NULL;
	file = kstrobe_file_cache_get(names->cache, id, pid);
	if (!file)
		return NULL;
	memmove(&names->files.at[rank + 1], &names->files.at[rank], (names->files.nr - rank) * sizeof(*names->files.at));
	names->files.at[rank] = (struct kstrobe_sampled_file) { .id = id, .file = file };
	names->files.nr++;
	names->latest = rank;
	return &names->files.at[rank];
}

int kstrobe_file_names_add(struct kstrobe_file_names *names, uint32_t location, uint32_t pid)
{
	uint32_t id = KSTROBE_FRAME_FILE_ID(kstrobe_location_word(names->locations, location));
	struct kstrobe_sampled_file *sampled;

	if (names->latest < names->files.nr && names->files.at[names->latest].id == id)
		sampled = &names->files.at[names->latest];
	else
		sampled = find_or_add(names, id, pid);
	if (!sampled || kstrobe_array_push(&sampled->unnamed, location))
		return -ENOMEM;
	names->nr_unnamed++;
	return 0;
}

static uint32_t offset_of(const struct kstrobe_file_names *names, uint32_t location)
{
	return KSTROBE_FRAME_OFFSET(kstrobe_location_word(names->locations, location));
}

/* This reads nothing. Without @object, a name is the file's with an offset. */
static int name_by_symbols(struct kstrobe_file_names *names, struct kstrobe_sampled_file *sampled,
			   struct kstrobe_object *object)
{
	uint32_t frames[KSTROBE_MAX_SCOPES];
	struct kstrobe_naming naming;

	kstrobe_naming_init(&naming, object, kstrobe_file_label(sampled->file), names->profile, &sampled->strings);
	naming.symbols_only = true;
	for (; sampled->unnamed.nr; sampled->unnamed.nr--, names->nr_unnamed--) {
		uint32_t location = sampled->unnamed.at[sampled->unnamed.nr - 1];
		int nr = kstrobe_object_name(&naming, offset_of(names, location), frames);

		if (nr < 0 || kstrobe_location_set_frames(names->locations, location, frames, nr))
			return -ENOMEM;
		names->locations->all.at[location].is_unique = naming.is_first;
	}
	return 0;
}

static int start_job(struct kstrobe_file_names *names, struct kstrobe_sampled_file *sampled)
{
	struct kstrobe_dwarf_job *job = kstrobe_dwarf_job_create(sampled->file);
	int error = job ? kstrobe_array_reserve(&job->lookups, sampled->unnamed.nr) : kstrobe_no_memory();

	while (!error && job->lookups.nr < sampled->unnamed.nr) {
		uint32_t location = sampled->unnamed.at[job->lookups.nr];

		job->lookups.at[job->lookups.nr++] =
			(struct kstrobe_dwarf_lookup) { .location = location, .offset = offset_of(names, location) };
	}
	if (!error)
		error = kstrobe_workers_submit(names->workers, &job->job);
	if (error) {
		if (job)
			kstrobe_dwarf_job_destroy(job);
		return error;
	}
	sampled->job = job;
	sampled->wants_job = true;
	sampled->unnamed.nr = 0;
	return 0;
}

static int take_names(struct kstrobe_file_names *names, const struct kstrobe_dwarf_job *job)
{
	const uint32_t *next = job->frames.at;
	uint32_t frames[KSTROBE_MAX_SCOPES];
	size_t i, j;

	if (job->error)
		return kstrobe_no_memory();
	for (i = 0; i < job->lookups.nr; i++, names->nr_unnamed--) {
		size_t nr = *next++;

		for (j = 0; j < nr; j++) {
			int frame = kstrobe_profile_copy_frame(names->profile, job->names, *next++);

			if (frame < 0)
				return frame;
			frames[j] = frame;
		}
		if (kstrobe_location_set_frames(names->locations, job->lookups.at[i].location, frames, nr))
			return -ENOMEM;
	}
	return 0;
}

static int collect_jobs(struct kstrobe_file_names *names)
{
	struct kstrobe_job *base;
	int error = 0;

	while (!error && (base = kstrobe_workers_take(names->workers))) {
		struct kstrobe_dwarf_job *job = container_of(base, struct kstrobe_dwarf_job, job);
		struct kstrobe_sampled_file *sampled = &names->files.at[kstrobe_array_rank(&names->files, id, job->file->id) - 1];

		if (sampled->wants_job)
			error = take_names(names, job);
		sampled->job = NULL;
		sampled->wants_job = false;
		kstrobe_dwarf_job_destroy(job);
	}
	return error;
}

/* The locations of a job that has stalled are taken back. */
static int name_without_job(struct kstrobe_file_names *names, struct kstrobe_sampled_file *sampled)
{
	size_t i;

	for (i = 0; sampled->wants_job && i < sampled->job->lookups.nr; i++) {
		if (kstrobe_array_push(&sampled->unnamed, sampled->job->lookups.at[i].location))
			return -ENOMEM;
	}
	if (sampled->wants_job)
		kstrobe_warn("%s: reading its DWARF has stalled, so its frames have no lines or inlined calls",
			     kstrobe_file_name(sampled->file));
	sampled->wants_job = false;
	sampled->has_makeshift_names |= sampled->unnamed.nr;
	return name_by_symbols(names, sampled, sampled->file->contents->object);
}

static int note_lack_of_cfi(struct kstrobe_file_names *names, const struct kstrobe_file *file)
{
	const struct kstrobe_table *table = file->contents ? file->contents->object->table : NULL;

	if (!table || !table->lacks_cfi || !file->path || *file->path == '[' ||
	    names->without_cfi.copies.nr >= MAX_WITHOUT_CFI)
		return 0;
	return kstrobe_strings_add(&names->without_cfi, file->path) < 0 ? -ENOMEM : 0;
}

static int work_on_file(struct kstrobe_file_names *names, struct kstrobe_sampled_file *sampled, uint64_t now)
{
	struct kstrobe_file *file = sampled->file;
	int state = file->state;

	if (sampled->job)
		return sampled->job->job.is_stalled ? name_without_job(names, sampled) : 0;
	names->can_improve |= sampled->has_makeshift_names && state == KSTROBE_FILE_READY;
	if (!sampled->unnamed.nr || state == KSTROBE_FILE_LOADING)
		return 0;
	if (state == KSTROBE_FILE_STALLED) {
		sampled->has_makeshift_names = true;
		return name_by_symbols(names, sampled, NULL);
	}

	file->last_needed = now;
	if (note_lack_of_cfi(names, file))
		return -ENOMEM;
	if (file->contents && kstrobe_object_may_have_lines(file->contents->object))
		return start_job(names, sampled);
	return name_by_symbols(names, sampled, file->contents ? file->contents->object : NULL);
}

int kstrobe_file_names_work(struct kstrobe_file_names *names, uint64_t now)
{
	int error = collect_jobs(names);
	size_t i, kept = 0;

	kstrobe_workers_check(names->workers, now);
	for (i = 0; i < names->files.nr; i++) {
		struct kstrobe_sampled_file *sampled = &names->files.at[i];

		if (!error)
			error = work_on_file(names, sampled, now);
		if (sampled->file->is_pruned && !sampled->unnamed.nr && !sampled->job)
			release_file(sampled);
		else if (kept++ != i)
			names->files.at[kept - 1] = *sampled;
	}
	names->files.nr = kept;
	return error;
}

void kstrobe_file_names_wait(const struct kstrobe_file_names *names)
{
	poll(&(struct pollfd) { .fd = kstrobe_workers_fd(names->workers), .events = POLLIN }, 1, WAIT_MS);
}
