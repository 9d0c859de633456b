// SPDX-License-Identifier: GPL-2.0-only
/* Finds what a capture has in common with earlier ones, as the saves of a flight recorder do. */
#include <errno.h>

#include "capture/overlap.h"

/* A sample that waited for a table can be in a capture that began this much later. */
#define MARGIN		(5 * NSEC_PER_SEC)
/* This holds the spans of about 1.5 million samples. */
#define MEMORY_LIMIT	(8UL << 20)

void kstrobe_overlap_init(struct kstrobe_overlap *overlap)
{
	*overlap = (struct kstrobe_overlap) { 0 };
	kstrobe_spill_init(&overlap->current, MEMORY_LIMIT);
}

void kstrobe_overlap_deinit(struct kstrobe_overlap *overlap)
{
	free(overlap->earlier.at);
	kstrobe_spill_deinit(&overlap->current);
	kstrobe_pairs_deinit(&overlap->keys);
}

static int by_key_and_start(const void *a, const void *b)
{
	const struct kstrobe_span *left = a, *right = b;

	if (left->key != right->key)
		return COMPARE(left->key, right->key);
	return COMPARE(left->start, right->start);
}

static void drop_ended(struct kstrobe_spans *spans, uint64_t before)
{
	size_t i, kept = 0;

	for (i = 0; i < spans->nr; i++) {
		if (spans->at[i].end >= before)
			spans->at[kept++] = spans->at[i];
	}
	spans->nr = kept;
}

static void sort_and_merge(struct kstrobe_spans *spans)
{
	size_t i, kept = 0;

	kstrobe_array_sort(spans, by_key_and_start);
	for (i = 0; i < spans->nr; i++) {
		const struct kstrobe_span *span = &spans->at[i];

		if (kept && spans->at[kept - 1].key == span->key &&
		    spans->at[kept - 1].end >= span->start)
			spans->at[kept - 1].end = MAX(spans->at[kept - 1].end, span->end);
		else
			spans->at[kept++] = *span;
	}
	spans->nr = kept;
}

/* Moves the current spans that end at or after @from to the earlier ones, and drops the rest. */
static int retire_current(struct kstrobe_overlap *overlap, uint64_t from)
{
	struct kstrobe_spill_reader reader;
	struct kstrobe_span span = { 0 };

	kstrobe_spill_reader_init(&reader, &overlap->current, 0,
				  kstrobe_spill_size(&overlap->current));
	while (kstrobe_spill_reader_has_more(&reader)) {
		span.key = overlap->keys.at[kstrobe_spill_reader_get(&reader)].a;
		span.start += kstrobe_unzigzag(kstrobe_spill_reader_get(&reader));
		span.end = span.start + kstrobe_spill_reader_get(&reader);
		if (span.end >= from && kstrobe_array_push(&overlap->earlier, span))
			return -ENOMEM;
	}
	kstrobe_spill_deinit(&overlap->current);
	kstrobe_spill_init(&overlap->current, MEMORY_LIMIT);
	overlap->last_start = 0;
	return reader.error;
}

int kstrobe_overlap_begin(struct kstrobe_overlap *overlap, uint64_t start, uint64_t next_start)
{
	struct kstrobe_spans *earlier = &overlap->earlier;
	uint64_t from = start - MIN(start, MARGIN);
	size_t i;
	int error;

	drop_ended(earlier, from);
	error = retire_current(overlap, from);
	if (error)
		return error;
	sort_and_merge(earlier);
	overlap->keep_from = next_start - MIN(next_start, MARGIN);

	overlap->earlier_end = 0;
	for (i = 0; i < earlier->nr; i++)
		overlap->earlier_end = MAX(overlap->earlier_end, earlier->at[i].end);
	return 0;
}

int kstrobe_overlap_add(struct kstrobe_overlap *overlap, const struct kstrobe_span *span)
{
	uint8_t *to;
	int key;

	if (span->end < overlap->keep_from)
		return 0;
	key = kstrobe_pairs_intern(&overlap->keys, span->key, 0);
	to = kstrobe_spill_reserve(&overlap->current, 3);
	if (key < 0 || !to)
		return -ENOMEM;
	to = kstrobe_put_leb(to, key);
	to = kstrobe_put_leb(to, kstrobe_zigzag(span->start - overlap->last_start));
	to = kstrobe_put_leb(to, span->end - span->start);
	kstrobe_spill_commit(&overlap->current, to);
	overlap->last_start = span->start;
	return kstrobe_spill_flush_if_full(&overlap->current);
}

/* Returns the first earlier span with @span's key that ends after @span starts, or NULL. */
static const struct kstrobe_span *find_next(const struct kstrobe_overlap *overlap,
					    const struct kstrobe_span *span)
{
	const struct kstrobe_spans *earlier = &overlap->earlier;
	size_t low = 0, high = earlier->nr;

	if (span->start >= overlap->earlier_end)
		return NULL;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		const struct kstrobe_span *other = &earlier->at[middle];

		if (other->key < span->key ||
		    (other->key == span->key && other->end <= span->start))
			low = middle + 1;
		else
			high = middle;
	}
	return low < earlier->nr && earlier->at[low].key == span->key ? &earlier->at[low] : NULL;
}

bool kstrobe_overlap_next_part(const struct kstrobe_overlap *overlap, struct kstrobe_span *rest,
			       struct kstrobe_span *part)
{
	const struct kstrobe_span *known = find_next(overlap, rest);

	if (known && known->start <= rest->start) {
		rest->start = known->end;
		known = find_next(overlap, rest);
	}
	if (rest->start >= rest->end)
		return false;
	*part = *rest;
	if (known)
		part->end = MIN(part->end, known->start);
	rest->start = part->end;
	return true;
}
