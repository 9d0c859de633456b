// SPDX-License-Identifier: GPL-2.0-only
/* Writes the data of the HTML page, which adds threads and time to that of a flame graph. */
#include "base/log.h"
#include "output/cells.h"
#include "output/page_data.h"

struct page {
	const struct kstrobe_view *view;
	struct kstrobe_flame_data *data;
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

/* A sorted path always ends in the node that came last. */
static int write_nodes(struct page *page)
{
	struct kstrobe_sort_order order = kstrobe_labels_order(&page->labels, false);
	struct kstrobe_sorter paths;
	int result;

	kstrobe_sorter_init(&paths, &order, kstrobe_view_spill_limit(page->view));
	kstrobe_flame_data_open_nodes(page->data);
	result = sort_paths(page, &paths);
	while (!result && (result = kstrobe_sorter_next(&paths)) > 0) {
		size_t depth;

		for (depth = paths.nr_shared; depth < paths.item.key.nr; depth++)
			kstrobe_flame_data_add_node(page->data, depth, paths.item.key.at[depth]);
		result = kstrobe_cells_set_node(&page->cells, paths.item.payload.at[0],
						page->data->nr_nodes - 1);
	}
	kstrobe_flame_data_close_list(page->data);
	kstrobe_sorter_deinit(&paths);
	return result;
}

static void write_cell(const struct kstrobe_cell *cell, void *data)
{
	kstrobe_flame_data_add_cell(data, cell);
}

static void write_headings(struct page *page)
{
	const struct kstrobe_numbers *heading_of = &page->cells.heading_of;
	struct kstrobe_json *json = &page->data->json;
	uint32_t event, next = 0;

	open_list(json, "events");
	for (event = 0; event < heading_of->nr; event++) {
		if (heading_of->at[event] != next)
			continue;
		kstrobe_flame_data_add_event(page->data, kstrobe_view_heading(page->view, event),
					     kstrobe_view_is_timed(page->view, event) ?
					     KSTROBE_NANOSECONDS : kstrobe_view_unit(page->view, event));
		next++;
	}
	kstrobe_json_close_array(json);
}

static void write_threads(struct page *page)
{
	const struct kstrobe_profile *profile = page->view->profile;
	struct kstrobe_json *json = &page->data->json;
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

/* The times are in milliseconds. */
static void write_timeline(struct page *page)
{
	const struct kstrobe_timeline *timeline = &page->cells.timeline;
	int64_t start = (int64_t)(timeline->start - page->cells.zero) / (int64_t)NSEC_PER_MSEC;
	struct kstrobe_json *json = &page->data->json;

	kstrobe_json_string(json, "timeline");
	kstrobe_json_open_object(json);
	kstrobe_json_string(json, "start");
	kstrobe_json_decimal(json, (double)start);
	kstrobe_json_string(json, "width");
	kstrobe_json_integer(json, timeline->width / NSEC_PER_MSEC);
	kstrobe_json_string(json, "slots");
	kstrobe_json_integer(json, timeline->nr_slots);
	kstrobe_json_close_object(json);
}

static int write_lists(struct page *page)
{
	int error = write_nodes(page);

	if (!error)
		error = kstrobe_flame_data_write_labels(page->data, &page->labels);
	if (!error)
		error = kstrobe_cells_fill(&page->cells);
	if (error)
		return error;
	if (page->cells.has_time)
		write_timeline(page);
	write_headings(page);
	write_threads(page);
	kstrobe_flame_data_open_cells(page->data);
	error = kstrobe_cells_walk(&page->cells, write_cell, page->data);
	kstrobe_flame_data_close_list(page->data);
	return error;
}

static int write_profile(struct kstrobe_flame_data *data, struct kstrobe_view view)
{
	struct page page = { .view = &view, .data = data };
	int error;

	/* The page picks among the events by itself, so no path has one. */
	view.several = false;
	kstrobe_cells_init(&page.cells, &view);
	error = write_lists(&page);
	kstrobe_cells_deinit(&page.cells);
	kstrobe_labels_deinit(&page.labels);
	return error;
}

/* Two recordings share no time and no thread, so a difference is only a tree. */
static int write_difference(struct kstrobe_flame_data *data, const struct kstrobe_view *view)
{
	struct kstrobe_tree tree;
	int error = kstrobe_tree_init(&tree, view);

	if (!error)
		error = kstrobe_flame_data_write_tree(data, &tree, view, kstrobe_view_name(view));
	kstrobe_tree_deinit(&tree);
	return error;
}

static void write_about(struct kstrobe_json *json, const char *key, const struct kstrobe_view *view)
{
	char facts[KSTROBE_FACTS_SIZE];

	open_list(json, key);
	kstrobe_json_string(json, kstrobe_profile_text(view->profile, view->profile->title));
	kstrobe_json_string(json, kstrobe_view_facts(view, facts));
	kstrobe_json_close_array(json);
}

int kstrobe_page_write_data(const struct kstrobe_view *given, FILE *to)
{
	struct kstrobe_view baseline, view = *given;
	struct kstrobe_flame_data data;

	if (kstrobe_flame_data_init(&data, &view, "", to))
		return -ENOMEM;
	view.keeps_locations = true;
	data.has_sources = true;
	write_about(&data.json, "about", &view);
	kstrobe_json_string(&data.json, "hasEnded");
	kstrobe_json_integer(&data.json, view.liveness == KSTROBE_LIVE_ENDED);
	if (!view.baseline)
		return kstrobe_flame_data_finish(&data, write_profile(&data, view));
	baseline = kstrobe_view_of_baseline(&view);
	write_about(&data.json, "aboutBefore", &baseline);
	return kstrobe_flame_data_finish(&data, write_difference(&data, &view));
}
