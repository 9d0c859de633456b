/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds up a profile into the cells of the HTML page. A cell is the weight of one node of the tree,
 * for one thread, in one slot of time and under one heading.
 */
#ifndef KSTROBE_OUTPUT_CELLS_H
#define KSTROBE_OUTPUT_CELLS_H

#include "output/timeline.h"

enum {
	KSTROBE_CELL_NODE,
	KSTROBE_CELL_THREAD,
	KSTROBE_CELL_SLOT,
	KSTROBE_CELL_HEADING,
	KSTROBE_CELL_KEY_LENGTH
};

struct kstrobe_cells {
	bool has_time;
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

typedef void (*kstrobe_cell_fn)(const uint32_t key[KSTROBE_CELL_KEY_LENGTH], uint64_t weight,
				void *context);
/* Calls @take for each cell, in the order of their keys. */
int kstrobe_cells_walk(struct kstrobe_cells *cells, kstrobe_cell_fn take, void *context);

#endif
