// SPDX-License-Identifier: GPL-2.0-only
/*
 * A profile as the JSON that the HTML page shows. It can hold millions of numbers, so it is
 * written as it goes, and its long lists are flat. page/model.js reads it.
 */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/page_data.h"
#include "output/timeline.h"
#include "output/tree.h"

#define MAX_SLOTS	400
/* The slots are widened to keep to this many cells, but there are never fewer than LEAST_SLOTS. */
#define MAX_CELLS	1200000
#define LEAST_SLOTS	8

struct page {
	const struct kstrobe_view *view;
	FILE *to;
	struct kstrobe_tree tree;
	bool has_time;
	struct kstrobe_timeline timeline;
	struct kstrobe_pairs headings;	/* each with its first event */
	struct kstrobe_numbers heading_of;	/* by event */
	struct kstrobe_pairs threads;	/* a task, or without any a root's string */
	struct kstrobe_tally cells;	/* a node and a thread; a slot and a heading */
};

static void write_string(FILE *to, const char *before, const char *raw)
{
	char *clean = kstrobe_text_copy(raw);
	const char *text = clean ?: "";

	fprintf(to, "%s\"", before);
	for (; *text; text++) {
		if (strchr("\"\\<>&", *text))
			fprintf(to, "\\u%04x", *text);
		else
			putc_unlocked(*text, to);
	}
	fputc('"', to);
	free(clean);
}

static int list_headings(struct page *page)
{
	uint32_t event;
	int number = 0;

	for (event = 0; event < MAX(page->view->profile->events.nr, 1) && number >= 0; event++) {
		const char *heading = kstrobe_view_heading(page->view, event);

		number = kstrobe_pairs_intern(&page->headings, (uintptr_t)heading, 0);
		if (number >= 0 && kstrobe_array_push(&page->heading_of, number))
			return -ENOMEM;
	}
	return MIN(number, 0);
}

static int add_cell(struct page *page, size_t bucket_index, uint32_t thread_key, uint32_t event,
		    const struct kstrobe_share *share)
{
	int thread = kstrobe_pairs_intern(&page->threads, thread_key, 0);
	uint64_t node = page->tree.leaves.at[bucket_index];
	uint64_t when = share->slot << 32 | page->heading_of.at[event];

	if (thread < 0)
		return thread;
	return MIN(kstrobe_tally_add(&page->cells, node << 32 | thread, when, share->weight), 0);
}

static int add_buckets(struct page *page)
{
	const struct kstrobe_buckets *buckets = &page->view->profile->buckets;
	int error = 0;
	size_t i;

	for (i = 0; i < buckets->keys.nr && !error; i++) {
		struct kstrobe_bucket bucket;
		struct kstrobe_amount amount = kstrobe_buckets_get(buckets, i, &bucket);

		error = add_cell(page, i, bucket.comm, bucket.event, &(struct kstrobe_share) {
			.weight = kstrobe_view_exact_weight(page->view, bucket.event, amount) });
	}
	return error;
}

/* Returns 1 if there are too many cells. */
static int add_samples(struct page *page, uint64_t slots)
{
	const struct kstrobe_profile *profile = page->view->profile;
	int error = 0;
	size_t i;

	page->timeline = kstrobe_timeline(profile, kstrobe_timeline_width(profile, slots));
	for (i = 0; i < profile->samples.nr && !error; i++) {
		const struct kstrobe_profile_sample *sample = &profile->samples.at[i];
		int bucket = kstrobe_buckets_find(&profile->buckets, &sample->bucket);
		struct kstrobe_share share = { 0 };

		while (!error && kstrobe_timeline_next(&page->timeline, page->view, sample, &share))
			error = add_cell(page, bucket, sample->task, sample->bucket.event, &share);
		if (page->cells.keys.nr > MAX_CELLS && slots / 4 >= LEAST_SLOTS)
			return 1;
	}
	return error;
}

static int fill_cells(struct page *page)
{
	uint64_t slots = MAX_SLOTS;
	int result;

	if (!page->has_time)
		return add_buckets(page);
	for (; (result = add_samples(page, slots)) > 0; slots /= 4) {
		kstrobe_tally_deinit(&page->cells);
		page->cells = (struct kstrobe_tally) { 0 };
	}
	return result;
}

