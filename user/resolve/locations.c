// SPDX-License-Identifier: GPL-2.0-only
/* Numbers the distinct frame words, and keeps the profile's frames for each. */
#include "resolve/locations.h"

void kstrobe_locations_deinit(struct kstrobe_locations *locations)
{
	kstrobe_pairs_deinit(&locations->words);
	free(locations->all.at);
	free(locations->frames.at);
	*locations = (struct kstrobe_locations) { 0 };
}

int kstrobe_locations_add(struct kstrobe_locations *locations, uint64_t word)
{
	int location;

	if (kstrobe_array_reserve(&locations->all, locations->all.nr + 1))
		return -ENOMEM;
	location = kstrobe_pairs_add(&locations->words, word, 0);
	if (location >= 0)
		locations->all.at[locations->all.nr++] = (struct kstrobe_location) { 0 };
	return location;
}

int kstrobe_location_set_frames(struct kstrobe_locations *locations, uint32_t location, const uint32_t *frames,
				size_t nr)
{
	size_t i, first = locations->frames.nr;

	if (kstrobe_array_reserve(&locations->frames, first + nr))
		return -ENOMEM;
	for (i = 0; i < nr; i++)
		locations->frames.at[first + i] = frames[i];
	locations->frames.nr += nr;
	locations->all.at[location].first_frame = first;
	locations->all.at[location].nr_frames = nr;
	return 0;
}
