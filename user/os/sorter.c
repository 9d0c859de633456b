// SPDX-License-Identifier: GPL-2.0-only
/*
 * An external merge sort.
 *
 * In a run, an item is a series of LEB128 numbers: how many words its key shares with the key
 * before, how many more it has, the length of its payload, those further words, and the payload.
 */
#include "base/log.h"
#include "os/sorter.h"

#define MAX_BATCH_SIZE	(4UL << 20)
/* At most this many runs are merged at once. */
#define FAN_IN		128UL
/* In a batch, an item starts with the length of its key and that of its payload. */
#define HEADER_WORDS	2

struct kstrobe_sort_cursor {
	struct kstrobe_sort_item item;
	size_t run;
	struct kstrobe_spill_reader reader;
};

static void free_item(struct kstrobe_sort_item *item)
{
	free(item->key.at);
	free(item->payload.at);
}

static void free_cursor(struct kstrobe_sort_cursor *cursor)
{
	free_item(&cursor->item);
	free(cursor);
}

static void close_cursors(struct kstrobe_sorter *sorter)
{
	while (sorter->heap.nr)
		free_cursor(sorter->heap.at[--sorter->heap.nr]);
}

static void free_batch(struct kstrobe_sorter *sorter)
{
	free(sorter->batch.at);
	free(sorter->starts.at);
	sorter->batch = (struct kstrobe_numbers) { 0 };
	sorter->starts = (struct kstrobe_numbers) { 0 };
}

void kstrobe_sorter_init(struct kstrobe_sorter *sorter, const struct kstrobe_sort_order *order,
			 size_t memory_limit)
{
	*sorter = (struct kstrobe_sorter) { .memory_limit = memory_limit };
	if (order)
		sorter->order = *order;
	kstrobe_spill_init(&sorter->spill, memory_limit / 4);
}

void kstrobe_sorter_deinit(struct kstrobe_sorter *sorter)
{
	close_cursors(sorter);
	free_batch(sorter);
	free_item(&sorter->item);
	kstrobe_spill_deinit(&sorter->spill);
	free(sorter->runs.at);
	free(sorter->heap.at);
}

static inline size_t count_shared(const uint32_t *a, size_t a_length, const uint32_t *b,
				  size_t b_length)
{
	size_t shared = 0, most = MIN(a_length, b_length);

	while (shared < most && a[shared] == b[shared])
		shared++;
	return shared;
}

static inline int compare_keys(const struct kstrobe_sort_order *order, const uint32_t *a,
			       size_t a_length, const uint32_t *b, size_t b_length)
{
	size_t at = count_shared(a, a_length, b, b_length);
	int result;

	if (at == a_length || at == b_length)
		result = COMPARE(a_length, b_length);
	else if (order->compare)
		result = order->compare(a[at], b[at], order->context);
	else
		result = COMPARE(a[at], b[at]);
	return order->is_descending ? -result : result;
}

/* Writing runs */

/* @payload need not be aligned. */
static int write_item(struct kstrobe_spill *spill, const uint32_t *key, size_t key_length,
		      size_t shared, const void *payload, size_t payload_length)
{
	uint8_t *to = kstrobe_spill_reserve(spill, 3 + key_length - shared + payload_length);
	size_t i;

	if (!to)
		return -ENOMEM;
	to = kstrobe_put_leb(to, shared);
	to = kstrobe_put_leb(to, key_length - shared);
	to = kstrobe_put_leb(to, payload_length);
	for (i = shared; i < key_length; i++)
		to = kstrobe_put_leb(to, key[i]);
	for (i = 0; i < payload_length; i++) {
		uint64_t number;

		memcpy(&number, (const char *)payload + i * sizeof(number), sizeof(number));
		to = kstrobe_put_leb(to, number);
	}
	kstrobe_spill_commit(spill, to);
	return kstrobe_spill_flush_if_full(spill);
}

