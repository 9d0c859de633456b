/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a capture as samples come. A name or a stack is written when a sample first needs it. */
#ifndef KSTROBE_CAPTURE_WRITER_H
#define KSTROBE_CAPTURE_WRITER_H

#include "capture/format.h"
#include "profile/profile.h"

/* Holds the capture's number for each of the profile's items, or zero if it has none yet. */
struct kstrobe_numbering {
	struct kstrobe_numbers of;
	uint32_t last;
};

/* A writer keeps its first error, and writes nothing after that. */
struct kstrobe_writer {
	/* The owner may change these two before the first sample. */
	uint64_t limit;		/* The capture stays within this size, unless it is zero. */
	const struct kstrobe_pairs *stack_table;	/* This is the profile's by default. */

	const struct kstrobe_profile *profile;
	kstrobe_output_fn output;
	void *context;
	int error;
	uint64_t sent;
	bool is_full;		/* The limit has been reached, and further samples are dropped. */

	uint32_t crc;
	struct kstrobe_buffer sealed;
	struct kstrobe_buffer open[KSTROBE_NR_CHUNK_TYPES];
	size_t fitting[KSTROBE_NR_CHUNK_TYPES];	/* This much of each open chunk fits the limit. */
	struct kstrobe_numbering strings, frames, stacks, tasks;
	size_t nr_renamed;
	struct kstrobe_profile_sample last;	/* The sample before, in the open chunk. */
};

/* Writes the header, and the events that the profile has by now. */
void kstrobe_writer_init(struct kstrobe_writer *writer, const struct kstrobe_profile *profile,
			 const struct kstrobe_origin *origin, kstrobe_output_fn output,
			 void *context);
void kstrobe_writer_deinit(struct kstrobe_writer *writer);

void kstrobe_writer_add(struct kstrobe_writer *writer, const struct kstrobe_profile_sample *sample,
			const uint64_t *values);
/* This is quicker than adding each sample of the run, and may take fewer bytes. */
void kstrobe_writer_add_run(struct kstrobe_writer *writer, const struct kstrobe_sample_run *run);
/* Sends out all that the writer holds. @losses are those since the last flush, up to @time. */
void kstrobe_writer_flush(struct kstrobe_writer *writer, uint64_t time,
			  const struct kstrobe_losses *losses);
/*
 * Call this with each kstrobe_profile_end_epoch(), before or after it, but before the next sample.
 */
void kstrobe_writer_forget_stacks(struct kstrobe_writer *writer);
/* Call this just before each kstrobe_profile_forget(). */
void kstrobe_writer_forget_all(struct kstrobe_writer *writer);
/* Flushes for the last time, and ends the capture. Returns 0 or the writer's first error. */
int kstrobe_writer_finish(struct kstrobe_writer *writer, uint64_t time,
			  const struct kstrobe_losses *losses);

#endif
