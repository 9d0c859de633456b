/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbers the distinct frame words, and keeps the profile's frames for each. */
#ifndef KSTROBE_RESOLVE_LOCATIONS_H
#define KSTROBE_RESOLVE_LOCATIONS_H

#include "base/log.h"
#include "base/trie.h"

/* What a kernel function does, as far as that tells who has woken a thread. */
enum kstrobe_kernel_work {
	KSTROBE_WORK_OTHER,
	KSTROBE_WORK_INTERRUPT,		/* It enters one. */
	KSTROBE_WORK_SOFTIRQ,
	KSTROBE_WORK_TIMER,
};

/* A location has several frames if calls were inlined there, and none until it has been named. */
struct kstrobe_location {
	uint32_t frame;			/* its only frame, or else the index of its first in @inlined */
	uint16_t nr_frames;
	bool is_unique;			/* No other location has the same frames. */
	/* The rest is for a location in the kernel. */
	uint8_t starts_function : 1;
	uint8_t is_hook : 1;		/* It is one of our own, or calls them. */
	uint8_t is_trampoline : 1;	/* of a kretprobe */
	uint8_t enters_exception : 1;
	uint8_t work : 4;		/* enum kstrobe_kernel_work */
};

/* A zeroed one is empty. Locations are numbered from 1. */
struct kstrobe_locations {
	struct kstrobe_trie words;	/* Each is a child of the root. */
	DECLARE_ARRAY(struct kstrobe_location, all);	/* one for each of the words */
	struct kstrobe_numbers inlined;
};

/* Leaves it empty. */
void kstrobe_locations_deinit(struct kstrobe_locations *locations);

/* Returns the word's location, or -1. */
static inline int kstrobe_locations_find(const struct kstrobe_locations *locations, uint64_t word)
{
	uint32_t location = locations->words.nr ? kstrobe_trie_find(&locations->words, KSTROBE_TRIE_ROOT, word) : 0;

	return location ? (int)location : -1;
}

/* For a word that is new. Returns its location, or -ENOMEM. */
static inline int kstrobe_locations_add(struct kstrobe_locations *locations, uint64_t word)
{
	uint32_t location;

	if (kstrobe_trie_reserve(&locations->words, 1) || kstrobe_array_reserve(&locations->all, locations->words.room))
		return -ENOMEM;
	location = kstrobe_trie_add(&locations->words, KSTROBE_TRIE_ROOT, word);
	if (!location)
		return -ENOMEM;
	locations->all.at[location] = (struct kstrobe_location) { 0 };
	return (int)location;
}

int kstrobe_location_set_inlined(struct kstrobe_locations *locations, uint32_t location, const uint32_t *frames,
				 size_t nr);

/* The outermost frame comes first. Returns 0 or -ENOMEM. */
static inline int kstrobe_location_set_frames(struct kstrobe_locations *locations, uint32_t location, const uint32_t *frames,
					      size_t nr)
{
	if (nr != 1)
		return kstrobe_location_set_inlined(locations, location, frames, nr);
	locations->all.at[location].frame = *frames;
	locations->all.at[location].nr_frames = 1;
	return 0;
}

static inline uint64_t kstrobe_location_word(const struct kstrobe_locations *locations, uint32_t location)
{
	return locations->words.at[location].label;
}

static inline const uint32_t *kstrobe_location_frames(const struct kstrobe_locations *locations, uint32_t location)
{
	const struct kstrobe_location *entry = &locations->all.at[location];

	return entry->nr_frames > 1 ? &locations->inlined.at[entry->frame] : &entry->frame;
}

#endif