static int compare_in_batch(const void *a, const void *b, void *context)
{
	const struct kstrobe_sorter *sorter = context;
	const uint32_t *left = sorter->batch.at + *(const uint32_t *)a;
	const uint32_t *right = sorter->batch.at + *(const uint32_t *)b;
	int result = compare_keys(&sorter->order, left + HEADER_WORDS, left[0],
				  right + HEADER_WORDS, right[0]);

	return result ? result : COMPARE(left, right);
}

static int write_batch(struct kstrobe_sorter *sorter)
{
	struct kstrobe_sort_run run = { .start = kstrobe_spill_size(&sorter->spill) };
	const uint32_t *last_key = NULL;
	size_t i, last_length = 0;

	if (!sorter->starts.nr)
		return 0;
	qsort_r(sorter->starts.at, sorter->starts.nr, sizeof(*sorter->starts.at), compare_in_batch,
		sorter);
	for (i = 0; i < sorter->starts.nr; i++) {
		const uint32_t *item = sorter->batch.at + sorter->starts.at[i];
		const uint32_t *key = item + HEADER_WORDS;
		size_t shared = i ? count_shared(last_key, last_length, key, item[0]) : 0;
		int error =
			write_item(&sorter->spill, key, item[0], shared, key + item[0], item[1]);

		if (error)
			return error;
		last_key = key;
		last_length = item[0];
	}
	sorter->batch.nr = 0;
	sorter->starts.nr = 0;
	run.end = kstrobe_spill_size(&sorter->spill);
	return kstrobe_array_push(&sorter->runs, run);
}

int kstrobe_sorter_add(struct kstrobe_sorter *sorter, const uint32_t *key, size_t key_length,
		       const uint64_t *payload, size_t payload_length)
{
	size_t length = HEADER_WORDS + key_length + 2 * payload_length;
	struct kstrobe_numbers *batch = &sorter->batch;
	uint32_t *item;

	if (kstrobe_array_reserve(batch, batch->nr + length) ||
	    kstrobe_array_push(&sorter->starts, batch->nr))
		return -ENOMEM;
	item = batch->at + batch->nr;
	item[0] = key_length;
	item[1] = payload_length;
	if (key_length)
		memcpy(item + HEADER_WORDS, key, key_length * sizeof(*key));
	if (payload_length)
		memcpy(item + HEADER_WORDS + key_length, payload,
		       payload_length * sizeof(*payload));
	batch->nr += length;
	if (batch->nr * sizeof(*item) < MIN(sorter->memory_limit, MAX_BATCH_SIZE))
		return 0;
	return write_batch(sorter);
}

/* Merging runs */

static int read_item(struct kstrobe_sort_cursor *cursor)
{
	struct kstrobe_spill_reader *reader = &cursor->reader;
	struct kstrobe_sort_item *item = &cursor->item;
	size_t shared = kstrobe_spill_reader_get(reader);
	size_t key_length = shared + kstrobe_spill_reader_get(reader);
	size_t i, payload_length = kstrobe_spill_reader_get(reader);

	if (kstrobe_array_reserve(&item->key, key_length) ||
	    kstrobe_array_reserve(&item->payload, payload_length))
		return -ENOMEM;
	for (i = shared; i < key_length; i++)
		item->key.at[i] = kstrobe_spill_reader_get(reader);
	for (i = 0; i < payload_length; i++)
		item->payload.at[i] = kstrobe_spill_reader_get(reader);
	item->key.nr = key_length;
	item->payload.nr = payload_length;
	return reader->error;
}

static bool comes_first(const struct kstrobe_sorter *sorter, const struct kstrobe_sort_cursor *a,
			const struct kstrobe_sort_cursor *b)
{
	int result = compare_keys(&sorter->order, a->item.key.at, a->item.key.nr, b->item.key.at,
				  b->item.key.nr);

	return result ? result < 0 : a->run < b->run;
}

