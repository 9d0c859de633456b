// SPDX-License-Identifier: GPL-2.0-only
/* The ways in which real PMUs differ from a perfect one. */
#include "lib/pmu.h"
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

TEST(an_event_that_some_cpus_lack_is_refused_unless_the_others_are_chosen)
{
	const char *event = TEST_EVENT(KSTROBE_TEST_PMU_FIRST_CPU);
	const struct recording *everywhere;

	NEEDS_TEST_PMU();
	everywhere = record("-e %s -- $W/chain", event);
	EXPECT_EQ(1, everywhere->status);
	EXPECT_SAYS(everywhere, "only some of the CPUs can count r6b7301[^\n]*choose those with -C");
	EXPECT_CALLERS(record("-e %s -C 0 -- taskset -c 0 $W/chain", event), MAIN "a;b;", "hot");
}

TEST(a_pmu_with_no_interrupt_is_refused)
{
	const struct recording *run;

	NEEDS_TEST_PMU();
	run = record("-e %s -- $W/chain", TEST_EVENT(KSTROBE_TEST_PMU_NO_INTERRUPT));
	EXPECT_EQ(1, run->status);
	EXPECT_SAYS(run, "cannot sample r6b7302; [^\n]*no PMU interrupt, so use cpu-clock");
}

TEST(a_pmu_whose_interrupt_never_comes_is_reported)
{
	NEEDS_TEST_PMU();
	EXPECT_SAYS(record("-e %s -c 1000000 -- $W/chain", TEST_EVENT(KSTROBE_TEST_PMU_SILENT)),
		    "r6b7304 was counted on [0-9]+ CPUs that gave no interrupt for it");
}

TEST(a_guests_events_are_left_out)
{
	NEEDS_TEST_PMU();
	EXPECT_CALLERS(record("-e %s -- $W/chain", TEST_EVENT(KSTROBE_TEST_PMU_HOST_ONLY)), MAIN "a;b;", "hot");
}

/* The PMU has one counter, which counts nanoseconds, so each of two events has it half the time. */
TEST(multiplexed_events_keep_their_totals)
{
	const char *first = TEST_EVENT(0), *second = TEST_EVENT(KSTROBE_TEST_PMU_HOST_ONLY);
	double alone, shared;

	NEEDS_TEST_PMU();
	setenv("WORK_MS", "3000", 1);
	alone = samples(record("-e %s -c 1000000 -- $W/chain", first), USER_PART, ";hot$");
	EXPECT_SAYS(run_recording("kstrobe record -e %s,%s -c 1000000 -- $W/chain", first, second),
		    "r6b7300 was multiplexed or throttled");
	shared = samples(run_recording("kstrobe report -e %s -o out.folded", first), USER_PART, ";hot$");
	TH_LOG("%.3f times the events", shared / alone);
	EXPECT_TRUE(shared > 0.8 * alone && shared < 1.2 * alone);
}

TEST_MAIN
