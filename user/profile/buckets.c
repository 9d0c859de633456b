// SPDX-License-Identifier: GPL-2.0-only
/* Counts samples, and adds up their amounts, by all that tells them apart. */
#include <errno.h>

#include "profile/buckets.h"

#define STACKS_AHEAD 256UL

void kstrobe_buckets_deinit(struct kstrobe_buckets *buckets)
{
	kstrobe_pairs_deinit(&buckets->keys);
	free(buckets->amounts.at);
	free(buckets->firsts.at);
}

static struct kstrobe_pair key_of(const struct kstrobe_bucket *bucket)
{
	return (struct kstrobe_pair) {
		.a = (uint64_t)bucket->stack << 32 | bucket->comm,
		.b = (uint64_t)bucket->event << 32 | bucket->end,
	};
}

/* Returns the bucket's index in buckets->firsts. A stack number of all ones gives zero. */
static uint32_t row_of(const struct kstrobe_bucket *bucket)
{
	return bucket->stack + 1;
}

static __always_inline int find(const struct kstrobe_buckets *buckets,
				const struct kstrobe_bucket *bucket)
{
	int first = row_of(bucket) < buckets->firsts.nr ?
		    (int)buckets->firsts.at[row_of(bucket)] - 1 : -1;
	struct kstrobe_pair key = key_of(bucket);

	if (first < 0 || (buckets->keys.at[first].a == key.a && buckets->keys.at[first].b == key.b))
		return first;
	return kstrobe_pairs_find(&buckets->keys, key.a, key.b);
}

int kstrobe_buckets_find(const struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket)
{
	return find(buckets, bucket);
}

static noinline int add_empty(struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket)
{
	struct kstrobe_pair key = key_of(bucket);
	uint32_t row = row_of(bucket), *first;
	int index;

	if (kstrobe_array_reserve(&buckets->amounts, buckets->amounts.nr + 1) ||
	    (row >= buckets->firsts.nr &&
	     kstrobe_array_extend(&buckets->firsts, row + STACKS_AHEAD)))
		return -ENOMEM;
	first = &buckets->firsts.at[row];
	index = *first ? kstrobe_pairs_add(&buckets->keys, key.a, key.b) :
			 kstrobe_pairs_append(&buckets->keys, key.a, key.b);
	if (index < 0)
		return index;
	if (!*first)
		*first = (uint32_t)index + 1;
	buckets->amounts.at[buckets->amounts.nr++] = (struct kstrobe_amount) { 0 };
	return index;
}

int kstrobe_buckets_add(struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket,
			struct kstrobe_amount amount)
{
	int index = find(buckets, bucket);

	if (index < 0)
		index = add_empty(buckets, bucket);
	if (index < 0)
		return index;
	buckets->amounts.at[index].count += amount.count;
	buckets->amounts.at[index].sum += amount.sum;
	return 0;
}
