// SPDX-License-Identifier: GPL-2.0-only
/* A table of the intervals that have the most samples, in plain text. */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/busiest.h"
#include "output/timeline.h"
#include "output/tree.h"

#define DEFAULT_SLOTS	100
#define MAX_SLOTS	1000000

enum { ROOT, LEAF, NR_ROLES };

struct slot {
	uint64_t number, weight;
	uint32_t name[NR_ROLES];	/* the heaviest */
	uint64_t most[NR_ROLES];
};

static int add_name(struct kstrobe_tally *names, struct slot *slot, unsigned int role,
		    uint32_t name, uint64_t weight)
{
	int index = kstrobe_tally_add(names, slot->number * NR_ROLES + role, name, weight);

	if (index >= 0 && names->counts.at[index] > slot->most[role]) {
		slot->most[role] = names->counts.at[index];
		slot->name[role] = name;
	}
	return MIN(index, 0);
}

static int add_sample(const struct kstrobe_view *view, const struct kstrobe_timeline *timeline,
		      const struct kstrobe_profile_sample *sample, struct slot *slots,
		      struct kstrobe_tally *names)
{
	uint32_t stack = sample->bucket.stack;
	uint32_t leaf = stack == KSTROBE_EMPTY_STACK ? KSTROBE_NO_STRING :
			kstrobe_profile_leaf_frame(view->profile, stack)->name;
	struct kstrobe_share share = { 0 };
	int error = 0;

	while (!error && kstrobe_timeline_next(timeline, view, sample, &share)) {
		struct slot *slot = &slots[share.slot];

		slot->number = share.slot;
		slot->weight += share.weight;
		error = add_name(names, slot, ROOT, sample->bucket.comm, share.weight) ?:
			add_name(names, slot, LEAF, leaf, share.weight);
	}
	return error;
}

static int by_weight(const void *a, const void *b)
{
	const struct slot *left = a, *right = b;

	return COMPARE(right->weight, left->weight) ?: COMPARE(left->number, right->number);
}

static void write_slot(const struct kstrobe_view *view, const struct kstrobe_timeline *timeline,
		       const struct slot *slot, bool is_timed, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	uint64_t start = timeline->start + slot->number * timeline->width;
	double from = (double)(int64_t)(start - profile->origin.monotonic) / NSEC_PER_SEC;
	char date[KSTROBE_DATE_SIZE];
	unsigned int role;

	fprintf(to, "%9.3f %9.3f  %s %10" PRIu64, from,
		from + (double)timeline->width / NSEC_PER_SEC,
		kstrobe_origin_date(&profile->origin, start, false, date),
		is_timed ? slot->weight / 1000 : slot->weight);
	for (role = 0; role < NR_ROLES; role++) {
		fputs(role ? ", " : "  ", to);
		kstrobe_text_write(kstrobe_profile_text(profile, slot->name[role]), to);
		fprintf(to, " %.0f%%", kstrobe_percent(slot->most[role], slot->weight));
	}
	fputc('\n', to);
}

static void write_slots(const struct kstrobe_view *view, const struct kstrobe_timeline *timeline,
			struct slot *slots, FILE *to)
{
	const char *unit = kstrobe_view_common_unit(view);
	size_t i;

	qsort(slots, timeline->nr_slots, sizeof(*slots), by_weight);
	fprintf(to, "\nBusiest intervals, in seconds from the start\n%9s %9s  %-8s %10s  %s %s%s\n",
		"From", "Until", "Clock", unit, "Top", kstrobe_group_name(view->profile),
		" and function");
	for (i = 0; i < MIN(timeline->nr_slots, view->rows) && slots[i].weight; i++)
		write_slot(view, timeline, &slots[i], !strcmp(unit, KSTROBE_TIME_UNIT), to);
}

int kstrobe_busiest_write(const struct kstrobe_view *view, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	struct kstrobe_timeline timeline =
		kstrobe_timeline(profile,
				 view->interval ?: kstrobe_timeline_width(profile, DEFAULT_SLOTS));
	struct kstrobe_tally names = { 0 };
	struct slot *slots;
	int error = 0;
	size_t i;

	if (timeline.nr_slots > MAX_SLOTS)
		return kstrobe_fail(-ERANGE,
				    "there would be over a million intervals; lengthen them");
	slots = calloc(timeline.nr_slots, sizeof(*slots));
	if (!slots)
		return kstrobe_no_memory();
	for (i = 0; i < profile->samples.nr && !error; i++) {
		if (kstrobe_view_heading(view, profile->samples.at[i].bucket.event) == view->only)
			error = add_sample(view, &timeline, &profile->samples.at[i], slots, &names);
	}
	if (!error)
		write_slots(view, &timeline, slots, to);
	kstrobe_tally_deinit(&names);
	free(slots);
	return error;
}
