/* SPDX-License-Identifier: GPL-2.0-only */
/* The session's files by their ids. The cache has each file read, and keeps its table in the kernel. */
#ifndef KSTROBE_DRAIN_FILE_CACHE_H
#define KSTROBE_DRAIN_FILE_CACHE_H

#include "drain/loader.h"
#include "drain/workers.h"

enum kstrobe_file_state {
	KSTROBE_FILE_LOADING,
	KSTROBE_FILE_STALLED,	/* It is not worth waiting for, though it may yet become ready. */
	KSTROBE_FILE_READY,	/* It has been read, well or not. */
};

struct kstrobe_file {
	uint32_t id;
	atomic_uint references;
	atomic_int state;		/* enum kstrobe_file_state */
	atomic_bool is_pruned;		/* No later record names it. */
	atomic_ullong last_needed;
	char *path;			/* Read this with kstrobe_file_path(). */
	struct kstrobe_contents *contents;	/* This is constant once the file is ready. It may be NULL. */

	/* These belong to the job that reads the file, until that is collected. */
	struct kstrobe_job job;
	struct kstrobe_loader *loader;
	uint32_t pid;
	char *problem;

	/* These belong to the drain's thread. */
	uint64_t first_needed;		/* No record that names the file is older. */
	uint64_t next_upload;
	bool is_uploaded;
	bool is_too_large;		/* Its table alone is over the kernel's budget. */
};

struct kstrobe_file_slot {
	uint32_t id;
	struct kstrobe_file *file;
};

struct kstrobe_file_cache {
	struct kstrobe_loader *loader;
	struct kstrobe_workers *workers;
	uint64_t table_budget;
	struct kstrobe_table *empty_table;
	struct kstrobe_strings warned;		/* paths; only the drain's thread uses them */
	uint64_t last_full_prune;		/* its horizon; likewise */

	pthread_mutex_t lock;			/* This guards the rest. */
	DECLARE_ARRAY(struct kstrobe_file_slot, files);	/* by id */
	uint64_t resolved_before;
};

int kstrobe_file_cache_init(struct kstrobe_file_cache *cache, struct kstrobe_loader *loader,
			    uint64_t table_budget);
void kstrobe_file_cache_deinit(struct kstrobe_file_cache *cache);

/*
 * Any thread may call these. A file that is new starts to be read. @pid is a process that maps it, or
 * zero. The first returns a reference, or NULL after an error.
 */
struct kstrobe_file *kstrobe_file_cache_get(struct kstrobe_file_cache *cache, uint32_t id, uint32_t pid);
int kstrobe_file_cache_preload(struct kstrobe_file_cache *cache, uint32_t id, uint32_t pid);

static inline struct kstrobe_file *kstrobe_file_get(struct kstrobe_file *file)
{
	file->references++;
	return file;
}

/* @file may be NULL. */
void kstrobe_file_put(struct kstrobe_file *file);

/* Returns NULL if the path is not known. The job sets it once, before it opens the file. */
static inline const char *kstrobe_file_path(const struct kstrobe_file *file)
{
	return __atomic_load_n(&file->path, __ATOMIC_ACQUIRE);
}

static inline const char *kstrobe_file_name(const struct kstrobe_file *file)
{
	const char *path = kstrobe_file_path(file);

	return path ? path : "a mapped file";
}

/* The rest is for the drain's thread. */

/* Marks the files that have been read as ready, and uploads their tables. Returns how many there were. */
size_t kstrobe_file_cache_collect(struct kstrobe_file_cache *cache, uint64_t now);
/* Marks the files whose reads have stalled. */
enum kstrobe_workload kstrobe_file_cache_check(struct kstrobe_file_cache *cache, uint64_t now);
/*
 * Returns a ready file's table, which is empty if the file has none. If the kernel lacks the table,
 * this uploads it, in place of others if need be.
 */
const struct kstrobe_table_header *kstrobe_file_cache_use_table(struct kstrobe_file_cache *cache,
								struct kstrobe_file *file, uint64_t now);
/* Lets go of the files that nothing has mapped for a while. Every record before @resolved_before has been dealt with. */
void kstrobe_file_cache_prune(struct kstrobe_file_cache *cache, uint64_t resolved_before);
/* Call this once the recording has stopped, and will no longer wait for those files. */
void kstrobe_file_cache_warn_of_stalled(struct kstrobe_file_cache *cache);

#endif
