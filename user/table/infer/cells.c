// SPDX-License-Identifier: GPL-2.0-only
/* Changes a region's cells, with a log by which a wrong guess is undone. */
#include <errno.h>

#include "table/infer/region.h"

int kstrobe_region_change_cell(struct kstrobe_region *region, uint32_t at, uint16_t frame, uint16_t flags)
{
	struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
	const struct kstrobe_cell_change change = { .at = at, .old = *cell };

	if (kstrobe_array_push(&region->changes, change))
		return -ENOMEM;
	cell->frame = frame;
	cell->flags |= flags;
	return 0;
}

void kstrobe_region_undo(struct kstrobe_region *region)
{
	while (region->changes.nr) {
		const struct kstrobe_cell_change *change =
			&region->changes.at[--region->changes.nr];

		*kstrobe_region_cell(region, change->at) = change->old;
	}
}

void kstrobe_region_commit(struct kstrobe_region *region)
{
	size_t i;

	for (i = 0; i < region->changes.nr; i++) {
		uint32_t at = region->changes.at[i].at;
		struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

		if (cell->frame)
			cell->flags |= KSTROBE_CELL_PROVED;
		if (cell->flags & KSTROBE_CELL_SWITCH)
			kstrobe_bitset_add(&region->starts_and_switches,
					   kstrobe_region_index(region, at));
	}
}
