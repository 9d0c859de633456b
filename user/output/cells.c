// SPDX-License-Identifier: GPL-2.0-only
/* Adds up a profile into the cells of the HTML page. */
#include "base/log.h"
#include "output/cells.h"
#include "profile/readers.h"

#define MAX_SLOTS	400
/* The slots are widened to keep to this many cells, but there are never fewer than LEAST_SLOTS. */
#define MAX_CELLS	1200000
#define LEAST_SLOTS	8
#define WIDENING	4
/* This result says that the slots have to be widened. */
#define TOO_MANY	1

/* The words by which cells are sorted. The last has the first slot above the number of slots. */
enum { KEY_NODE, KEY_THREAD, KEY_HEADING, KEY_SLOTS, KEY_LENGTH };
#define SLOT_BITS	16

/* The nodes of the buckets of one epoch, as far as they have been needed. */
struct leaf_window {
	uint64_t first_id, next_id;
	struct kstrobe_numbers nodes;
};

void kstrobe_cells_init(struct kstrobe_cells *cells, const struct kstrobe_view *view)
{
	*cells = (struct kstrobe_cells) {
		.has_time = kstrobe_profile_has_each_sample(view->profile), .view = view,
		.zero = view->profile->origin.monotonic,
	};
	if (view->liveness != KSTROBE_NOT_LIVE)
		cells->zero -= view->profile->origin.wall;
	kstrobe_sorter_init(&cells->leaves, NULL, kstrobe_view_spill_limit(view));
	kstrobe_sorter_init(&cells->parts, NULL, kstrobe_view_spill_limit(view));
}

void kstrobe_cells_deinit(struct kstrobe_cells *cells)
{
	kstrobe_pairs_deinit(&cells->threads);
	free(cells->heading_of.at);
	kstrobe_sorter_deinit(&cells->leaves);
	kstrobe_tally_deinit(&cells->recent);
	kstrobe_sorter_deinit(&cells->parts);
}

int kstrobe_cells_set_node(struct kstrobe_cells *cells, uint64_t bucket_id, uint64_t node)
{
	const uint32_t key[] = { bucket_id >> 32, bucket_id };

	if (node >= INT32_MAX)
		return kstrobe_fail(-ERANGE, "the profile has too many stacks for one page");
	return kstrobe_sorter_add(&cells->leaves, key, ARRAY_SIZE(key), &node, 1);
}

/* Returns the node of the next bucket, or a negative errno. */
static int next_leaf(struct kstrobe_cells *cells)
{
	int result = kstrobe_sorter_next(&cells->leaves);

	if (result < 0)
		return result;
	if (!result)
		return kstrobe_fail(-EINVAL, "a bucket of the profile has no node");
	return (int)cells->leaves.item.payload.at[0];
}

static int number_headings(struct kstrobe_cells *cells)
{
	struct kstrobe_pairs headings = { 0 };
	size_t event;
	int error = 0;

	for (event = 0; event < MAX(cells->view->profile->events.nr, 1) && !error; event++) {
		const char *heading = kstrobe_view_heading(cells->view, event);
		int number = kstrobe_pairs_intern(&headings, (uintptr_t)heading, 0);

		error = number < 0 ? number : kstrobe_array_push(&cells->heading_of, number);
	}
	kstrobe_pairs_deinit(&headings);
	return error;
}

static int flush_recent(struct kstrobe_cells *cells)
{
	struct kstrobe_tally *recent = &cells->recent;
	int error = 0;
	size_t i;

	for (i = 0; i < recent->keys.nr && !error; i++) {
		const struct kstrobe_pair *pair = &recent->keys.at[i];
		const uint32_t key[KEY_LENGTH] = { pair->a >> 32, pair->a, pair->b >> 32, pair->b };

		error = kstrobe_sorter_add(&cells->parts, key, ARRAY_SIZE(key),
					   &recent->counts.at[i], 1);
	}
	cells->nr_parts += recent->keys.nr;
	kstrobe_tally_deinit(recent);
	*recent = (struct kstrobe_tally) { 0 };
	return error;
}

static int add_part(struct kstrobe_cells *cells, const struct kstrobe_cell *part)
{
	if (kstrobe_tally_add(&cells->recent, (uint64_t)part->node << 32 | part->thread,
			      (uint64_t)part->heading << 32 | part->slot << SLOT_BITS | part->nr_slots,
			      part->weight) < 0)
		return -ENOMEM;
	if (4 * cells->recent.keys.nr < cells->view->profile->max_stacks)
		return 0;
	return flush_recent(cells);
}

int kstrobe_cells_walk(struct kstrobe_cells *cells, kstrobe_cell_fn take, void *context)
{
	struct kstrobe_sorter *parts = &cells->parts;
	int result = flush_recent(cells);

	if (result)
		return result;
	result = kstrobe_sorter_rewind(parts);
	if (result)
		return result;
	result = kstrobe_sorter_next(parts);
	while (result > 0) {
		const uint32_t *key = parts->item.key.at;
		struct kstrobe_cell cell = {
			.node = key[KEY_NODE],
			.thread = key[KEY_THREAD],
			.heading = key[KEY_HEADING],
			.slot = key[KEY_SLOTS] >> SLOT_BITS,
			.nr_slots = key[KEY_SLOTS] % (1U << SLOT_BITS),
			.weight = parts->item.payload.at[0],
		};

		while ((result = kstrobe_sorter_next(parts)) > 0 && parts->has_same_key)
			cell.weight += parts->item.payload.at[0];
		take(&cell, context);
	}
	return result;
}

