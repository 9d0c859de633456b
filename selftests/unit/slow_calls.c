// SPDX-License-Identifier: GPL-2.0-only
/* Which calls are slow, and what lies inside them. */
#include "capture/slow_calls.h"
#include "lib/test.h"

static struct kstrobe_slow_calls slow;

static void add_call(uint32_t tid, uint64_t start, uint64_t end)
{
	kstrobe_slow_calls_add(&slow, tid, &(struct kstrobe_profile_sample) { .time = end, .amount = end - start });
}

static bool is_inside(uint32_t tid, uint64_t time)
{
	return kstrobe_slow_calls_take(&slow, tid, &(struct kstrobe_profile_sample) { .time = time, .amount = 1000 }, false);
}

static const char *part_inside(uint32_t tid, uint64_t start, uint64_t end)
{
	struct kstrobe_profile_sample sample = { .time = start, .amount = end - start };

	if (!kstrobe_slow_calls_take(&slow, tid, &sample, true))
		return "none";
	return text_of("%d-%d", (int)sample.time, (int)(sample.time + sample.amount));
}

TEST(a_sample_counts_only_inside_a_slow_call_of_its_own_thread)
{
	slow.least = 100;
	EXPECT_FALSE(is_inside(1, 150));
	add_call(2, 500, 700);
	add_call(1, 300, 399);
	add_call(1, 100, 200);
	kstrobe_slow_calls_add(&slow, 1, &(struct kstrobe_profile_sample) { .time = 900, .amount = KSTROBE_NO_AMOUNT });
	kstrobe_slow_calls_finish(&slow);
	EXPECT_TRUE(is_inside(1, 100) && is_inside(1, 200) && is_inside(2, 600));
	EXPECT_FALSE(is_inside(1, 99) || is_inside(1, 201) || is_inside(1, 350) || is_inside(1, 900));
	EXPECT_FALSE(is_inside(1, 600) || is_inside(2, 150));
}

TEST(an_interval_is_cut_to_the_outermost_call)
{
	add_call(1, 120, 130);
	add_call(1, 140, 150);
	add_call(1, 100, 200);
	kstrobe_slow_calls_finish(&slow);
	EXPECT_STREQ("125-190", part_inside(1, 125, 190));
	EXPECT_STREQ("100-110", part_inside(1, 50, 110));
	EXPECT_STREQ("180-200", part_inside(1, 180, 250));
	EXPECT_STREQ("none", part_inside(1, 50, 100));
	EXPECT_STREQ("none", part_inside(1, 200, 250));
}

TEST(only_the_slowest_of_many_are_kept)
{
	const uint64_t nr = 10007, apart = 2 * nr;
	uint64_t i;

	/* The durations are a permutation of the numbers below a prime. */
	slow.most = 10;
	for (i = 0; i < nr; i++)
		add_call(i % 3, i * apart, i * apart + i * 4001 % nr);
	EXPECT_LT(slow.calls.room, nr / 2);
	kstrobe_slow_calls_finish(&slow);
	for (i = 0; i < nr; i++)
		EXPECT_EQ(i * 4001 % nr >= nr - slow.most, is_inside(i % 3, i * apart));
}

TEST_MAIN
