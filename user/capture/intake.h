/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes what the readers find into one profile: merged, filtered and grouped. */
#ifndef KSTROBE_CAPTURE_INTAKE_H
#define KSTROBE_CAPTURE_INTAKE_H

#include "capture/copies.h"
#include "capture/filter.h"
#include "capture/merge.h"

/* In place of an event that the filters leave out */
#define KSTROBE_UNWANTED INT32_MAX

struct kstrobe_task_fate {
	bool is_known, is_wanted;
	uint32_t group;
};

struct kstrobe_intake {
	struct kstrobe_profile *profile;
	struct kstrobe_load_opts opts;
	struct kstrobe_filter filter;
	struct kstrobe_merge merge;
	struct kstrobe_copies copies;
	struct kstrobe_pairs events;		/* beside the profile's: a name and a measure */
	struct kstrobe_strings unwanted;	/* the names of the other events */
	DECLARE_ARRAY(struct kstrobe_task_fate, tasks);
	struct kstrobe_numbers cpus;		/* their groups, or zero */

	/* Added to the current capture's times, it gives the profile's. */
	uint64_t shift;
	struct kstrobe_tally shifts;	/* that of each boot */
	/* For the current file, by its own clock: as in kstrobe_overlap_begin() */
	uint64_t next_start;
	uint64_t folded_scale;		/* by which the counts of folded stacks have been multiplied */
	uint64_t bytes_read, bytes_in_all;
};

/* @opts may be NULL. Call kstrobe_intake_finish() even after an error. */
int kstrobe_intake_init(struct kstrobe_intake *intake, const struct kstrobe_load_opts *opts);
/* Hands over the profile, unless there is an @error or it finds one. Returns that. */
int kstrobe_intake_finish(struct kstrobe_intake *intake, int error,
			  struct kstrobe_profile **profile);

/* For the start of each capture. Returns 0 or -ENOMEM. */
int kstrobe_intake_start(struct kstrobe_intake *intake, const struct kstrobe_origin *origin,
			 const char *title);
/* Returns the profile's event, KSTROBE_UNWANTED, or -ENOMEM. */
int kstrobe_intake_event(struct kstrobe_intake *intake, const char *name,
			 enum kstrobe_measure measure);
/* All its numbers are the profile's, and its bucket needs no comm. Returns 0 or -ENOMEM. */
int kstrobe_intake_sample(struct kstrobe_intake *intake, struct kstrobe_profile_sample sample,
			  const uint64_t *values);
void kstrobe_intake_losses(struct kstrobe_intake *intake, uint64_t time,
			   struct kstrobe_losses *losses);
/* For samples of which only the sum is known. Returns 0 or -ENOMEM. */
int kstrobe_intake_sum(struct kstrobe_intake *intake, struct kstrobe_bucket bucket, uint64_t count);

void kstrobe_intake_progress(struct kstrobe_intake *intake, uint64_t bytes);

#endif