static int add_sum(struct kstrobe_cells *cells, const struct kstrobe_sum *sum)
{
	int thread = kstrobe_pairs_intern(&cells->threads, sum->bucket.comm, 0);
	int node = next_leaf(cells);
	const struct kstrobe_cell part = {
		.node = node,
		.thread = thread,
		.heading = cells->heading_of.at[sum->bucket.event],
		.nr_slots = 1,
		.weight = kstrobe_view_exact_weight(cells->view, sum->bucket.event, sum->amount),
	};

	if (node < 0)
		return node;
	return thread < 0 ? thread : add_part(cells, &part);
}

static int add_sums(struct kstrobe_cells *cells)
{
	struct kstrobe_sum_reader sums;
	int result = kstrobe_sorter_rewind(&cells->leaves);

	kstrobe_sum_reader_init(&sums, cells->view->profile, NULL);
	while (!result && (result = kstrobe_sum_reader_next(&sums)) > 0)
		result = add_sum(cells, &sums.current);
	kstrobe_sum_reader_deinit(&sums);
	return result;
}

/* Returns the node of a sample's bucket, or a negative errno. The samples come epoch by epoch. */
static int find_leaf(struct kstrobe_cells *cells, struct leaf_window *window,
		     const struct kstrobe_logged_sample *logged)
{
	if (window->first_id != logged->first_bucket_id) {
		window->first_id = logged->first_bucket_id;
		window->nodes.nr = 0;
	}
	for (; window->next_id <= logged->bucket_id; window->next_id++) {
		int node = next_leaf(cells);

		if (node < 0)
			return node;
		if (window->next_id >= window->first_id && kstrobe_array_push(&window->nodes, node))
			return -ENOMEM;
	}
	if (logged->bucket_id - window->first_id >= window->nodes.nr)
		return kstrobe_fail(-EINVAL, "a sample of the profile has no node");
	return (int)window->nodes.at[logged->bucket_id - window->first_id];
}

static int add_sample(struct kstrobe_cells *cells, struct leaf_window *window,
		      const struct kstrobe_logged_sample *logged)
{
	const struct kstrobe_profile_sample *sample = &logged->sample;
	int thread = kstrobe_pairs_intern(&cells->threads, sample->task, 0);
	int node = find_leaf(cells, window, logged);
	struct kstrobe_cell part = {
		.node = node, .thread = thread, .heading = cells->heading_of.at[sample->bucket.event],
	};
	struct kstrobe_share share = { 0 };

	if (node < 0 || thread < 0)
		return node < 0 ? node : thread;
	while (kstrobe_timeline_next(&cells->timeline, cells->view, logged, &share)) {
		int error;

		if (share.weight == part.weight && share.slot == part.slot + part.nr_slots) {
			part.nr_slots++;
			continue;
		}
		error = part.nr_slots ? add_part(cells, &part) : 0;
		if (error)
			return error;
		part.slot = share.slot;
		part.nr_slots = 1;
		part.weight = share.weight;
	}
	return part.nr_slots ? add_part(cells, &part) : 0;
}

static void count_cell(const struct kstrobe_cell *cell, void *count)
{
	++*(uint64_t *)count;
}

/* Returns 0, TOO_MANY or a negative errno. */
static int check_count(struct kstrobe_cells *cells)
{
	uint64_t count = 0;
	int error;

	if (cells->nr_parts + cells->recent.keys.nr <= MAX_CELLS)
		return 0;
	error = kstrobe_cells_walk(cells, count_cell, &count);
	if (error)
		return error;
	return count > MAX_CELLS ? TOO_MANY : 0;
}

/*
 * Returns 0, TOO_MANY or a negative errno. The cells are counted each time that the parts double.
 */
static int add_samples(struct kstrobe_cells *cells, uint64_t slots)
{
	const struct kstrobe_profile *profile = cells->view->profile;
	bool may_widen = slots / WIDENING >= LEAST_SLOTS;
	uint64_t next_check = MAX_CELLS + MAX_CELLS / 4;
	struct leaf_window window = { 0 };
	struct kstrobe_sample_reader samples;
	int result = kstrobe_sorter_rewind(&cells->leaves);

	cells->timeline = kstrobe_timeline_aligned(profile, kstrobe_timeline_width(profile, slots), cells->zero);
	kstrobe_sample_reader_init(&samples, &profile->samples, NULL);
	while (!result && (result = kstrobe_sample_reader_next(&samples)) > 0) {
		result = add_sample(cells, &window, &samples.current);
		if (!result && may_widen && cells->nr_parts >= next_check) {
			next_check = 2 * cells->nr_parts;
			result = check_count(cells);
		}
	}
	kstrobe_sample_reader_deinit(&samples);
	free(window.nodes.at);
	if (result || !may_widen)
		return result;
	return check_count(cells);
}

int kstrobe_cells_fill(struct kstrobe_cells *cells)
{
	uint64_t slots = MAX_SLOTS;
	int result = number_headings(cells);

	if (result)
		return result;
	if (!cells->has_time)
		return add_sums(cells);
	while ((result = add_samples(cells, slots)) == TOO_MANY) {
		kstrobe_sorter_deinit(&cells->parts);
		kstrobe_sorter_init(&cells->parts, NULL, kstrobe_view_spill_limit(cells->view));
		cells->nr_parts = 0;
		slots /= WIDENING;
	}
	return result;
}
