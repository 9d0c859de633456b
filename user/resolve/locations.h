/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers the distinct frame words, and keeps the profile's frames for each. */
#ifndef KSTROBE_RESOLVE_LOCATIONS_H
#define KSTROBE_RESOLVE_LOCATIONS_H

#include "base/pairs.h"

/* What a kernel function does, as far as that tells who has woken a thread. */
enum kstrobe_kernel_work {
	KSTROBE_WORK_OTHER,
	KSTROBE_WORK_INTERRUPT,		/* It enters one. */
	KSTROBE_WORK_SOFTIRQ,
	KSTROBE_WORK_TIMER,
};

/* A location has several frames if calls were inlined there, and none until it has been named. */
struct kstrobe_location {
	uint32_t first_frame, nr_frames;
	bool starts_function;	/* It is the first byte of a kernel function. */
	bool is_unique;		/* No other location has the same frames. */
	uint8_t work;		/* enum kstrobe_kernel_work */
};

/* A zeroed one is empty. */
struct kstrobe_locations {
	struct kstrobe_pairs words;
	DECLARE_ARRAY(struct kstrobe_location, all);	/* one for each of the words */
	struct kstrobe_numbers frames;
};

/* Leaves it empty. */
void kstrobe_locations_deinit(struct kstrobe_locations *locations);

/* Returns the word's location, or -1. */
static inline int kstrobe_locations_find(const struct kstrobe_locations *locations, uint64_t word)
{
	return kstrobe_pairs_find(&locations->words, word, 0);
}

/* For a word that is new. Returns its location, or -ENOMEM. */
int kstrobe_locations_add(struct kstrobe_locations *locations, uint64_t word);
/* The outermost frame comes first. Returns 0 or -ENOMEM. */
int kstrobe_location_set_frames(struct kstrobe_locations *locations, uint32_t location, const uint32_t *frames,
				size_t nr);

static inline uint64_t kstrobe_location_word(const struct kstrobe_locations *locations, uint32_t location)
{
	return locations->words.at[location].a;
}

static inline const uint32_t *kstrobe_location_frames(const struct kstrobe_locations *locations, uint32_t location)
{
	return &locations->frames.at[locations->all.at[location].first_frame];
}

#endif
