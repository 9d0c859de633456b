// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a table of the intervals that have the most samples, in plain text. A first pass over the
 * samples weighs the intervals, and a second finds the top names in those that are shown.
 */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/busiest.h"
#include "output/timeline.h"
#include "output/tree.h"

#define DEFAULT_SLOTS	100
#define MAX_SLOTS	1000000

enum role { ROOT, LEAF, NR_ROLES };

struct slot {
	uint64_t number, weight;
};

/* The heaviest name of each role in one slot. */
struct row {
	uint32_t name[NR_ROLES];
	uint64_t most[NR_ROLES];
};

struct table {
	const struct kstrobe_view *view;
	bool *events;
	struct kstrobe_timeline timeline;
	struct slot *slots;		/* These go by time at first, and later by weight. */
	struct kstrobe_pairs shown;	/* Each row's slot. */
	struct row *rows;
	struct kstrobe_tally names;	/* The weight of each name, in a row and a role. */
	struct kstrobe_strings leaves;	/* The leaves' names. A root's is one of the profile's strings. */
	struct kstrobe_stack_reader stacks;
};

static int weigh_slots(struct table *table)
{
	struct kstrobe_sample_reader samples;
	int result;

	kstrobe_sample_reader_init(&samples, &table->view->profile->samples, table->events);
	while ((result = kstrobe_sample_reader_next(&samples)) > 0) {
		struct kstrobe_share share = { 0 };

		while (kstrobe_timeline_next(&table->timeline, table->view, &samples.current,
					     &share)) {
			table->slots[share.slot].number = share.slot;
			table->slots[share.slot].weight += share.weight;
		}
	}
	kstrobe_sample_reader_deinit(&samples);
	return result;
}

static int by_weight(const void *a, const void *b)
{
	const struct slot *left = a, *right = b;

	if (left->weight != right->weight)
		return COMPARE(right->weight, left->weight);
	return COMPARE(left->number, right->number);
}

static int choose_rows(struct table *table)
{
	size_t i, nr = MIN(table->timeline.nr_slots, table->view->rows);

	qsort(table->slots, table->timeline.nr_slots, sizeof(*table->slots), by_weight);
	for (i = 0; i < nr && table->slots[i].weight; i++) {
		if (kstrobe_pairs_add(&table->shown, table->slots[i].number, 0) < 0)
			return -ENOMEM;
	}
	table->rows = calloc(table->shown.nr + 1, sizeof(*table->rows));
	return table->rows ? 0 : kstrobe_no_memory();
}

static int add_name(struct table *table, size_t index, enum role role, uint32_t name,
		    uint64_t weight)
{
	int entry = kstrobe_tally_add(&table->names, index * NR_ROLES + role, name, weight);
	struct row *row = &table->rows[index];

	if (entry < 0)
		return entry;
	if (table->names.counts.at[entry] > row->most[role]) {
		row->most[role] = table->names.counts.at[entry];
		row->name[role] = name;
	}
	return 0;
}

/* Returns the number of the full name of a stack's leaf, or a negative errno. */
static int name_leaf(struct table *table, uint64_t stack_id)
{
	struct kstrobe_numbers *frames = &table->stacks.frames;
	int error = kstrobe_stack_reader_unroll(&table->stacks, stack_id);
	const struct kstrobe_profile *profile = table->view->profile;

	if (error)
		return error;
	kstrobe_frames_drop_hidden(table->view, frames);
	if (!frames->nr)
		return kstrobe_strings_add(&table->leaves, "");
	return kstrobe_strings_add(&table->leaves,
				   kstrobe_frame_name(table->view, kstrobe_profile_get_frame(profile, frames->at[0])));
}

static int add_names(struct table *table, const struct kstrobe_logged_sample *logged)
{
	struct kstrobe_share share = { 0 };

	while (kstrobe_timeline_next(&table->timeline, table->view, logged, &share)) {
		int leaf, row = kstrobe_pairs_find(&table->shown, share.slot, 0);

		if (row < 0)
			continue;
		leaf = name_leaf(table, logged->stack_id);
		if (leaf < 0)
			return leaf;
		if (add_name(table, row, ROOT, logged->sample.bucket.comm, share.weight) ||
		    add_name(table, row, LEAF, leaf, share.weight))
			return -ENOMEM;
	}
	return 0;
}

