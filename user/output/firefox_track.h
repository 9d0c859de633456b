/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables of one track of the Firefox Profiler, which calls it a thread. Each track has its own frames and strings. */
#ifndef KSTROBE_OUTPUT_FIREFOX_TRACK_H
#define KSTROBE_OUTPUT_FIREFOX_TRACK_H

#include "output/columns.h"
#include "output/view.h"
#include "profile/readers.h"

/* What all tracks share */
struct kstrobe_firefox {
	const struct kstrobe_view *view;
	FILE *to;
	int error;			/* The first one is kept. The numbers that are given after it mean nothing. */
	uint64_t max_sleep;		/* A longer time off the CPU is cut into several samples. */
	struct kstrobe_pairs libraries;	/* a file and a build */
	struct kstrobe_stack_reader stacks;
};

enum kstrobe_firefox_table {
	KSTROBE_FIREFOX_SAMPLES, KSTROBE_FIREFOX_MARKERS, KSTROBE_FIREFOX_STACKS, KSTROBE_FIREFOX_FRAMES,
	KSTROBE_FIREFOX_FUNCTIONS, KSTROBE_FIREFOX_RESOURCES, KSTROBE_FIREFOX_NR_TABLES
};

struct kstrobe_firefox_track {
	struct kstrobe_firefox *shared;
	uint32_t event;			/* of its first sample */
	uint64_t last_time;
	struct kstrobe_rows tables[KSTROBE_FIREFOX_NR_TABLES];

	/* Each of these numbers the rows of a table. */
	struct kstrobe_strings strings;
	struct kstrobe_pairs resources, functions, frames;
	struct kstrobe_tally known_frames;	/* the rows of the profile's frames */
	/* These two have only the latest stacks. An older one gets new rows if it comes again. */
	struct kstrobe_pairs nodes;
	struct kstrobe_tally known_stacks;
	uint64_t nr_older_nodes;
};

void kstrobe_firefox_track_init(struct kstrobe_firefox_track *track, struct kstrobe_firefox *shared, uint32_t event);
void kstrobe_firefox_track_deinit(struct kstrobe_firefox_track *track);

/* The samples come in the order of time. @amount is what the sample adds to its bucket. */
void kstrobe_firefox_track_add(struct kstrobe_firefox_track *track, const struct kstrobe_logged_sample *logged,
			       struct kstrobe_amount amount);
/* Writes the tables and the strings, as members of the track's object. */
void kstrobe_firefox_track_write(struct kstrobe_firefox_track *track);

/* Writes the array of the categories that the tables refer to. */
void kstrobe_firefox_write_categories(FILE *to);

#endif
