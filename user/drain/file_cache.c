// SPDX-License-Identifier: GPL-2.0-only
/* The session's files by their ids. The cache has each file read, and keeps its table in the kernel. */
#include <inttypes.h>
#include <unistd.h>

#include "device/device.h"
#include "device/mapped.h"
#include "drain/file_cache.h"
#include "unwind/lookup.h"

/* Between two uploads of one table, samples are deferred, which costs less than thrashing. */
#define UPLOAD_INTERVAL		NSEC_PER_SEC
/* A file outlives its last mapping by this long, in case its program runs again. */
#define PRUNE_DELAY		(2 * NSEC_PER_SEC)
/* An installed one may stay for this long, which is checked less often. */
#define SPARED_DELAY		(300 * NSEC_PER_SEC)
#define SPARED_INTERVAL		(30 * NSEC_PER_SEC)
/* A large table takes much memory to compile, so each further one at a time needs this much RAM. */
#define RAM_FOR_A_COMPILER	(1ULL << 30)
#define MAX_COMPILERS		4

int kstrobe_file_cache_init(struct kstrobe_file_cache *cache, struct kstrobe_loader *loader,
			    uint64_t table_budget)
{
	uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	int error;

	*cache = (struct kstrobe_file_cache) {
		.loader = loader, .table_budget = table_budget, .lock = PTHREAD_MUTEX_INITIALIZER,
	};
	error = kstrobe_table_create_empty(loader->opts.machine, &cache->empty_table);
	if (error)
		return error;
	return kstrobe_workers_create(MIN(1 + ram / RAM_FOR_A_COMPILER, MAX_COMPILERS), &cache->workers);
}

void kstrobe_file_cache_deinit(struct kstrobe_file_cache *cache)
{
	kstrobe_workers_destroy(cache->workers);
	while (cache->files.nr)
		kstrobe_file_put(cache->files.at[--cache->files.nr].file);
	free(cache->files.at);
	kstrobe_table_destroy(cache->empty_table);
	kstrobe_strings_deinit(&cache->warned);
	pthread_mutex_destroy(&cache->lock);
}

void kstrobe_file_put(struct kstrobe_file *file)
{
	if (!file || --file->references)
		return;
	kstrobe_contents_put(file->contents);
	kstrobe_loader_put(file->loader);
	free(file->problem);
	free(file->path);
	free(file);
}

/* Reading */

static void read_file(struct kstrobe_job *job)
{
	struct kstrobe_file *file = container_of(job, struct kstrobe_file, job);
	int error;

	/* This pairs with kstrobe_file_path(). */
	__atomic_store_n(&file->path, kstrobe_mapped_path(file->loader->device, file->id), __ATOMIC_RELEASE);
	/* The thread's last error is that of an earlier file. */
	kstrobe_set_error("%s", "");
	error = kstrobe_loader_read(file->loader, file->id, file->pid, file->path, &file->contents, &file->problem);
	if (error) {
		free(file->problem);
		file->problem = strdup(*kstrobe_last_error() ? kstrobe_last_error() : strerror(-error));
	}
}

static void put_job(struct kstrobe_job *job)
{
	kstrobe_file_put(container_of(job, struct kstrobe_file, job));
}

/* The caller holds the lock. The cache has one reference to the new file, and its job has another. */
static struct kstrobe_file *add_file(struct kstrobe_file_cache *cache, size_t index, uint32_t id, uint32_t pid)
{
	struct kstrobe_file *file;

	if (kstrobe_array_reserve(&cache->files, cache->files.nr + 1))
		return NULL;
	file = malloc(sizeof(*file));
	if (!file) {
		kstrobe_no_memory();
		return NULL;
	}
	*file = (struct kstrobe_file) {
		.id = id, .references = 2, .last_needed = kstrobe_now(), .pid = pid,
		.job = { .run = read_file, .discard = put_job }, .loader = kstrobe_loader_get(cache->loader),
		.first_needed = cache->resolved_before,
	};
	if (kstrobe_workers_submit(cache->workers, &file->job)) {
		kstrobe_loader_put(file->loader);
		free(file);
		return NULL;
	}
	memmove(&cache->files.at[index + 1], &cache->files.at[index],
		(cache->files.nr - index) * sizeof(*cache->files.at));
	cache->files.at[index] = (struct kstrobe_file_slot) { .id = id, .file = file };
	cache->files.nr++;
	return file;
}