/* The samples go by time, so that of two names with one weight, the first to reach it wins. */
static int find_names(struct table *table)
{
	struct kstrobe_sample_reader samples;
	int result;

	kstrobe_sample_reader_init(&samples, &table->view->profile->samples, table->events);
	result = kstrobe_sample_reader_sort(&samples, kstrobe_view_spill_limit(table->view));
	while (!result && (result = kstrobe_sample_reader_next(&samples)) > 0)
		result = add_names(table, &samples.current);
	kstrobe_sample_reader_deinit(&samples);
	return result;
}

static void write_row(const struct table *table, size_t index, bool is_timed, FILE *to)
{
	const struct kstrobe_profile *profile = table->view->profile;
	const struct slot *slot = &table->slots[index];
	const struct row *row = &table->rows[index];
	uint64_t start = table->timeline.start + slot->number * table->timeline.width;
	double from = (double)(int64_t)(start - profile->origin.monotonic) / NSEC_PER_SEC;
	char date[KSTROBE_DATE_SIZE], buffer[KSTROBE_NAME_SIZE];
	const char *leaf = kstrobe_strings_get(&table->leaves, row->name[LEAF]);
	const char *const names[NR_ROLES] = {
		[ROOT] = kstrobe_profile_text(profile, row->name[ROOT]),
		[LEAF] = table->view->shortens_names ? kstrobe_short_name(leaf, buffer) : leaf,
	};
	unsigned int role;

	fprintf(to, "%9.3f %9.3f  %s %10" PRIu64, from,
		from + (double)table->timeline.width / NSEC_PER_SEC,
		kstrobe_origin_date(&profile->origin, start, false, date),
		is_timed ? slot->weight / 1000 : slot->weight);
	for (role = 0; role < NR_ROLES; role++) {
		fputs(role ? ", " : "  ", to);
		kstrobe_text_write(names[role], to);
		fprintf(to, " %.0f%%", kstrobe_percent(row->most[role], slot->weight));
	}
	fputc('\n', to);
}

static int write_table(struct table *table, FILE *to)
{
	const char *unit = kstrobe_view_common_unit(table->view);
	int error = weigh_slots(table);
	size_t i;

	if (error)
		return error;
	error = choose_rows(table);
	if (error)
		return error;
	error = find_names(table);
	if (error)
		return error;
	fprintf(to, "\nBusiest intervals, in seconds from the start\n%9s %9s  %-8s %10s  %s %s%s\n",
		"From", "Until", "Clock", unit, "Top", kstrobe_group_name(table->view->profile),
		" and function");
	for (i = 0; i < table->shown.nr; i++)
		write_row(table, i, !strcmp(unit, KSTROBE_TIME_UNIT), to);
	return 0;
}

int kstrobe_busiest_write(const struct kstrobe_view *view, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	uint64_t width = view->interval ? view->interval :
					  kstrobe_timeline_width(profile, DEFAULT_SLOTS);
	struct table table = { .view = view, .timeline = kstrobe_timeline(profile, width) };
	int error;

	if (table.timeline.nr_slots > MAX_SLOTS)
		return kstrobe_fail(-ERANGE,
				    "there would be over a million intervals; lengthen them");
	table.events = kstrobe_view_shown_events(view);
	table.slots = calloc(table.timeline.nr_slots, sizeof(*table.slots));
	kstrobe_stack_reader_init(&table.stacks, profile);
	error = table.events && table.slots ? write_table(&table, to) : kstrobe_no_memory();

	kstrobe_stack_reader_deinit(&table.stacks);
	kstrobe_tally_deinit(&table.names);
	kstrobe_strings_deinit(&table.leaves);
	kstrobe_pairs_deinit(&table.shown);
	free(table.rows);
	free(table.slots);
	free(table.events);
	return error;
}
