// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a profile as the JSON that the HTML page shows, and that page/model.js reads. It can hold
 * millions of numbers, so it is written as it is worked out, and its long lists are flat.
 */
#include "base/log.h"
#include "output/cells.h"
#include "output/colours.h"
#include "output/json.h"
#include "output/page_data.h"

struct page {
	const struct kstrobe_view *view;
	struct kstrobe_json json;
	struct kstrobe_labels labels;
	struct kstrobe_cells cells;
};

static void open_list(struct kstrobe_json *json, const char *key)
{
	kstrobe_json_string(json, key);
	kstrobe_json_open_array(json);
}

/* Sorts the path of each bucket, with the bucket's id for its payload. */
static int sort_paths(struct page *page, struct kstrobe_sorter *paths)
{
	struct kstrobe_labeler labeler;
	struct kstrobe_sum_reader sums;
	int result = kstrobe_labeler_init(&labeler, &page->labels, page->view);

	kstrobe_sum_reader_init(&sums, page->view->profile, NULL);
	while (!result && (result = kstrobe_sum_reader_next(&sums)) > 0) {
		result = kstrobe_labeler_make_path(&labeler, &sums.current);
		if (result > 0)
			result = kstrobe_sorter_add(paths, labeler.path.at, labeler.path.nr,
						    &sums.current.bucket_id, 1);
	}
	kstrobe_sum_reader_deinit(&sums);
	kstrobe_labeler_deinit(&labeler);
	if (result)
		return result;
	return kstrobe_sorter_rewind(paths);
}

/* Each node is its depth and its label. A sorted path always ends in the node that came last. */
static int write_nodes(struct page *page)
{
	struct kstrobe_sort_order order = kstrobe_labels_order(&page->labels, false);
	struct kstrobe_sorter paths;
	uint64_t nr_nodes = 0;
	int result;

	kstrobe_sorter_init(&paths, &order, kstrobe_view_spill_limit(page->view));
	open_list(&page->json, "nodes");
	result = sort_paths(page, &paths);
	while (!result && (result = kstrobe_sorter_next(&paths)) > 0) {
		size_t depth;

		for (depth = paths.nr_shared; depth < paths.item.key.nr; depth++, nr_nodes++) {
			kstrobe_json_integer(&page->json, depth);
			kstrobe_json_integer(&page->json, paths.item.key.at[depth]);
		}
		result = kstrobe_cells_set_node(&page->cells, paths.item.payload.at[0],
						nr_nodes - 1);
	}
	kstrobe_json_close_array(&page->json);
	kstrobe_sorter_deinit(&paths);
	return result;
}

/* Only the labels of a script and of its interpreter have a language. */
static void write_labels(struct kstrobe_json *json, const char *key,
			 const struct kstrobe_label *labels, size_t nr)
{
	char colour[KSTROBE_COLOUR_SIZE];
	size_t i;

	open_list(json, key);
	for (i = 0; i < nr; i++) {
		kstrobe_json_open_array(json);
		kstrobe_json_string(json, labels[i].text);
		kstrobe_json_string(json, labels[i].source ?: kstrobe_basename(labels[i].file));
		kstrobe_json_integer(json, labels[i].kind);
		kstrobe_json_string(json, kstrobe_label_colour(&labels[i], colour));
		if (labels[i].source || labels[i].language == KSTROBE_LANGUAGE_INTERPRETER)
			kstrobe_json_string(json, kstrobe_languages[labels[i].language].name);
		kstrobe_json_close_array(json);
	}
	kstrobe_json_close_array(json);
}

static void write_cell(const uint32_t key[KSTROBE_CELL_KEY_LENGTH], uint64_t weight, void *json)
{
	size_t i;

	for (i = 0; i < KSTROBE_CELL_KEY_LENGTH; i++)
		kstrobe_json_integer(json, key[i]);
	kstrobe_json_integer(json, weight);
}