static void write_facts(const struct page *page)
{
	const struct kstrobe_profile *profile = page->view->profile;
	char facts[KSTROBE_FACTS_SIZE];

	write_string(page->to, "{\"title\":", profile->title ?
		     kstrobe_profile_text(profile, profile->title) : "Profile");
	write_string(page->to, ",\"facts\":", kstrobe_view_facts(page->view, facts));
	if (!page->has_time)
		return;
	fprintf(page->to, ",\"timeline\":{\"wall\":%.3f,\"start\":%.3f,\"width\":%" PRIu64
		",\"length\":%.3f,\"slots\":%" PRIu64 "}",
		(double)kstrobe_origin_wall(&profile->origin, profile->start) / NSEC_PER_MSEC,
		(double)(int64_t)(profile->start - profile->origin.monotonic) / NSEC_PER_MSEC,
		(uint64_t)(page->timeline.width / NSEC_PER_MSEC),
		(double)(profile->end - profile->start) / NSEC_PER_MSEC, page->timeline.nr_slots);
}

static void write_headings(const struct page *page)
{
	uint32_t event, next = 0;

	fputs(",\n\"events\":[", page->to);
	for (event = 0; event < page->heading_of.nr; event++) {
		if (page->heading_of.at[event] != next)
			continue;
		write_string(page->to, next++ ? ",[" : "[",
			     kstrobe_view_heading(page->view, event));
		write_string(page->to, ",", kstrobe_view_unit(page->view, event));
		fputc(']', page->to);
	}
	fputc(']', page->to);
}

static void write_threads(const struct page *page)
{
	const struct kstrobe_profile *profile = page->view->profile;
	size_t i;

	fputs(",\n\"threads\":[", page->to);
	for (i = 0; i < page->threads.nr; i++) {
		uint32_t key = page->threads.at[i].a;
		struct kstrobe_task task = { .name = key };

		if (page->has_time)
			task = *kstrobe_profile_get_task(profile, key);
		write_string(page->to, i ? ",[" : "[", kstrobe_profile_text(profile, task.name));
		write_string(page->to, ",", kstrobe_profile_text(profile, task.process));
		fprintf(page->to, ",%" PRIu32 ",%" PRIu32 "]", task.tid, task.pid);
	}
	fputc(']', page->to);
}

static void write_tree(const struct page *page)
{
	const struct kstrobe_tree *tree = &page->tree;
	size_t i;

	fputs(",\n\"labels\":[", page->to);
	for (i = 0; i < tree->labels.nr; i++) {
		write_string(page->to, i ? ",[" : "[", tree->labels.at[i].text);
		write_string(page->to, ",", kstrobe_basename(tree->labels.at[i].file));
		fprintf(page->to, ",%u]", tree->labels.at[i].kind);
	}
	fputs("],\n\"nodes\":[", page->to);
	for (i = 0; i < tree->nodes.nr; i++)
		fprintf(page->to, "%s%" PRIu32 ",%td", i ? "," : "", tree->nodes.at[i].depth,
			tree->nodes.at[i].label - tree->labels.at);
	fputc(']', page->to);
}

static void write_cells(const struct page *page)
{
	size_t i;

	fputs(",\n\"cells\":[", page->to);
	for (i = 0; i < page->cells.keys.nr; i++) {
		const struct kstrobe_pair *key = &page->cells.keys.at[i];

		fprintf(page->to, "%s%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu32 ",%" PRIu64,
			i ? "," : "", (uint32_t)(key->a >> 32), (uint32_t)key->a,
			(uint32_t)(key->b >> 32), (uint32_t)key->b, page->cells.counts.at[i]);
	}
	fputs("]}", page->to);
}

/* The page picks among the events, and inverts, by itself. */
int kstrobe_page_write_data(const struct kstrobe_view *whole, FILE *to)
{
	struct kstrobe_view view = *whole;
	struct page page = { &view, to, .has_time = kstrobe_profile_has_each_sample(view.profile) };
	int error;

	view.several = false;
	error = kstrobe_tree_init(&page.tree, &view) ?: list_headings(&page) ?: fill_cells(&page);
	if (!error) {
		write_facts(&page);
		write_headings(&page);
		write_threads(&page);
		write_tree(&page);
		write_cells(&page);
	}
	kstrobe_tree_deinit(&page.tree);
	kstrobe_pairs_deinit(&page.headings);
	kstrobe_pairs_deinit(&page.threads);
	kstrobe_tally_deinit(&page.cells);
	free(page.heading_of.at);
	return error;
}
