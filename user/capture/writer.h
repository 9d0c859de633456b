/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a capture as it goes. A name or a stack is written when a sample first needs it. */
#ifndef KSTROBE_CAPTURE_WRITER_H
#define KSTROBE_CAPTURE_WRITER_H

#include "capture/format.h"
#include "profile/profile.h"

/* The capture's number for each of the profile's, or zero. They count from one. */
struct kstrobe_numbering {
	struct kstrobe_numbers of;
	uint32_t last;
};

/* Its first error sticks, and nothing is written after that. */
struct kstrobe_writer {
	const struct kstrobe_profile *profile;
	kstrobe_output_fn output;
	void *context;
	int error;
	uint64_t limit;		/* on its size, or zero; the owner sets it */
	uint64_t sent;
	bool is_full;
	size_t sound[KSTROBE_NR_CHUNK_TYPES];	/* how much of each open chunk is known to fit */

	uint32_t crc;
	struct kstrobe_buffer sealed;
	struct kstrobe_buffer open[KSTROBE_NR_CHUNK_TYPES];
	struct kstrobe_numbering strings, frames, stacks, tasks;
	size_t nr_renamed;
	struct kstrobe_numbers path;
	struct kstrobe_profile_sample last;	/* in the open chunk */
};

void kstrobe_writer_init(struct kstrobe_writer *writer, const struct kstrobe_profile *profile,
			 const struct kstrobe_origin *origin, kstrobe_output_fn output,
			 void *context);
void kstrobe_writer_deinit(struct kstrobe_writer *writer);

void kstrobe_writer_add(struct kstrobe_writer *writer, const struct kstrobe_profile_sample *sample,
			const uint64_t *values);
/* Sends out all that it has. @losses are those since the last call, up to @time. */
void kstrobe_writer_flush(struct kstrobe_writer *writer, uint64_t time,
			  const struct kstrobe_losses *losses);
/* From here on, numbers are those of @profile, which has the same events. */
void kstrobe_writer_switch(struct kstrobe_writer *writer, const struct kstrobe_profile *profile);
/* Like a flush, for the last time. Returns 0 or the first error. */
int kstrobe_writer_finish(struct kstrobe_writer *writer, uint64_t time,
			  const struct kstrobe_losses *losses);

#endif
