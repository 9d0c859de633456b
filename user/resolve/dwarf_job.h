/* SPDX-License-Identifier: GPL-2.0-only */
/* Names places in a file that has DWARF, which can take seconds to read, on a thread of its own. */
#ifndef KSTROBE_RESOLVE_DWARF_JOB_H
#define KSTROBE_RESOLVE_DWARF_JOB_H

#include "drain/file_cache.h"
#include "profile/profile.h"

struct kstrobe_dwarf_lookup {
	uint32_t location;
	uint32_t offset;	/* in the file */
};

struct kstrobe_dwarf_job {
	struct kstrobe_job job;
	struct kstrobe_file *file;
	DECLARE_ARRAY(struct kstrobe_dwarf_lookup, lookups);	/* The job only reads these. */

	/* The results. For each lookup, @frames has a count and then so many frames of @names. */
	int error;
	struct kstrobe_profile *names;
	struct kstrobe_numbers frames;
};

/* @file is ready, and has contents. Returns NULL without memory. */
struct kstrobe_dwarf_job *kstrobe_dwarf_job_create(struct kstrobe_file *file);
void kstrobe_dwarf_job_destroy(struct kstrobe_dwarf_job *job);

/* Returns the name that a file has in a profile. */
static inline const char *kstrobe_file_label(const struct kstrobe_file *file)
{
	const char *path = kstrobe_file_path(file);

	return path ? path : KSTROBE_UNKNOWN_NAME;
}

#endif