static void write_headings(struct page *page)
{
	const struct kstrobe_numbers *heading_of = &page->cells.heading_of;
	struct kstrobe_json *json = &page->json;
	uint32_t event, next = 0;

	open_list(json, "events");
	for (event = 0; event < heading_of->nr; event++) {
		if (heading_of->at[event] != next)
			continue;
		kstrobe_json_open_array(json);
		kstrobe_json_string(json, kstrobe_view_heading(page->view, event));
		kstrobe_json_string(json, kstrobe_view_unit(page->view, event));
		kstrobe_json_close_array(json);
		next++;
	}
	kstrobe_json_close_array(json);
}

static void write_threads(struct page *page)
{
	const struct kstrobe_profile *profile = page->view->profile;
	struct kstrobe_json *json = &page->json;
	size_t i;

	open_list(json, "threads");
	for (i = 0; i < page->cells.threads.nr; i++) {
		uint32_t key = page->cells.threads.at[i].a;
		struct kstrobe_task task = { .name = key };

		if (page->cells.has_time)
			task = *kstrobe_profile_get_task(profile, key);
		kstrobe_json_open_array(json);
		kstrobe_json_string(json, kstrobe_profile_text(profile, task.name));
		kstrobe_json_string(json, kstrobe_profile_text(profile, task.process));
		kstrobe_json_integer(json, task.tid);
		kstrobe_json_integer(json, task.pid);
		kstrobe_json_close_array(json);
	}
	kstrobe_json_close_array(json);
}

static void write_milliseconds(struct kstrobe_json *json, const char *key, double nanoseconds)
{
	kstrobe_json_string(json, key);
	kstrobe_json_decimal(json, nanoseconds / NSEC_PER_MSEC);
}

static void write_timeline(struct page *page)
{
	const struct kstrobe_profile *profile = page->view->profile;
	const struct kstrobe_timeline *timeline = &page->cells.timeline;
	struct kstrobe_json *json = &page->json;

	kstrobe_json_string(json, "timeline");
	kstrobe_json_open_object(json);
	write_milliseconds(json, "wall",
			   (double)kstrobe_origin_wall(&profile->origin, profile->start));
	write_milliseconds(json, "start",
			   (double)(int64_t)(profile->start - profile->origin.monotonic));
	write_milliseconds(json, "length", (double)(profile->end - profile->start));
	kstrobe_json_string(json, "width");
	kstrobe_json_integer(json, timeline->width / NSEC_PER_MSEC);
	kstrobe_json_string(json, "slots");
	kstrobe_json_integer(json, timeline->nr_slots);
	kstrobe_json_close_object(json);
}

static int write_object(struct page *page)
{
	const struct kstrobe_profile *profile = page->view->profile;
	struct kstrobe_json *json = &page->json;
	char facts[KSTROBE_FACTS_SIZE];
	int error;

	kstrobe_json_open_object(json);
	kstrobe_json_string(json, "title");
	kstrobe_json_string(json, profile->title ? kstrobe_profile_text(profile, profile->title) :
						   "Profile");
	kstrobe_json_string(json, "facts");
	kstrobe_json_string(json, kstrobe_view_facts(page->view, facts));
	write_labels(json, "legend", kstrobe_legend, KSTROBE_LEGEND_SIZE);

	error = write_nodes(page);
	if (error)
		return error;
	write_labels(json, "labels", page->labels.at, page->labels.nr);

	error = kstrobe_cells_fill(&page->cells);
	if (error)
		return error;
	if (page->cells.has_time)
		write_timeline(page);
	write_headings(page);
	write_threads(page);
	open_list(json, "cells");
	error = kstrobe_cells_walk(&page->cells, write_cell, json);
	kstrobe_json_close_array(json);
	kstrobe_json_close_object(json);
	return error;
}

int kstrobe_page_write_data(const struct kstrobe_view *whole, FILE *to)
{
	struct kstrobe_view view = *whole;
	struct page page = { .view = &view };
	int json_error, error = kstrobe_json_init(&page.json, to);

	if (error)
		return error;
	/* The page picks among the events by itself, so no path has one. */
	view.several = false;
	kstrobe_cells_init(&page.cells, &view);
	error = write_object(&page);
	kstrobe_cells_deinit(&page.cells);
	kstrobe_labels_deinit(&page.labels);
	json_error = kstrobe_json_finish(&page.json);
	return error ? error : json_error;
}
