/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts samples, and adds up their amounts, by all that tells them apart. */
#ifndef KSTROBE_PROFILE_BUCKETS_H
#define KSTROBE_PROFILE_BUCKETS_H

#include "base/pairs.h"

struct kstrobe_bucket {
	uint32_t stack;
	uint32_t comm;
	uint32_t event;		/* an index in the events */
	uint32_t end;		/* enum kstrobe_end, or KSTROBE_END_KERNEL_CUT */
};

struct kstrobe_amount {
	uint64_t count;
	uint64_t sum;		/* of the samples' periods, or of their nanoseconds */
};

/* A zeroed one is empty. */
struct kstrobe_buckets {
	struct kstrobe_pairs keys;
	DECLARE_ARRAY(struct kstrobe_amount, amounts);
	/* Most stacks have one bucket. The first of each is found here, and has no slot. */
	struct kstrobe_numbers firsts;	/* by stack plus one, its index plus one */
};

void kstrobe_buckets_deinit(struct kstrobe_buckets *buckets);
/* Returns 0 or -ENOMEM. */
int kstrobe_buckets_add(struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket,
			struct kstrobe_amount amount);
/* Returns its index, or -1. */
int kstrobe_buckets_find(const struct kstrobe_buckets *buckets,
			 const struct kstrobe_bucket *bucket);

/* @index is below buckets->keys.nr. */
static inline struct kstrobe_amount kstrobe_buckets_get(const struct kstrobe_buckets *buckets,
							size_t index, struct kstrobe_bucket *bucket)
{
	const struct kstrobe_pair *key = &buckets->keys.at[index];

	*bucket = (struct kstrobe_bucket) {
		key->a >> 32, (uint32_t)key->a, key->b >> 32, (uint32_t)key->b,
	};
	return buckets->amounts.at[index];
}

#endif
