// SPDX-License-Identifier: GPL-2.0-only
/* A counter's shares are those of its events, whatever period each sample had. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define TOLERANCE 3.0

static void expect_share(TEST_CONTEXT, const struct recording *run, const char *part,
			 const char *whole, double truth)
{
	double share = 100.0 * samples(run, USER_PART, part) / samples(run, USER_PART, whole);

	TH_LOG("%s: %.1f%%, for %.1f%%", part, share, truth);
	EXPECT_TRUE(share >= truth - TOLERANCE && share <= truth + TOLERANCE);
}

static void show_perfs_shares(const char *event, const char *command, const char *key)
{
	shell("perf record -qNB --no-bpf-event -F 999 -e %s -o perf.data -- %s >/dev/null 2>&1 &&"
	      "perf report --stdio -q --sort %s 2>&1 | head -n 3 | sed -n 's/^ *[0-9]/# perf: &/p'",
	      event, command, key);
}

/* Returns the total of the two functions, which have 41,000 events. */
static long check_forty_to_one(TEST_CONTEXT, const char *event, const char *command)
{
	const struct recording *run = record("-e %s -- %s", event, command);

	expect_share(_metadata, run, ";often(;|$)", ";(often|seldom)(;|$)", 100.0 * 40 / 41);
	show_perfs_shares(event, command, "comm");
	return samples(run, USER_PART, ";(often|seldom)(;|$)");
}

/* Nothing else faults, so only a period that spans the program's start or end can be in doubt. */
TEST(page_faults)
{
	long total = check_forty_to_one(_metadata, "page-faults", "$W/counted faults");

	EXPECT_LT(labs(total - 41000), (long)(41000 * TOLERANCE / 100));
}

/* Half of the CPU's switches are the idle task's, so the program's total is only an estimate. */
TEST(context_switches)
{
	check_forty_to_one(_metadata, "context-switches", "$W/counted switches");
}

#define NEEDS_CYCLES() do {						\
	if (shell("kstrobe record -e cycles -o /dev/null --format folded -- true 2>/dev/null")) \
		SKIP(return, "no-pmu");					\
} while (0)

TEST(cycles)
{
	const struct recording *run;

	NEEDS_CYCLES();
	setenv("WORK_MS", "2000", 1);
	run = record("-e cycles -- $W/process shares");
	expect_share(_metadata, run, ";sixty$", ";(sixty|thirty|ten)$", 60);
	expect_share(_metadata, run, ";thirty$", ";(sixty|thirty|ten)$", 30);
	expect_share(_metadata, run, ";ten$", ";(sixty|thirty|ten)$", 10);
	show_perfs_shares("cycles", "$W/process shares", "symbol");
}

/* perf lets the counter overflow a few times in each tick, and stops it for the rest. */
TEST(a_throttled_counter_keeps_its_total)
{
	const struct recording *unhindered, *throttled;
	double ratio;

	NEEDS_CYCLES();
	unhindered = record("-e cycles -c 2000000 -- $W/deep 100000000");
	throttled = run_recording("echo 1000 >/proc/sys/kernel/perf_event_max_sample_rate\n"
				  RECORD " -e cycles -c 200000 -- $W/deep 100000000");
	ratio = (double)samples(throttled, USER_PART, ";leaf$") / samples(unhindered, USER_PART, ";leaf$");
	TH_LOG("%.3f times the cycles", ratio);
	EXPECT_TRUE(ratio > 0.9 && ratio < 1.1);
	EXPECT_SAYS(throttled, "cycles was multiplexed or throttled, so [0-9]+ of its samples");
}

TEST_MAIN
