// SPDX-License-Identifier: GPL-2.0-only
/* Numbers the distinct frame words, and keeps the profile's frames for each. */
#include "resolve/locations.h"

void kstrobe_locations_deinit(struct kstrobe_locations *locations)
{
	kstrobe_trie_deinit(&locations->words);
	free(locations->all.at);
	free(locations->inlined.at);
	*locations = (struct kstrobe_locations) { 0 };
}

int kstrobe_location_set_inlined(struct kstrobe_locations *locations, uint32_t location, const uint32_t *frames,
				 size_t nr)
{
	size_t first = locations->inlined.nr;

	if (kstrobe_array_append(&locations->inlined, frames, nr))
		return -ENOMEM;
	locations->all.at[location].frame = first;
	locations->all.at[location].nr_frames = nr;
	return 0;
}
