/* SPDX-License-Identifier: GPL-2.0-only */
/* Imports what the readers of files find into one profile: merged, filtered and grouped. */
#ifndef KSTROBE_CAPTURE_IMPORTER_H
#define KSTROBE_CAPTURE_IMPORTER_H

#include "capture/copies.h"
#include "capture/filter.h"
#include "capture/merge.h"
#include "capture/slow_calls.h"

/* This stands in place of the number of an event that the filters leave out. */
#define KSTROBE_UNWANTED INT32_MAX
/* Folded stacks get an event of this name when they cannot join one of a capture. */
#define KSTROBE_FOLDED_EVENT "folded"

/* What the filters and the grouping make of one task. */
struct kstrobe_task_choice {
	bool is_known, is_wanted;
	uint32_t name, group;	/* These are strings of the profile. */
};

struct kstrobe_importer {
	struct kstrobe_profile *profile;
	struct kstrobe_load_opts opts;
	struct kstrobe_filter filter;
	struct kstrobe_merge merge;
	struct kstrobe_copies copies;
	/* The owner may set one of these: the first to collect the slow calls and nothing else, the second to go by them. */
	struct kstrobe_slow_calls *finds_slow_calls;
	const struct kstrobe_slow_calls *slow_calls;
	/* For each of the profile's events, all that tells it apart, packed into one string. */
	struct kstrobe_strings event_keys;
	struct kstrobe_strings unwanted;	/* The names of the events that are left out. */
	DECLARE_ARRAY(struct kstrobe_task_choice, tasks);
	struct kstrobe_numbers cpu_groups;	/* For each CPU, its group's string, or zero. */

	/* Adding this to a time of the current capture gives the profile's time. */
	uint64_t shift;
	struct kstrobe_tally boot_shifts;
	/* When the capture after the current file begins, as kstrobe_overlap_begin() takes it. */
	uint64_t next_start;
	/* The counts of folded stacks have been multiplied by this, to make them whole. */
	uint64_t folded_scale;
	uint64_t bytes_read, bytes_in_all;
};

/* @opts may be NULL. Call kstrobe_importer_finish() even after an error. */
int kstrobe_importer_init(struct kstrobe_importer *importer, const struct kstrobe_load_opts *opts);
/* Frees the importer. Hands over the profile unless @error is set or it finds an error itself. */
int kstrobe_importer_finish(struct kstrobe_importer *importer, int error,
			    struct kstrobe_profile **profile);

/* Returns the profile's number for an event, or KSTROBE_UNWANTED, or a negative errno. */
int kstrobe_importer_event(struct kstrobe_importer *importer, const char *name,
			   const struct kstrobe_event_type *type, uint64_t period);

/* These return 0 or a negative errno. */

/* A reader calls this at the start of each capture. */
int kstrobe_importer_start(struct kstrobe_importer *importer, const struct kstrobe_origin *origin,
			   const char *title);
/* The sample's numbers are the profile's. The importer changes it, and sets its bucket's comm. */
int kstrobe_importer_sample(struct kstrobe_importer *importer,
			    struct kstrobe_profile_sample *sample, const uint64_t *values);
/* Takes samples of which only the sum is known. The importer sets the bucket's comm. */
int kstrobe_importer_sum(struct kstrobe_importer *importer, struct kstrobe_bucket bucket,
			 const struct kstrobe_task *task, struct kstrobe_amount amount);

void kstrobe_importer_losses(struct kstrobe_importer *importer, uint64_t time,
			     struct kstrobe_losses *losses);
void kstrobe_importer_progress(struct kstrobe_importer *importer, uint64_t bytes);

#endif
