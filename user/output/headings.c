// SPDX-License-Identifier: GPL-2.0-only
/* Lists the headings under which a view shows its events. */
#include "output/headings.h"

static int add(struct kstrobe_tally *headings, const struct kstrobe_view *view, uint32_t event, uint64_t samples)
{
	return kstrobe_tally_add(headings, (uintptr_t)kstrobe_view_heading(view, event), 0, samples) < 0 ? -ENOMEM : 0;
}

int kstrobe_headings_count(struct kstrobe_tally *headings, const struct kstrobe_view *view)
{
	const struct kstrobe_profile *profile = view->profile;
	size_t i;

	if (!profile->events.nr && profile->nr_samples)
		return add(headings, view, 0, profile->nr_samples);
	for (i = 0; i < profile->events.nr; i++) {
		if (add(headings, view, i, profile->events.at[i].nr_samples))
			return -ENOMEM;
	}
	return 0;
}
