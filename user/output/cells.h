/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds up a profile into the cells of the HTML page. A cell is the weight of one node of the tree,
 * for one thread, under one heading, and in each of a run of slots of time. So a long sleep takes
 * three cells, however many slots it fills.
 */
#ifndef KSTROBE_OUTPUT_CELLS_H
#define KSTROBE_OUTPUT_CELLS_H

#include "output/flame_data.h"
#include "output/timeline.h"

struct kstrobe_cells {
	bool has_time;
	/*
	 * The page counts time from here, as --time does. The start of a live view keeps moving, so
	 * that counts from 1970.
	 */
	uint64_t zero;
	struct kstrobe_timeline timeline;
	/*
	 * Each thread is a task if the cells have time, and otherwise the string at a stack's root.
	 */
	struct kstrobe_pairs threads;
	struct kstrobe_numbers heading_of;	/* For each event, the number of its heading. */

	const struct kstrobe_view *view;
	struct kstrobe_sorter leaves;		/* Each bucket's node, by the bucket's id. */
	struct kstrobe_tally recent;		/* Parts of cells that are not in @parts yet. */
	struct kstrobe_sorter parts;
	uint64_t nr_parts;
};

void kstrobe_cells_init(struct kstrobe_cells *cells, const struct kstrobe_view *view);
void kstrobe_cells_deinit(struct kstrobe_cells *cells);

/* These return 0 or a negative errno. */

/* Call this for each bucket of every epoch, in any order. */
int kstrobe_cells_set_node(struct kstrobe_cells *cells, uint64_t bucket_id, uint64_t node);
int kstrobe_cells_fill(struct kstrobe_cells *cells);

typedef void (*kstrobe_cell_fn)(const struct kstrobe_cell *cell, void *context);
/* Calls @take for each cell, in the order of their nodes. */
int kstrobe_cells_walk(struct kstrobe_cells *cells, kstrobe_cell_fn take, void *context);

#endif
