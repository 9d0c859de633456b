/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names the locations that lie in files. Files become ready in any order, and each location waits
 * only for its own. Where a read has stalled, the location gets such a name as can be had without it.
 */
#ifndef KSTROBE_RESOLVE_FILE_NAMES_H
#define KSTROBE_RESOLVE_FILE_NAMES_H

#include "resolve/dwarf_job.h"
#include "resolve/locations.h"

struct kstrobe_sampled_file {
	uint32_t id;
	struct kstrobe_file *file;
	struct kstrobe_numbers unnamed;		/* locations */
	struct kstrobe_tally strings;		/* for struct kstrobe_naming */
	struct kstrobe_dwarf_job *job;		/* the one that is under way, or NULL */
	bool wants_job;				/* Its locations still wait for that job. */
	bool has_makeshift_names;
};

struct kstrobe_file_names {
	struct kstrobe_file_cache *cache;
	struct kstrobe_profile *profile;
	struct kstrobe_locations *locations;
	struct kstrobe_workers *workers;

	DECLARE_ARRAY(struct kstrobe_sampled_file, files);	/* by id */
	size_t latest;				/* the index of the last one that was used */
	size_t nr_unnamed;			/* locations */
	bool can_improve;			/* A file that stalled has recovered. */
	struct kstrobe_strings without_cfi;	/* the paths of the files in which much code has no CFI */
};

int kstrobe_file_names_init(struct kstrobe_file_names *names, struct kstrobe_file_cache *cache,
			    struct kstrobe_profile *profile, struct kstrobe_locations *locations);
void kstrobe_file_names_deinit(struct kstrobe_file_names *names);

/* These return 0 or a negative errno. */

/* Takes a location that is new. @pid is a process that maps its file, or zero. */
int kstrobe_file_names_add(struct kstrobe_file_names *names, uint32_t location, uint32_t pid);
/* Names the locations that can be named now, and starts the jobs for others. */
int kstrobe_file_names_work(struct kstrobe_file_names *names, uint64_t now);

/* Sleeps for a moment, or until a job has finished. */
void kstrobe_file_names_wait(const struct kstrobe_file_names *names);
/* Call this when the locations are dropped. */
void kstrobe_file_names_forget(struct kstrobe_file_names *names);

#endif
