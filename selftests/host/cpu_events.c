// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names that vendors give to their CPUs' events. libpfm is told to take this CPU for a Skylake.
 */
#include <linux/perf_event.h>

#include "event/counter.h"
#include "kstrobe/kstrobe.h"
#include "lib/test.h"

static void be_skylake(TEST_CONTEXT)
{
	ASSERT_EQ(0, setenv("LIBPFM_FORCE_PMU", "skl", 1));
}

static bool has_libpfm(void)
{
	return strstr(read_file("/proc/self/maps", NULL), "/libpfm.");
}

TEST(perfs_own_names_do_not_load_libpfm)
{
	struct kstrobe_ioc_source source = { 0 };

	EXPECT_EQ(0, kstrobe_counter_parse("cpu-clock", &source));
	EXPECT_EQ(0, kstrobe_counter_parse("LLC-load-misses:u", &source));
	EXPECT_EQ(0, kstrobe_counter_parse("r20d1", &source));
	EXPECT_FALSE(has_libpfm());
	EXPECT_EQ(-EINVAL, kstrobe_counter_parse("nonsense", &source));
	EXPECT_TRUE(has_libpfm());
}

#ifdef __x86_64__
TEST(a_vendors_name_becomes_a_raw_event)
{
	struct kstrobe_ioc_source source = { 0 };

	be_skylake(_metadata);
	ASSERT_EQ(0, kstrobe_counter_parse("mem_load_retired.l3_miss:u", &source));
	EXPECT_EQ(PERF_TYPE_RAW, source.type);
	EXPECT_EQ(0x20d1, source.config);
	EXPECT_EQ(KSTROBE_SOURCE_EXCLUDE_KERNEL, source.flags);

	EXPECT_EQ(-EINVAL, kstrobe_counter_parse("mem_load_retired.l3_mis", &source));
	EXPECT_TRUE(matches(kstrobe_last_error(), "did you mean mem_load_retired.l3_miss"));
}

/* The offcore events have a second register, and would count something else without it. */
TEST(an_event_that_needs_more_than_a_code_is_refused)
{
	struct kstrobe_ioc_source source = { 0 };

	be_skylake(_metadata);
	EXPECT_EQ(-EOPNOTSUPP, kstrobe_counter_parse("offcore_response_0.dmnd_data_rd", &source));
	EXPECT_TRUE(matches(kstrobe_last_error(), "needs more than a raw event code"));
}

TEST(list_shows_the_events_that_can_be_sampled)
{
	be_skylake(_metadata);
	ASSERT_EQ(0, shell("$TESTS/../kstrobe list '/^(mem_load_retired|offcore_response_0)/' >output"));
	EXPECT_FILE("output", "\nmem_load_retired.l3_miss\n");
	EXPECT_FALSE(matches(read_file("output", NULL), "offcore"));
}
#endif

TEST_MAIN
