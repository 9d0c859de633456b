/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the stacks and the buckets of all of a profile's epochs, within a fixed bound of memory. */
#ifndef KSTROBE_PROFILE_READERS_H
#define KSTROBE_PROFILE_READERS_H

#include "profile/profile.h"

struct kstrobe_stack_reader {
	struct kstrobe_numbers frames;	/* Those of the stack that was unrolled last, leaf first. */
	const struct kstrobe_profile *profile;
	struct kstrobe_stack_cache cache;
};

void kstrobe_stack_reader_init(struct kstrobe_stack_reader *reader,
			       const struct kstrobe_profile *profile);
void kstrobe_stack_reader_deinit(struct kstrobe_stack_reader *reader);
/* Sets reader->frames. Returns 0 or a negative errno. */
int kstrobe_stack_reader_unroll(struct kstrobe_stack_reader *reader, uint64_t stack_id);
/* Returns the leaf's frame of a stack that is not empty, or a negative errno. */
int kstrobe_stack_reader_leaf(struct kstrobe_stack_reader *reader, uint64_t stack_id);

/* A bucket of any epoch, with what was counted in it. Its own stack number means nothing. */
struct kstrobe_sum {
	struct kstrobe_bucket bucket;
	struct kstrobe_amount amount;
	uint64_t stack_id;
	uint64_t bucket_id;	/* This counts the buckets of all epochs. */
};

/* Appends a sum to the buckets of past epochs, in memory. Returns 0 or -ENOMEM. */
int kstrobe_sum_store(struct kstrobe_spill *spill, const struct kstrobe_sum *sum);

struct kstrobe_sum_reader {
	struct kstrobe_sum current;

	const struct kstrobe_profile *profile;
	const bool *events;
	uint64_t next_id;
	bool is_merged;
	struct kstrobe_sorter merged;
	struct kstrobe_spill_reader bytes;
};

/*
 * The sums come in the order of their first samples, and a stack has one for each epoch that it is
 * in. @events says for each event whether its sums are wanted, or is NULL for all of them.
 */
void kstrobe_sum_reader_init(struct kstrobe_sum_reader *reader,
			     const struct kstrobe_profile *profile, const bool *events);
void kstrobe_sum_reader_deinit(struct kstrobe_sum_reader *reader);
/*
 * Makes a new reader add up the equal buckets of different epochs, so that it gives just the sums
 * that a single epoch would have had. Returns 0 or a negative errno.
 */
int kstrobe_sum_reader_merge(struct kstrobe_sum_reader *reader);
/* Sets reader->current. Returns 1, or 0 at the end, or a negative errno. */
int kstrobe_sum_reader_next(struct kstrobe_sum_reader *reader);

#endif