static void sift_down(struct kstrobe_sorter *sorter, size_t at)
{
	struct kstrobe_sort_cursor **heap = sorter->heap.at, *moving = heap[at];
	size_t child;

	for (; (child = 2 * at + 1) < sorter->heap.nr; at = child) {
		if (child + 1 < sorter->heap.nr &&
		    comes_first(sorter, heap[child + 1], heap[child]))
			child++;
		if (comes_first(sorter, moving, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static int open_cursors(struct kstrobe_sorter *sorter, size_t first, size_t nr)
{
	size_t run, at;

	close_cursors(sorter);
	sorter->has_item = false;
	sorter->item.key.nr = 0;
	if (kstrobe_array_reserve(&sorter->heap, nr))
		return -ENOMEM;
	for (run = first; run < first + nr; run++) {
		struct kstrobe_sort_cursor *cursor = calloc(1, sizeof(*cursor));
		int error;

		if (!cursor)
			return kstrobe_no_memory();
		sorter->heap.at[sorter->heap.nr++] = cursor;
		cursor->run = run;
		kstrobe_spill_reader_init(&cursor->reader, &sorter->spill,
					  sorter->runs.at[run].start, sorter->runs.at[run].end);
		error = read_item(cursor);
		if (error)
			return error;
	}
	for (at = nr / 2; at--;)
		sift_down(sorter, at);
	return 0;
}

static int take_item(struct kstrobe_sorter *sorter, const struct kstrobe_sort_item *next)
{
	struct kstrobe_sort_item *item = &sorter->item;
	size_t shared = count_shared(item->key.at, item->key.nr, next->key.at, next->key.nr);

	sorter->nr_shared = shared;
	sorter->has_same_key = sorter->has_item && shared == item->key.nr && shared == next->key.nr;
	sorter->has_item = true;
	item->key.nr = shared;
	item->payload.nr = 0;
	if (kstrobe_array_append(&item->key, next->key.at + shared, next->key.nr - shared))
		return -ENOMEM;
	return kstrobe_array_append(&item->payload, next->payload.at, next->payload.nr);
}

int kstrobe_sorter_next(struct kstrobe_sorter *sorter)
{
	struct kstrobe_sort_cursor *first;
	int error;

	if (!sorter->heap.nr)
		return 0;
	first = sorter->heap.at[0];
	error = take_item(sorter, &first->item);
	if (error)
		return error;
	if (kstrobe_spill_reader_has_more(&first->reader)) {
		error = read_item(first);
		if (error)
			return error;
	} else {
		sorter->heap.at[0] = sorter->heap.at[--sorter->heap.nr];
		free_cursor(first);
	}
	if (sorter->heap.nr)
		sift_down(sorter, 0);
	return 1;
}

static int merge_into(struct kstrobe_sorter *sorter, size_t first, struct kstrobe_spill *spill)
{
	const struct kstrobe_sort_item *item = &sorter->item;
	int result = open_cursors(sorter, first, MIN(FAN_IN, sorter->runs.nr - first));

	while (!result && (result = kstrobe_sorter_next(sorter)) > 0)
		result = write_item(spill, item->key.at, item->key.nr, sorter->nr_shared,
				    item->payload.at, item->payload.nr);
	return result;
}

/* Replaces each group of FAN_IN runs by one run, in a new spill. */
static int merge_groups(struct kstrobe_sorter *sorter)
{
	struct kstrobe_spill spill;
	size_t first, nr = 0;
	int error = 0;

	kstrobe_spill_init(&spill, sorter->memory_limit / 4);
	for (first = 0; first < sorter->runs.nr && !error; first += FAN_IN) {
		struct kstrobe_sort_run run = { .start = kstrobe_spill_size(&spill) };

		error = merge_into(sorter, first, &spill);
		run.end = kstrobe_spill_size(&spill);
		sorter->runs.at[nr++] = run;
	}
	kstrobe_spill_deinit(&sorter->spill);
	sorter->spill = spill;
	sorter->runs.nr = nr;
	return error;
}

int kstrobe_sorter_rewind(struct kstrobe_sorter *sorter)
{
	int error = write_batch(sorter);

	free_batch(sorter);
	while (!error && sorter->runs.nr > FAN_IN)
		error = merge_groups(sorter);
	if (error)
		return error;
	return open_cursors(sorter, 0, sorter->runs.nr);
}
