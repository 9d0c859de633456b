// SPDX-License-Identifier: GPL-2.0-only
/* The containers, against plain ways to do the same. */
#include "base/bitset.h"
#include "base/intern.h"
#include "base/trie.h"
#include "lib/test.h"
#include "profile/buckets.h"

/* The end stands for an item's place before the sort. */
static int by_start_then_place(const void *a, const void *b)
{
	const struct kstrobe_extent *left = a, *right = b;

	return COMPARE(left->start, right->start) ?: COMPARE(left->end, right->end);
}

TEST(sorting_by_start_is_stable_and_a_rank_counts)
{
	uint64_t seed = 1;

	for (int round = 0; round < 300; round++) {
		uint32_t mask = UINT32_MAX >> next_random(&seed) % 32, nr = next_random(&seed) % 70;
		struct kstrobe_extent items[70], expected[70];
		struct kstrobe_extents array = { items, nr, nr };
		uint32_t i, key = next_random(&seed) & mask, rank = 0;

		for (i = 0; i < nr; i++)
			items[i].start = next_random(&seed) & mask;
		for (i = 0; i < nr; i++)
			items[i].end = i;
		/* Part of it may be in order already. */
		qsort(items, next_random(&seed) % (nr + 1), sizeof(*items), by_start_then_place);
		qsort(memcpy(expected, items, sizeof(items)), nr, sizeof(*items), by_start_then_place);

		ASSERT_EQ(0, kstrobe_array_sort_by_start(&array));
		ASSERT_EQ(0, memcmp(expected, items, nr * sizeof(*items)));
		for (i = 0; i < nr; i++)
			rank += items[i].start <= key;
		ASSERT_EQ(rank, kstrobe_array_rank(&array, start, key));
	}
}

TEST(a_tree_numbers_its_nodes_as_a_plain_set_does)
{
	struct kstrobe_pairs tree = { 0 }, plain = { 0 };
	uint64_t seed = 2;

	for (int path = 0; path < 3000; path++) {
		uint32_t parent = UINT32_MAX;

		for (int depth = next_random(&seed) % 12; depth >= 0; depth--) {
			uint64_t label = next_random(&seed) % 3;
			int node = kstrobe_pairs_find_child(&tree, parent, label);

			if (node < 0)
				node = kstrobe_pairs_add_child(&tree, parent, label);
			ASSERT_EQ(kstrobe_pairs_intern(&plain, parent, label), node);
			parent = node;
		}
	}
	EXPECT_LT(tree.nr_slotted, tree.nr / 2);
	kstrobe_pairs_deinit(&tree);
	kstrobe_pairs_deinit(&plain);
}

TEST(a_trie_numbers_its_nodes_as_a_plain_set_does)
{
	struct kstrobe_pairs plain = { 0 };
	struct kstrobe_trie trie = { 0 };
	uint64_t seed = 2;

	for (int path = 0; path < 6000; path++) {
		uint32_t parent = KSTROBE_TRIE_ROOT;

		ASSERT_EQ(0, kstrobe_trie_reserve(&trie, 12));
		for (int depth = next_random(&seed) % 12; depth >= 0; depth--) {
			uint64_t label = next_random(&seed) % 4 - 1;
			uint32_t node = kstrobe_trie_find(&trie, parent, label);

			if (!node)
				node = kstrobe_trie_add(&trie, parent, label);
			ASSERT_EQ(kstrobe_pairs_intern(&plain, parent, label) + 1, node);
			parent = node;
		}
	}
	kstrobe_trie_deinit(&trie);
	kstrobe_pairs_deinit(&plain);
}

TEST(buckets_count_as_a_plain_tally_does)
{
	struct kstrobe_buckets buckets = { 0 };
	struct kstrobe_tally plain = { 0 };
	uint64_t seed = 3;

	for (int i = 0; i < 20000; i++) {
		uint64_t rest = next_random(&seed) % 8;
		/* A raw stack with no frames is all ones. */
		struct kstrobe_bucket got, bucket = { next_random(&seed) % (1 + i / 8) - 1, rest & 1, rest & 2, rest & 4 };
		int index = kstrobe_pairs_find(&plain.keys, bucket.stack, rest);

		ASSERT_EQ(index, kstrobe_buckets_find(&buckets, &bucket));
		ASSERT_EQ(0, kstrobe_buckets_add(&buckets, &bucket, (struct kstrobe_amount) { 1, i }));
		index = kstrobe_tally_add(&plain, bucket.stack, rest, i);
		ASSERT_EQ(plain.keys.nr, buckets.keys.nr);
		ASSERT_EQ(plain.counts.at[index], kstrobe_buckets_get(&buckets, index, &got).sum);
		ASSERT_EQ(0, memcmp(&bucket, &got, sizeof(got)));
	}
	kstrobe_buckets_deinit(&buckets);
	kstrobe_tally_deinit(&plain);
}

TEST(strings_of_any_size_stay_where_they_are)
{
	static char text[200000];
	struct kstrobe_strings strings = { 0 };
	const char *first;
	size_t size;

	memset(text, 'x', sizeof(text));
	ASSERT_EQ(0, kstrobe_strings_add(&strings, "first"));
	first = kstrobe_strings_get(&strings, 0);
	for (size = 0; size < sizeof(text); size += size / 8 + 1) {
		int number = (size % 2 ? kstrobe_strings_append : kstrobe_strings_intern)(&strings, text, size);

		ASSERT_EQ(strings.copies.nr - 1, number);
		ASSERT_EQ(size, strlen(kstrobe_strings_get(&strings, number)));
		ASSERT_EQ(0, (uintptr_t)kstrobe_strings_get(&strings, number) % sizeof(uint64_t));
	}
	EXPECT_EQ(0, kstrobe_strings_add(&strings, "first"));
	EXPECT_EQ(3, kstrobe_strings_add(&strings, "xx"));
	EXPECT_EQ(first, kstrobe_strings_get(&strings, 0));
	kstrobe_strings_deinit(&strings);
}

TEST(a_bitset_finds_its_next_member)
{
	static const uint32_t limits[] = { 0, 1, 63, 64, 65, 4095, 4096, 300000 };
	uint64_t seed = 1;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(limits) * 4; i++) {
		uint32_t limit = limits[i / 4], next = limit, nr_members = limit ? (1 << i % 4 * 3) - 1 : 0, at;
		bool *is_member = calloc(limit + 1, sizeof(*is_member));
		struct kstrobe_bitset set;

		ASSERT_EQ(0, kstrobe_bitset_init(&set, limit));
		while (nr_members--) {
			at = next_random(&seed) % limit;
			is_member[at] = true;
			kstrobe_bitset_add(&set, at);
		}
		for (at = limit + 1; at--;) {
			next = is_member[at] ? at : next;
			ASSERT_EQ(next, kstrobe_bitset_next(&set, at));
		}
		kstrobe_bitset_deinit(&set);
		free(is_member);
	}
}

TEST_MAIN
