// SPDX-License-Identifier: GPL-2.0-only
/*
 * The profile agrees with the clock. The rig runs this where time is counted in
 * instructions, since a busy host takes ticks from an ordinary guest.
 */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

TEST(shares_and_the_count_agree_with_cpu_time)
{
	static const struct {
		const char *pattern;
		uint64_t percent;
	} shares[] = { { ";sixty$", 60 }, { ";thirty$", 30 }, { ";ten$", 10 } };
	const struct recording *run =
		run_recording("WORK_MS=3000 " RECORD " -F 2000 -- $W/process shares");
	uint64_t total = samples(run, WITH_KERNEL, ""),
		expected = 2 * atol(read_file("output", NULL));
	size_t i;

	TH_LOG("%ju samples, for %ju by CPU time", (uintmax_t)total, (uintmax_t)expected);
	ASSERT_GE(total * 100, expected * 98);
	ASSERT_LE(total * 100, expected * 102);
	for (i = 0; i < ARRAY_SIZE(shares); i++) {
		uint64_t count = samples(run, USER_PART, shares[i].pattern);

		TH_LOG("%ju%%: %.1f%%", (uintmax_t)shares[i].percent, 100.0 * count / total);
		EXPECT_GE(count * 100, (shares[i].percent - 3) * total);
		EXPECT_LE(count * 100, (shares[i].percent + 3) * total);
	}
}

TEST(two_libraries_in_turn_at_one_address)
{
	const struct recording *turns;
	uint64_t one, two;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	turns = record("-- $W/process swapping $W/libone.so $W/libtwo.so");
	one = samples(turns, USER_PART, "hot_one$");
	two = samples(turns, USER_PART, "hot_two$");
	TH_LOG("%ju and %ju samples", (uintmax_t)one, (uintmax_t)two);
	EXPECT_EQ(0, turns->status);
	EXPECT_CALLERS(turns, MAIN "swapping;plugin_run;", "hot_(one|two)");
	EXPECT_GT(10 * one, 28 * two);
	EXPECT_LT(10 * one, 32 * two);
}

TEST(the_clock_keeps_running_on_an_idle_cpu)
{
	const struct recording *idle = record("-C 0 --idle -F 10000 -d 1");

	EXPECT_GE(samples(idle, WITH_KERNEL, ""), 9800);
}

TEST_MAIN
