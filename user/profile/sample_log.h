/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps each of a profile's samples, at about ten bytes a sample, and reads them back. */
#ifndef KSTROBE_PROFILE_SAMPLE_LOG_H
#define KSTROBE_PROFILE_SAMPLE_LOG_H

#include "os/sorter.h"
#include "profile/sample.h"

#define KSTROBE_NR_LOGGED_FIELDS 15

/* A sample in a form that outlasts its epoch. Its bucket's own stack number means nothing. */
struct kstrobe_logged_sample {
	struct kstrobe_profile_sample sample;
	uint64_t stack_id;
	/* These count the buckets of all epochs: the sample's own, and the first of its epoch. */
	uint64_t bucket_id, first_bucket_id;
	const uint64_t *values;
};

struct kstrobe_sample_log {
	struct kstrobe_spill spill;
	uint64_t nr_samples;	/* The sum of the samples' counts. */
	uint64_t last[KSTROBE_NR_LOGGED_FIELDS];
};

void kstrobe_sample_log_init(struct kstrobe_sample_log *log);
void kstrobe_sample_log_deinit(struct kstrobe_sample_log *log);
/* Adds a sample in memory. Returns 0 or -ENOMEM. */
int kstrobe_sample_log_add(struct kstrobe_sample_log *log,
			   const struct kstrobe_logged_sample *logged);

struct kstrobe_sample_reader {
	struct kstrobe_logged_sample current;

	const bool *events;
	bool is_sorted;
	struct kstrobe_sorter sorter;
	uint64_t fields[KSTROBE_NR_LOGGED_FIELDS + KSTROBE_MAX_SAMPLE_VALUES];
	struct kstrobe_spill_reader bytes;
};

/*
 * The samples come in the order in which they were added. @events says for each event whether its
 * samples are wanted, or is NULL for all of them.
 */
void kstrobe_sample_reader_init(struct kstrobe_sample_reader *reader,
				const struct kstrobe_sample_log *log, const bool *events);
void kstrobe_sample_reader_deinit(struct kstrobe_sample_reader *reader);
/* Makes a new reader go by time, then CPU, then event. Returns 0 or a negative errno. */
int kstrobe_sample_reader_sort(struct kstrobe_sample_reader *reader, size_t memory_limit);
/* Sets reader->current. Returns 1, or 0 at the end, or a negative errno. */
int kstrobe_sample_reader_next(struct kstrobe_sample_reader *reader);

#endif
