/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a profile in parts that each stand alone, since a server takes only so much in one request. */
#ifndef KSTROBE_OUTPUT_PART_H
#define KSTROBE_OUTPUT_PART_H

#include "output/measure.h"
#include "output/task_sums.h"

#define KSTROBE_PART_ID_SIZE 16

/* A part ends with the sum that takes it to either limit. */
struct kstrobe_part {
	const struct kstrobe_view *view;	/* This comes from kstrobe_measure_view(). */
	struct kstrobe_task_sums *sums;		/* The writer takes sums from the current one on. */
	size_t max_sums, max_bytes;		/* The bytes are counted before compression. */
	const uint8_t *id;			/* A request has KSTROBE_PART_ID_SIZE random bytes, and a file NULL. */

	/* The writer sets these. */
	size_t nr_sums;
	uint64_t nr_samples;
};

static inline bool kstrobe_part_goes_on(const struct kstrobe_part *part, uint64_t bytes)
{
	return part->sums->has_current && part->nr_sums < part->max_sums && bytes < part->max_bytes;
}

/* All of these return 0 or a negative errno, and leave errors of the stream to the stream. */

/* Moves past a sum that has been written. */
static inline int kstrobe_part_advance(struct kstrobe_part *part)
{
	part->nr_sums++;
	part->nr_samples += part->sums->current.sum.amount.count;
	return kstrobe_task_sums_next(part->sums);
}

int kstrobe_otlp_write_part(struct kstrobe_part *part, FILE *to);
/* The sums are all of @measure. The part is compressed, and leaves the tags of the whole profile to its caller. */
int kstrobe_pprof_write_part(struct kstrobe_part *part, const struct kstrobe_measure *measure, FILE *to);

#endif