struct kstrobe_file *kstrobe_file_cache_get(struct kstrobe_file_cache *cache, uint32_t id, uint32_t pid)
{
	struct kstrobe_file *file;
	size_t rank;

	pthread_mutex_lock(&cache->lock);
	rank = kstrobe_array_rank(&cache->files, id, id);
	if (rank && cache->files.at[rank - 1].id == id)
		file = cache->files.at[rank - 1].file;
	else
		file = add_file(cache, rank, id, pid);
	if (file)
		kstrobe_file_get(file);
	pthread_mutex_unlock(&cache->lock);
	return file;
}

int kstrobe_file_cache_preload(struct kstrobe_file_cache *cache, uint32_t id, uint32_t pid)
{
	struct kstrobe_file *file = kstrobe_file_cache_get(cache, id, pid);

	if (!file)
		return -ENOMEM;
	kstrobe_file_put(file);
	return 0;
}

/* A program that runs again and again is named in one warning. */
static bool is_first_warning(struct kstrobe_file_cache *cache, const struct kstrobe_file *file)
{
	size_t before = cache->warned.copies.nr;

	return kstrobe_strings_add(&cache->warned, kstrobe_file_name(file)) == (int)before;
}

static const struct kstrobe_table *own_table(const struct kstrobe_file *file)
{
	return file->contents ? file->contents->object->table : NULL;
}

size_t kstrobe_file_cache_collect(struct kstrobe_file_cache *cache, uint64_t now)
{
	struct kstrobe_job *job;
	size_t nr;

	for (nr = 0; (job = kstrobe_workers_take(cache->workers)); nr++) {
		struct kstrobe_file *file = container_of(job, struct kstrobe_file, job);

		if (file->problem && is_first_warning(cache, file))
			kstrobe_warn("%s: %s%s", kstrobe_file_name(file), file->problem,
				     own_table(file) ? "" : "; stacks are cut there");
		file->state = KSTROBE_FILE_READY;
		kstrobe_file_cache_use_table(cache, file, now);
		kstrobe_file_put(file);
	}
	return nr;
}

enum kstrobe_workload kstrobe_file_cache_check(struct kstrobe_file_cache *cache, uint64_t now)
{
	enum kstrobe_workload workload = kstrobe_workers_check(cache->workers, now);
	size_t i;

	if (workload == KSTROBE_WORKLOAD_NONE)
		return workload;
	pthread_mutex_lock(&cache->lock);
	for (i = 0; i < cache->files.nr; i++) {
		struct kstrobe_file *file = cache->files.at[i].file;

		if (file->state != KSTROBE_FILE_READY)
			file->state = file->job.is_stalled ? KSTROBE_FILE_STALLED : KSTROBE_FILE_LOADING;
	}
	pthread_mutex_unlock(&cache->lock);
	return workload;
}

void kstrobe_file_cache_warn_of_stalled(struct kstrobe_file_cache *cache)
{
	size_t i;

	pthread_mutex_lock(&cache->lock);
	for (i = 0; i < cache->files.nr; i++) {
		const struct kstrobe_file *file = cache->files.at[i].file;

		if (file->state == KSTROBE_FILE_STALLED && is_first_warning(cache, file))
			kstrobe_warn("%s: its file system does not answer; stacks are cut there", kstrobe_file_name(file));
	}
	pthread_mutex_unlock(&cache->lock);
}

/* Tables */

/* The kernel's walks are not seen here, so a file counts as needed when it is in a new or a deferred stack. */
static bool evict_one(struct kstrobe_file_cache *cache)
{
	struct kstrobe_file *victim = NULL;
	struct kstrobe_ioc_file request;
	size_t i;

	pthread_mutex_lock(&cache->lock);
	for (i = 0; i < cache->files.nr; i++) {
		struct kstrobe_file *file = cache->files.at[i].file;

		if (file->is_uploaded && (!victim || file->last_needed < victim->last_needed))
			victim = file;
	}
	pthread_mutex_unlock(&cache->lock);
	if (!victim)
		return false;
	victim->is_uploaded = false;
	request = (struct kstrobe_ioc_file) { .file_id = victim->id };
	kstrobe_device_call(cache->loader->device, KSTROBE_IOC_TABLE_DROP, &request);
	return true;
}

