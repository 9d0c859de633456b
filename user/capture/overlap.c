// SPDX-License-Identifier: GPL-2.0-only
/* Finds what a capture has in common with earlier ones, as the saves of a flight recorder do. */
#include <errno.h>

#include "capture/overlap.h"

/* A sample that waited for a table can be in a capture that began this much later. */
#define MARGIN		(5 * NSEC_PER_SEC)
/* Of a stream, which may or may not go on with another capture, only so many are kept. */
#define MAX_ON_CHANCE	(1U << 22)

void kstrobe_overlap_deinit(struct kstrobe_overlap *overlap)
{
	free(overlap->earlier.at);
	free(overlap->current.at);
}

static int by_key_and_start(const void *a, const void *b)
{
	const struct kstrobe_span *left = a, *right = b;

	return COMPARE(left->key, right->key) ?: COMPARE(left->start, right->start);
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

int kstrobe_overlap_begin(struct kstrobe_overlap *overlap, uint64_t start, uint64_t next_start)
{
	struct kstrobe_spans *earlier = &overlap->earlier;
	size_t i;

	if (kstrobe_array_append(earlier, overlap->current.at, overlap->current.nr))
		return -ENOMEM;
	overlap->current.nr = 0;
	overlap->keep_from = next_start - MIN(next_start, MARGIN);
	drop_ended(earlier, start - MIN(start, MARGIN));
	sort_and_merge(earlier);

	overlap->earlier_end = 0;
	for (i = 0; i < earlier->nr; i++)
		overlap->earlier_end = MAX(overlap->earlier_end, earlier->at[i].end);
	return 0;
}

int kstrobe_overlap_add(struct kstrobe_overlap *overlap, const struct kstrobe_span *span)
{
	if (span->end < overlap->keep_from ||
	    (!overlap->keep_from && overlap->current.nr == MAX_ON_CHANCE))
		return 0;
	return kstrobe_array_push(&overlap->current, *span);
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

		if (other->key < span->key || (other->key == span->key && other->end <= span->start))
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
