/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes one recording of several captures: each sample once, and each time off the CPU whole. */
#ifndef KSTROBE_CAPTURE_MERGE_H
#define KSTROBE_CAPTURE_MERGE_H

#include "capture/overlap.h"
#include "profile/readers.h"

/* Receives each sample that is new, and may change it. Returns 0 or a negative errno. */
typedef int (*kstrobe_take_sample_fn)(void *context, struct kstrobe_profile_sample *sample,
				      const uint64_t *values);

/* A time off the CPU that the next one of its task and event may continue. */
struct kstrobe_open_interval {
	struct kstrobe_profile_sample sample;
	uint64_t stack_id;	/* An epoch may end while the interval is open. */
};

struct kstrobe_merge {
	struct kstrobe_profile *profile;
	kstrobe_take_sample_fn take;
	void *context;

	struct kstrobe_overlap overlap;
	/* The current capture's boot, as one of the profile's strings. */
	uint32_t boot;
	uint64_t nr_seen, nr_repeated;	/* These count its samples since its last losses. */

	struct kstrobe_pairs open_keys;	/* Each is a boot with a task, and an event. */
	DECLARE_ARRAY(struct kstrobe_open_interval, open);
	struct kstrobe_stack_reader stacks;
};

void kstrobe_merge_init(struct kstrobe_merge *merge, struct kstrobe_profile *profile,
			kstrobe_take_sample_fn take, void *context);
void kstrobe_merge_deinit(struct kstrobe_merge *merge);

/* These return 0 or a negative errno. Times are the profile's. */

/* Call this at the start of each capture. The times are as for kstrobe_overlap_begin(). */
int kstrobe_merge_begin(struct kstrobe_merge *merge, uint32_t boot, uint64_t start,
			uint64_t next_start);
/* This may change @sample. */
int kstrobe_merge_add(struct kstrobe_merge *merge, struct kstrobe_profile_sample *sample,
		      const uint64_t *values);
/* Hands over the times off the CPU that are still open. */
int kstrobe_merge_finish(struct kstrobe_merge *merge);

/* Losses have no times of their own, so they are taken to overlap as much as the samples do. */
void kstrobe_merge_scale_losses(struct kstrobe_merge *merge, struct kstrobe_losses *losses);

#endif