/* A table that stays out of the kernel costs time but no stacks, since its samples are deferred. */
static void upload(struct kstrobe_file_cache *cache, struct kstrobe_file *file,
		   const struct kstrobe_table_header *table)
{
	int error;

	file->is_too_large = kstrobe_table_size(table) > cache->table_budget;
	if (file->is_too_large) {
		if (is_first_warning(cache, file))
			kstrobe_warn("%s: its table alone is over the limit of %" PRIu64
				     " bytes (table-memory), so its samples cost more",
				     kstrobe_file_name(file), cache->table_budget);
		return;
	}
	do {
		error = kstrobe_device_table_load(cache->loader->device, file->id, table);
	} while (error == -ENOSPC && evict_one(cache));
	file->is_uploaded = !error;
	if (error && error != -ENOENT && is_first_warning(cache, file))
		kstrobe_warn("%s: the module refused its table: %s", kstrobe_file_name(file), strerror(-error));
}

const struct kstrobe_table_header *kstrobe_file_cache_use_table(struct kstrobe_file_cache *cache,
								struct kstrobe_file *file, uint64_t now)
{
	const struct kstrobe_table *table = own_table(file) ? own_table(file) : cache->empty_table;

	file->last_needed = now;
	if (!file->is_uploaded && !file->is_too_large && now >= file->next_upload) {
		file->next_upload = now + UPLOAD_INTERVAL;
		upload(cache, file, table->data);
	}
	return table->data;
}

/* Pruning */

static void remove_file(struct kstrobe_file_cache *cache, uint32_t id)
{
	struct kstrobe_file *file = NULL;
	size_t rank;

	pthread_mutex_lock(&cache->lock);
	rank = kstrobe_array_rank(&cache->files, id, id);
	if (rank && cache->files.at[rank - 1].id == id && cache->files.at[rank - 1].file->state == KSTROBE_FILE_READY) {
		file = cache->files.at[rank - 1].file;
		file->is_pruned = true;
		memmove(&cache->files.at[rank - 1], &cache->files.at[rank],
			(cache->files.nr - rank) * sizeof(*cache->files.at));
		cache->files.nr--;
	}
	pthread_mutex_unlock(&cache->lock);
	kstrobe_file_put(file);
}

/* The module must keep a file that is still being read. Returns the time before which it can prune. */
static uint64_t find_horizon(struct kstrobe_file_cache *cache, uint64_t resolved_before)
{
	uint64_t horizon = resolved_before;
	size_t i;

	pthread_mutex_lock(&cache->lock);
	cache->resolved_before = resolved_before;
	for (i = 0; i < cache->files.nr; i++) {
		if (cache->files.at[i].file->state == KSTROBE_FILE_LOADING)
			horizon = MIN(horizon, cache->files.at[i].file->first_needed);
	}
	pthread_mutex_unlock(&cache->lock);
	return horizon - MIN(horizon, PRUNE_DELAY);
}

static void prune(struct kstrobe_file_cache *cache, uint64_t before, uint32_t flags)
{
	uint32_t i, ids[64];
	struct kstrobe_ioc_file_prune request = {
		.flags = flags, .before = before, .ids = (uintptr_t)ids, .max_ids = ARRAY_SIZE(ids),
	};

	do {
		if (kstrobe_device_call(cache->loader->device, KSTROBE_IOC_FILE_PRUNE, &request))
			return;
		for (i = 0; i < request.nr_ids; i++)
			remove_file(cache, ids[i]);
	} while (request.nr_ids == request.max_ids);
}

void kstrobe_file_cache_prune(struct kstrobe_file_cache *cache, uint64_t resolved_before)
{
	uint64_t horizon = find_horizon(cache, resolved_before);

	prune(cache, horizon, KSTROBE_PRUNE_SPARE_INSTALLED);
	if (horizon < cache->last_full_prune + SPARED_INTERVAL)
		return;
	cache->last_full_prune = horizon;
	prune(cache, horizon - MIN(horizon, SPARED_DELAY), 0);
}
