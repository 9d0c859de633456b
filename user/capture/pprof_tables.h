/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the strings, mappings, functions and locations of a pprof file into a profile's strings and frames. */
#ifndef KSTROBE_CAPTURE_PPROF_TABLES_H
#define KSTROBE_CAPTURE_PPROF_TABLES_H

#include "capture/pprof_fields.h"

struct kstrobe_pprof_mapping {
	uint32_t file, build;
	uint64_t start, offset;
};

struct kstrobe_pprof_function {
	uint32_t name, source;
};

/* Each table of ids numbers the entries of the array beside it. */
struct kstrobe_pprof_tables {
	struct kstrobe_profile *profile;
	struct kstrobe_numbers strings;
	struct kstrobe_pairs mapping_ids, function_ids, location_ids;
	DECLARE_ARRAY(struct kstrobe_pprof_mapping, mappings);
	DECLARE_ARRAY(struct kstrobe_pprof_function, functions);
	DECLARE_ARRAY(struct kstrobe_extent, locations);	/* Each is a range of @frames. */
	struct kstrobe_numbers frames;				/* A location has its innermost first. */
};

/* These return a negative errno for an error. */

/* Returns 0. Call kstrobe_pprof_tables_deinit() even after an error. */
int kstrobe_pprof_tables_init(struct kstrobe_pprof_tables *tables, struct kstrobe_profile *profile, const struct kstrobe_spill *file);
void kstrobe_pprof_tables_deinit(struct kstrobe_pprof_tables *tables);

/* Returns the profile's string for an index of the file's. */
int kstrobe_pprof_tables_string(const struct kstrobe_pprof_tables *tables, int64_t index);
/* Appends a location's frames. Returns 0. */
int kstrobe_pprof_tables_unroll(const struct kstrobe_pprof_tables *tables, uint64_t location, struct kstrobe_numbers *frames);

#endif
