// SPDX-License-Identifier: GPL-2.0-only
/* Time off the CPU, and wall-clock time, against what the program did. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

/* Within a tenth. */
#define EXPECT_ABOUT(milliseconds, recording, pattern) do {				\
	uint64_t seen = samples(recording, WITH_KERNEL, pattern);			\
											\
	TH_LOG("%ju us for %d ms", (uintmax_t)seen, milliseconds);			\
	EXPECT_TRUE(seen >= 900 * (milliseconds) && seen <= 1100 * (milliseconds));	\
} while (0)

#define LONG_NAP	MAIN "naps;long_nap;nap;.*;\\[sleeping\\]$"
#define SHORT_NAP	MAIN "naps;short_nap;nap;.*;\\[sleeping\\]$"

TEST(two_sleeps_under_two_callers)
{
	const struct recording *run;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	run = record("--off-cpu -- $W/probed naps");
	EXPECT_ABOUT(300, run, LONG_NAP);
	EXPECT_ABOUT(100, run, SHORT_NAP);
	EXPECT_EQ(0, samples(run, WITH_KERNEL, ";hot$"));

	run = record("--off-cpu --min-block 50ms --max-block 200ms -- $W/probed naps");
	EXPECT_ABOUT(100, run, SHORT_NAP);
	EXPECT_ABOUT(100, run, ";naps;");
}

TEST(sampling_makes_it_wall_clock_time)
{
	const struct recording *run;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	run = record("--off-cpu -F 999 -- $W/probed naps");
	EXPECT_ABOUT(300, run, LONG_NAP);
	EXPECT_ABOUT(200, run, MAIN "naps;hot$");
	EXPECT_ABOUT(600, run, MAIN "naps;");
}

TEST(waiting_for_a_cpu_is_not_sleeping)
{
	const struct recording *run;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	run = record("--off-cpu -- $W/probed rivals");
	EXPECT_ABOUT(600, run, ";rival;.*\\[waiting for CPU\\]$");
	EXPECT_EQ(0, samples(run, WITH_KERNEL, ";hot;.*\\[sleeping\\]$"));
}

TEST(a_return_probe_has_the_time_of_its_calls)
{
	const struct recording *run;

	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	run = record("--weight time -e uretprobe:nap,kretprobe:" SYSCALL_PREFIX "clock_nanosleep"
		     " -- $W/probed naps");
	EXPECT_ABOUT(300, run, "^probed;\\[uretprobe.*;main;naps;long_nap;nap$");
	EXPECT_ABOUT(100, run, "^probed;\\[kretprobe.*;main;naps;short_nap;nap;");
}

TEST_MAIN
