/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds what a capture has in common with earlier ones, as the saves of a flight recorder do. */
#ifndef KSTROBE_CAPTURE_OVERLAP_H
#define KSTROBE_CAPTURE_OVERLAP_H

#include "base/array.h"

/* A time off the CPU, or for any other sample one nanosecond. The key tells whose it is. */
struct kstrobe_span {
	uint64_t key;
	uint64_t start, end;
};

struct kstrobe_spans {
	struct kstrobe_span *at;
	size_t nr, room;
};

/* A zeroed one is empty. */
struct kstrobe_overlap {
	struct kstrobe_spans earlier;	/* those of earlier captures, in order and merged */
	struct kstrobe_spans current;
	uint64_t earlier_end;
	uint64_t keep_from;		/* no later capture has a span that ends before this */
};

void kstrobe_overlap_deinit(struct kstrobe_overlap *overlap);

/*
 * For the start of each capture. @start is when it began, and @next_start is when the next one of
 * its boot did: UINT64_MAX if there is none, or zero if that is unknown. Returns 0 or -ENOMEM.
 */
int kstrobe_overlap_begin(struct kstrobe_overlap *overlap, uint64_t start, uint64_t next_start);
/* Notes a span of the current capture. Returns 0 or -ENOMEM. */
int kstrobe_overlap_add(struct kstrobe_overlap *overlap, const struct kstrobe_span *span);
/*
 * Takes the first part that no earlier capture has off the front of @rest, and stores it in @part.
 * Returns false if there is no such part.
 */
bool kstrobe_overlap_next_part(const struct kstrobe_overlap *overlap, struct kstrobe_span *rest,
			       struct kstrobe_span *part);

#endif
