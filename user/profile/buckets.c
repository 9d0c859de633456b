// SPDX-License-Identifier: GPL-2.0-only
/* Counts samples, and adds up their time, by all that tells them apart. */
#include <errno.h>

#include "profile/buckets.h"

void kstrobe_buckets_deinit(struct kstrobe_buckets *buckets)
{
	kstrobe_pairs_deinit(&buckets->keys);
	free(buckets->amounts.at);
}

static struct kstrobe_pair key_of(const struct kstrobe_bucket *bucket)
{
	return (struct kstrobe_pair) {
		(uint64_t)bucket->stack << 32 | bucket->comm,
		(uint64_t)bucket->event << 32 | bucket->end,
	};
}

int kstrobe_buckets_find(const struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket)
{
	return kstrobe_pairs_find(&buckets->keys, key_of(bucket).a, key_of(bucket).b);
}

static noinline int add_empty(struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket)
{
	int index = kstrobe_array_reserve(&buckets->amounts, buckets->amounts.nr + 1) ?:
		    kstrobe_pairs_add(&buckets->keys, key_of(bucket).a, key_of(bucket).b);

	if (index >= 0)
		buckets->amounts.at[buckets->amounts.nr++] = (struct kstrobe_amount) { 0 };
	return index;
}

int kstrobe_buckets_add(struct kstrobe_buckets *buckets, const struct kstrobe_bucket *bucket,
			struct kstrobe_amount amount)
{
	int index = kstrobe_buckets_find(buckets, bucket);

	if (index < 0)
		index = add_empty(buckets, bucket);
	if (index < 0)
		return index;
	buckets->amounts.at[index].count += amount.count;
	buckets->amounts.at[index].time += amount.time;
	return 0;
}
