/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes the JSON object that flame/profile.js reads, in the SVG file and in the HTML page. It can
 * hold millions of numbers, so it is written as it is worked out. It has no "<", so it can stand
 * inside a script element.
 */
#ifndef KSTROBE_OUTPUT_FLAME_DATA_H
#define KSTROBE_OUTPUT_FLAME_DATA_H

#include "output/packer.h"
#include "output/tree.h"

/* A cell has @weight in each of @nr_slots slots of time, from @slot on. */
struct kstrobe_cell {
	uint32_t node, thread, heading;
	uint32_t slot, nr_slots;
	uint64_t weight;
};

struct kstrobe_flame_data {
	struct kstrobe_json json;	/* The caller may add its own keys between the lists. */
	bool has_sources;		/* If the caller sets this, the labels have their source files' paths. */

	struct kstrobe_packer packer;
	uint64_t nr_nodes, nr_cells;
	uint32_t height;		/* The depth of the last node, plus one. */
	uint32_t last_node;		/* That of the last cell. */
};

/*
 * Returns those of the view's flags that the viewer applies by itself. The data has the frames that
 * they hide, so that a search finds those, as --match does. A graph of callers has only what it shows.
 */
static inline uint64_t kstrobe_flame_data_shape(const struct kstrobe_view *view)
{
	if (view->callers_of)
		return 0;
	return view->flags & (KSTROBE_WRITE_BY_LIBRARY | KSTROBE_WRITE_NO_INLINED | KSTROBE_WRITE_NO_INTERPRETER);
}

/* @gap goes between the parts of a long list. Returns 0 or -ENOMEM. */
int kstrobe_flame_data_init(struct kstrobe_flame_data *data, const struct kstrobe_view *view,
			    const char *gap, FILE *to);
/* Ends the object. Returns @error if that is set, or else 0 or a negative errno. */
int kstrobe_flame_data_finish(struct kstrobe_flame_data *data, int error);

/* Add the nodes depth first, and the cells in the order of their nodes. Close each list. */
void kstrobe_flame_data_open_nodes(struct kstrobe_flame_data *data);
void kstrobe_flame_data_add_node(struct kstrobe_flame_data *data, uint32_t depth, uint32_t label);
void kstrobe_flame_data_open_cells(struct kstrobe_flame_data *data);
void kstrobe_flame_data_add_cell(struct kstrobe_flame_data *data, const struct kstrobe_cell *cell);
void kstrobe_flame_data_close_list(struct kstrobe_flame_data *data);

/* Writes an item of the array "events". The cells' headings count these. */
void kstrobe_flame_data_add_event(struct kstrobe_flame_data *data, const char *name,
				  const char *unit);

/* These return 0 or a negative errno. */

int kstrobe_flame_data_write_labels(struct kstrobe_flame_data *data,
				    const struct kstrobe_labels *labels);
/* Writes all the lists. The one event is called @name, and a difference has one for each profile. */
int kstrobe_flame_data_write_tree(struct kstrobe_flame_data *data, const struct kstrobe_tree *tree,
				  const struct kstrobe_view *view, const char *name);

#endif
