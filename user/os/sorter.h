/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sorts any number of items within a fixed amount of memory. Items are sorted a batch at a time
 * into runs in a spill, and the runs are merged as they are read.
 *
 * An item has a key, which is a sequence of 32-bit words, and a payload of 64-bit numbers. Keys are
 * ordered word by word, and a key comes before those that it is the start of. Items with equal keys
 * keep the order in which they were added.
 */
#ifndef KSTROBE_OS_SORTER_H
#define KSTROBE_OS_SORTER_H

#include "os/spill.h"

struct kstrobe_sort_order {
	/* Orders two different words. If it is NULL, they go by their values. */
	int (*compare)(uint32_t a, uint32_t b, const void *context);
	const void *context;
	bool is_descending;
};

struct kstrobe_sort_item {
	struct kstrobe_numbers key;
	DECLARE_ARRAY(uint64_t, payload);
};

struct kstrobe_sort_run {
	uint64_t start, end;
};

struct kstrobe_sorter {
	/* kstrobe_sorter_next() sets these three. */
	struct kstrobe_sort_item item;
	size_t nr_shared;	/* This many words start both its key and the one before. */
	bool has_same_key;	/* Its whole key equals the one before. */

	struct kstrobe_sort_order order;
	size_t memory_limit;
	struct kstrobe_numbers batch;	/* For each item: two lengths, its key and its payload. */
	struct kstrobe_numbers starts;	/* Where each item starts in @batch. */
	struct kstrobe_spill spill;
	DECLARE_ARRAY(struct kstrobe_sort_run, runs);
	DECLARE_ARRAY(struct kstrobe_sort_cursor *, heap);
	bool has_item;
};

/* @order may be NULL. With a @memory_limit of KSTROBE_SPILL_NEVER, the sorter makes no file. */
void kstrobe_sorter_init(struct kstrobe_sorter *sorter, const struct kstrobe_sort_order *order,
			 size_t memory_limit);
void kstrobe_sorter_deinit(struct kstrobe_sorter *sorter);

/* Returns 0 or a negative errno. */
int kstrobe_sorter_add(struct kstrobe_sorter *sorter, const uint32_t *key, size_t key_length,
		       const uint64_t *payload, size_t payload_length);
/* Starts to read all the items that have been added so far. Returns 0 or a negative errno. */
int kstrobe_sorter_rewind(struct kstrobe_sorter *sorter);
/* Moves to the next item. Returns 1, or 0 at the end, or a negative errno. */
int kstrobe_sorter_next(struct kstrobe_sorter *sorter);

#endif
