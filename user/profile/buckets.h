/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts samples, and adds up their amounts, by all that tells them apart. */
#ifndef KSTROBE_PROFILE_BUCKETS_H
#define KSTROBE_PROFILE_BUCKETS_H

#include "base/pairs.h"

/* A bucket holds the samples that agree in all of these. */
struct kstrobe_bucket {
	uint32_t stack;
	uint32_t comm;		/* The string at the stack's root: a thread's name, or a group's. */
	uint32_t event;		/* An index in the profile's events. */
	uint32_t end;		/* enum kstrobe_end, or KSTROBE_END_KERNEL_CUT */
};

struct kstrobe_amount {
	uint64_t count;
	uint64_t sum;		/* The sum of the samples' amounts, in their event's unit. */
};

/* A zeroed set of buckets is empty. */
struct kstrobe_buckets {
	struct kstrobe_pairs keys;
	DECLARE_ARRAY(struct kstrobe_amount, amounts);
	/*
	 * Most stacks have one bucket, so the first bucket of each is found here and is not hashed.
	 * The entry at a stack's number plus one holds that bucket's index plus one.
	 */
	struct kstrobe_numbers firsts;
};

void kstrobe_buckets_deinit(struct kstrobe_buckets *buckets);

static inline struct kstrobe_pair kstrobe_bucket_key(const struct kstrobe_bucket *bucket)
{
	return (struct kstrobe_pair) {
		.a = (uint64_t)bucket->stack << 32 | bucket->comm,
		.b = (uint64_t)bucket->event << 32 | bucket->end,
	};
}

/* These three return 0 or -ENOMEM. The first is for the others, and takes no short cut. */

int kstrobe_buckets_add_by_key(struct kstrobe_buckets *buckets, uint64_t a, uint64_t b, struct kstrobe_amount amount);

/* Adds to the bucket that is like the one of @key, but has @stack. */
static __always_inline int kstrobe_buckets_add_to_stack(struct kstrobe_buckets *buckets, struct kstrobe_pair key, uint32_t stack,
							struct kstrobe_amount amount)
{
	uint64_t a = (uint64_t)stack << 32 | (uint32_t)key.a;
	uint32_t row = stack + 1;
	size_t index;

	if (unlikely(row >= buckets->firsts.nr))
		return kstrobe_buckets_add_by_key(buckets, a, key.b, amount);
	index = buckets->firsts.at[row];
	if (index--) {
		if (unlikely(buckets->keys.at[index].a != a || buckets->keys.at[index].b != key.b))
			return kstrobe_buckets_add_by_key(buckets, a, key.b, amount);
		buckets->amounts.at[index].count += amount.count;
		buckets->amounts.at[index].sum += amount.sum;
		return 0;
	}
	index = buckets->keys.nr;
	if (unlikely(index >= buckets->keys.room || index >= buckets->amounts.room))
		return kstrobe_buckets_add_by_key(buckets, a, key.b, amount);
	buckets->keys.at[index].a = a;
	buckets->firsts.at[row] = index + 1;
	buckets->keys.at[index].b = key.b;
	buckets->amounts.at[index] = amount;
	buckets->keys.nr = index + 1;
	buckets->amounts.nr = index + 1;
	return 0;
}

static inline int kstrobe_buckets_add(struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket,
				      struct kstrobe_amount amount)
{
	return kstrobe_buckets_add_to_stack(buckets, kstrobe_bucket_key(bucket), bucket->stack, amount);
}

/* Returns the bucket's index, or -1. */
int kstrobe_buckets_find(const struct kstrobe_buckets *buckets,
			 const struct kstrobe_bucket *bucket);

/* @index is below buckets->keys.nr. */
static inline struct kstrobe_amount kstrobe_buckets_get(const struct kstrobe_buckets *buckets,
							size_t index, struct kstrobe_bucket *bucket)
{
	const struct kstrobe_pair *key = &buckets->keys.at[index];

	*bucket = (struct kstrobe_bucket) {
		.stack = key->a >> 32,
		.comm = (uint32_t)key->a,
		.event = key->b >> 32,
		.end = (uint32_t)key->b,
	};
	return buckets->amounts.at[index];
}

#endif
