// SPDX-License-Identifier: GPL-2.0-only
/* Writes a report in plain text: for each event, its latencies, top functions and top stacks. */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/busiest.h"
#include "output/call_sites.h"
#include "output/format.h"
#include "output/functions.h"
#include "output/histogram.h"
#include "output/outline.h"
#include "output/processes.h"
#include "output/slowest.h"

static int write_outline(struct kstrobe_view view, uint64_t total, FILE *to)
{
	struct kstrobe_tree tree;
	int error = kstrobe_tree_init(&tree, &view);

	if (view.callers_of) {
		fputs("\nCallers of ", to);
		kstrobe_text_write(view.callers_of, to);
		fprintf(to, ", which has %.2f%% of all\n", kstrobe_percent(tree.total, total));
	} else {
		fputs(view.flags & KSTROBE_WRITE_INVERTED ? "\nCallers, from each leaf\n" :
							    "\nCall tree\n", to);
	}
	if (!error)
		error = kstrobe_outline_write(&tree, to);
	kstrobe_tree_deinit(&tree);
	return error;
}

/* Off-CPU time has a table of calls in place of that of functions, unless those are asked for by their totals. */
static int write_overview(const struct kstrobe_view *view, const struct kstrobe_tree *tree,
			  FILE *to)
{
	bool has_intervals = false, has_others = !view->profile->events.nr;
	int error = 0;
	size_t i;

	for (i = 0; i < view->profile->events.nr && !error; i++) {
		const struct kstrobe_event *event = &view->profile->events.at[i];

		if (kstrobe_view_heading(view, i) != view->only)
			continue;
		*(kstrobe_event_is(event, KSTROBE_EVENT_INTERVAL) ? &has_intervals : &has_others) = true;
		kstrobe_histogram_write(event, to);
		if (view->flags & KSTROBE_WRITE_SLOWEST && kstrobe_event_is(event, KSTROBE_EVENT_RETURNS))
			error = kstrobe_slowest_write(view, i, to);
	}
	if (!error)
		error = kstrobe_outline_write_roots(tree, kstrobe_group_name(view->profile), view->rows, to);
	if (!error && (has_others || view->flags & KSTROBE_WRITE_BY_TOTAL))
		error = kstrobe_functions_write_top(tree, view, to);
	if (!error && has_intervals)
		error = kstrobe_call_sites_write(view, tree->total, tree->unit, to);
	return error ? error : kstrobe_outline_write_stacks(tree, to);
}

/* A part that is asked for takes the place of the overview. */
static int write_section(const struct kstrobe_view *view, FILE *to)
{
	bool has_outline = view->callers_of ||
			   view->flags & (KSTROBE_WRITE_TREE | KSTROBE_WRITE_INVERTED);
	struct kstrobe_view upright = *view;
	struct kstrobe_tree tree;
	uint64_t total;
	int error;

	upright.callers_of = NULL;
	upright.flags &= ~(uint64_t)KSTROBE_WRITE_INVERTED;
	error = kstrobe_tree_init(&tree, &upright);
	if (error) {
		kstrobe_tree_deinit(&tree);
		return error;
	}
	total = tree.total;
	fputs("\n== ", to);
	kstrobe_text_write(*view->only ? view->only : "all", to);
	fprintf(to, ": %" PRIu64 " %s\n", total, tree.unit);
	if (!has_outline && !(view->flags & KSTROBE_WRITE_BUSIEST))
		error = write_overview(view, &tree, to);
	kstrobe_tree_deinit(&tree);

	if (!error && has_outline)
		error = write_outline(*view, total, to);
	if (!error && view->flags & KSTROBE_WRITE_BUSIEST)
		error = kstrobe_busiest_write(view, to);
	return error;
}

static void write_title(const struct kstrobe_profile *profile, FILE *to)
{
	kstrobe_text_write(profile->title ? kstrobe_profile_text(profile, profile->title) :
					    "Profile", to);
}

static void write_heading(const struct kstrobe_view *view, FILE *to)
{
	char facts[KSTROBE_FACTS_SIZE];

	write_title(view->profile, to);
	fputc('\n', to);
	kstrobe_text_write(kstrobe_view_facts(view, facts), to);
	fputs(*facts ? "\n" : "", to);
}

static void write_losses(const struct kstrobe_profile *profile, FILE *to)
{
	char text[KSTROBE_LOSSES_SIZE];

	if (*kstrobe_losses_text(profile, text))
		fprintf(to, "; %s", text);
}

static int write_changes(const struct kstrobe_view *view, FILE *to)
{
	struct kstrobe_tree tree;
	int error = kstrobe_tree_init(&tree, view);

	if (!error) {
		fprintf(to, "Before: %" PRIu64 " %s in ", tree.total_before, tree.unit_before);
		write_title(view->baseline, to);
		write_losses(view->baseline, to);
		fprintf(to, "\nAfter:  %" PRIu64 " %s in ", tree.total, tree.unit);
		write_title(view->profile, to);
		write_losses(view->profile, to);
		fputc('\n', to);
		error = kstrobe_functions_write_changes(&tree, view, to);
	}
	kstrobe_tree_deinit(&tree);
	return error;
}

/* Events come in the order in which they were given. Those with no samples are only counted. */
static int write_report(const struct kstrobe_view *whole, FILE *to)
{
	const struct kstrobe_profile *profile = whole->profile;
	struct kstrobe_tally headings = { 0 };
	struct kstrobe_view view = *whole;
	size_t i, silent = 0;
	int error = 0;

	if (!profile->events.nr) {
		view.only = kstrobe_view_heading(whole, 0);
		return profile->nr_samples ? write_section(&view, to) : 0;
	}
	for (i = 0; i < profile->events.nr && !error; i++) {
		if (kstrobe_tally_add(&headings, (uintptr_t)kstrobe_view_heading(whole, i), 0,
				      profile->events.at[i].nr_samples) < 0)
			error = -ENOMEM;
	}
	for (i = 0; i < headings.keys.nr && !error; i++) {
		view.only = (const char *)(uintptr_t)headings.keys.at[i].a;
		if (headings.counts.at[i])
			error = write_section(&view, to);
		else
			silent++;
	}
	if (silent)
		fprintf(to, "\n%zu of %zu events had no samples.\n", silent, headings.keys.nr);
	kstrobe_tally_deinit(&headings);
	return error;
}

static int write_text(const struct kstrobe_view *given, FILE *to)
{
	struct kstrobe_view view = kstrobe_view_for_people(given);

	if (view.baseline)
		return write_changes(&view, to);
	write_heading(&view, to);
	return view.flags & KSTROBE_WRITE_PROCESSES ? kstrobe_processes_write(&view, to) :
						      write_report(&view, to);
}

const struct kstrobe_format kstrobe_text_report = {
	.name = "text",
	.extensions = { ".txt" },
	.write = write_text,
	.traits = KSTROBE_FORMAT_COMPARES | KSTROBE_FORMAT_INVERTS,
};
