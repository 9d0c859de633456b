/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds what a capture has in common with earlier ones, as the saves of a flight recorder do. */
#ifndef KSTROBE_CAPTURE_OVERLAP_H
#define KSTROBE_CAPTURE_OVERLAP_H

#include "base/pairs.h"
#include "os/spill.h"

/*
 * The time that a sample covers, which is 1 ns unless it is an interval. The key says whose it is.
 */
struct kstrobe_span {
	uint64_t key;
	uint64_t start, end;
};

struct kstrobe_spans {
	struct kstrobe_span *at;
	size_t nr, room;
};

struct kstrobe_overlap {
	/* The spans of earlier captures that the current one may repeat, sorted and merged. */
	struct kstrobe_spans earlier;
	uint64_t earlier_end;

	/* The current capture's spans. Each is its key's number, a step in time and a length. */
	struct kstrobe_spill current;
	struct kstrobe_pairs keys;
	uint64_t last_start;
	uint64_t keep_from;	/* No later capture has a span that ends before this. */
};

void kstrobe_overlap_init(struct kstrobe_overlap *overlap);
void kstrobe_overlap_deinit(struct kstrobe_overlap *overlap);

/*
 * Call this at the start of each capture. @start is when it began, and @next_start is when the next
 * capture of its boot did: UINT64_MAX if there is none, or zero if that is unknown. Returns 0 or a
 * negative errno.
 */
int kstrobe_overlap_begin(struct kstrobe_overlap *overlap, uint64_t start, uint64_t next_start);

/* Whether any other capture may share the instant @time with the current one. */
static inline bool kstrobe_overlap_is_possible(const struct kstrobe_overlap *overlap, uint64_t time)
{
	return time < overlap->earlier_end || time + 1 >= overlap->keep_from;
}

/* Notes a span of the current capture. Returns 0 or a negative errno. */
int kstrobe_overlap_add(struct kstrobe_overlap *overlap, const struct kstrobe_span *span);
/*
 * Takes the first part that no earlier capture has off the front of @rest, and stores it in @part.
 * Returns false if there is no such part.
 */
bool kstrobe_overlap_next_part(const struct kstrobe_overlap *overlap, struct kstrobe_span *rest,
			       struct kstrobe_span *part);

#endif
