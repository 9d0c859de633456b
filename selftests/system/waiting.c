// SPDX-License-Identifier: GPL-2.0-only
/* Whose time off the CPU is recorded, and under which stacks. accuracy/ checks how much. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define ASLEEP "(;[^;]+_\\[k\\])+;_*schedule_\\[k\\];\\[sleeping\\]$"
#define BLOCKED "$W/probed blocked & pid=$!\n" \
	"until [ $(cat /proc/$pid/task/*/stat | grep -c '(probed) S') = 2 ]; do sleep 0.1; done; sleep 0.5\n"

static void expect_blocked_throughout(TEST_CONTEXT, const char *target)
{
	const struct recording *run =
		run_recording(BLOCKED RECORD " --off-cpu -d 1 %s; kill $pid", target);
	uint64_t joining = samples(run, WITH_KERNEL, MAIN "blocked;" SOME "[^;]+" ASLEEP);

	EXPECT_GE(joining, 900000) shell("cat messages out.folded >&2");
	EXPECT_GE(samples(run, WITH_KERNEL, THREAD "parked;pause" ASLEEP), joining * 9 / 10);
	EXPECT_EQ(samples(run, WITH_KERNEL, "^probed;"),
		  samples(run, WITH_KERNEL, "^probed;[^[].*" ASLEEP));
	/* The module's threads, kstrobe/N, are kernel threads like any other. */
	EXPECT_EQ(0, samples(run, WITH_KERNEL, "^kstrobe[^/]|^swapper"));
}

TEST(threads_that_are_blocked_from_start_to_end)
{
	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	expect_blocked_throughout(_metadata, "-p $pid");
	expect_blocked_throughout(_metadata, "-a");
	EXPECT_EQ(0,
		  shell("grep -q '^kthreadd;.*ret_from_fork_.k.;kthreadd_.k.;schedule_' out.folded"));
}

TEST(a_thread_that_is_still_blocked_at_the_end)
{
	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	EXPECT_GT(samples(record("--off-cpu -d 3 -- $W/probed blocked"), WITH_KERNEL,
			  THREAD "parked;pause" ASLEEP), 0);
}

TEST(a_thread_that_has_exited_is_not_asleep)
{
	const struct recording *run;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	run = record("--off-cpu --min-block 1.5s -- sh -c '$W/probed counted 1; sleep 2'");
	EXPECT_GT(samples(run, WITH_KERNEL, "^sleep;"), 1500000);
	EXPECT_EQ(0, samples(run, WITH_KERNEL, "^probed;"));
}

TEST(a_wake_up_on_a_cpu_outside_the_list_still_counts)
{
	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "one-cpu");
	EXPECT_GT(samples(record("--off-cpu -C 1 -- sh -c 'taskset -c 1 sleep 3 & sleep 1.5;"
				 " taskset -pc 0 $!; wait'"), WITH_KERNEL, "^sleep;.*nanosleep"),
		  2900000);
}

TEST_MAIN
