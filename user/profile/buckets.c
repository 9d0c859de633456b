// SPDX-License-Identifier: GPL-2.0-only
/* Counts samples, and adds up their amounts, by all that tells them apart. */
#include <errno.h>

#include "profile/buckets.h"

#define STACKS_AHEAD 1024UL

void kstrobe_buckets_deinit(struct kstrobe_buckets *buckets)
{
	kstrobe_pairs_deinit(&buckets->keys);
	free(buckets->amounts.at);
	free(buckets->firsts.at);
}

/* Returns the index in buckets->firsts. A stack number of all ones gives zero. */
static uint32_t row_of(struct kstrobe_pair key)
{
	return (uint32_t)(key.a >> 32) + 1;
}

static __always_inline int find(const struct kstrobe_buckets *buckets, struct kstrobe_pair key)
{
	int first = row_of(key) < buckets->firsts.nr ? (int)buckets->firsts.at[row_of(key)] - 1 : -1;

	if (first < 0 || (buckets->keys.at[first].a == key.a && buckets->keys.at[first].b == key.b))
		return first;
	return kstrobe_pairs_find(&buckets->keys, key.a, key.b);
}

int kstrobe_buckets_find(const struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket)
{
	return find(buckets, kstrobe_bucket_key(bucket));
}

static noinline int add_empty(struct kstrobe_buckets *buckets, struct kstrobe_pair key)
{
	uint32_t row = row_of(key), *first;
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

int kstrobe_buckets_add_by_key(struct kstrobe_buckets *buckets, uint64_t a, uint64_t b, struct kstrobe_amount amount)
{
	const struct kstrobe_pair key = { .a = a, .b = b };
	int index = find(buckets, key);

	if (index < 0)
		index = add_empty(buckets, key);
	if (index < 0)
		return index;
	buckets->amounts.at[index].count += amount.count;
	buckets->amounts.at[index].sum += amount.sum;
	return 0;
}
