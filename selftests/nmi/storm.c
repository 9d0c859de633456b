// SPDX-License-Identifier: GPL-2.0-only
/*
 * Samples in NMIs for $STRESS_SECONDS, beside probes, forks and mappings. On arm64 they are the
 * PMU's pseudo-NMIs. The rig looks for warnings; this checks the counts and the stacks.
 */
#include <linux/perf_event.h>

#include "lib/pmu.h"
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define PROBES "kprobe:vfs_read,kretprobe:mmap_region,kprobe:perf_event_mmap,kprobe:hrtimer_interrupt"

#define NEEDS_NMIS() do {								\
	if (ON_X86 ? !load_test_pmu() : shell("dmesg | grep -q 'perfevents: .*using NMIs'"))	\
		SKIP(return, "no-pmu-nmi");						\
} while (0)

static const char *nmi_event(void)
{
	return ON_X86 ? TEST_EVENT(KSTROBE_TEST_PMU_IN_TIMER) : "cycles";
}

/* A timer's interrupt cannot sample the code that handles it. */
TEST(an_nmi_sees_into_interrupts_and_has_the_user_stack)
{
	const struct recording *run;

	NEEDS_NMIS();
	run = run_recording("WORK_MS=5000 " RECORD " -e %s,cpu-clock/freq=2000/ -F 499 --weight count -- $W/chain",
			    nmi_event());
	EXPECT_TRUE(stacks_are(run, USER_PART, ";hot$", "^chain;\\[[^;]+\\];_start;" SOME "main;a;b;hot$", 1000));
	EXPECT_GT(samples(run, WITH_KERNEL, text_of("\\[%s\\];.*;hot;.*;hrtimer_interrupt_", nmi_event())), 0);
}

TEST(every_nmi_is_delivered_or_counted_as_lost)
{
	uint64_t end, delivered = 0, lost = 0, in_kernel = 0;
	const struct kstrobe_sample *sample;
	struct kstrobe_ioc_stats stats;
	bool is_running = true;
	int fd;

	NEEDS_NMIS();
	if (!shell("kstrobe record -e kprobe:perf_event_mmap -o tried.folded -- true 2>&1 | grep -q 'it is unsafe'"))
		SKIP(return, "untraceable-perf");
	fd = open_session();
	ASSERT_EQ(0, CALL(fd, CONFIG, ARGUMENT(config, .stack_copy = 1024)));
	load_own_tables(fd);
	load_table(fd, text_of("%s/unruly", getenv("W")));
	ASSERT_EQ(0, CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_ALL)));
	ASSERT_EQ(0, CALL(fd, SOURCE, ARGUMENT(source, .flags = KSTROBE_SOURCE_FREQUENCY,
					       .kind = KSTROBE_SOURCE_PERF, .period = 499,
					       .type = ON_X86 ? PERF_TYPE_RAW : PERF_TYPE_HARDWARE,
					       .config = ON_X86 ? KSTROBE_TEST_PMU_EVENT : PERF_COUNT_HW_CPU_CYCLES)));
	ASSERT_EQ(0, shell("mkfifo calm; { kstrobe record -a -F 19 -e cpu-clock," PROBES " --off-cpu --no-inline"
			   " --last 2s -o probes.kstrobe -- sh -c 'for mode in forks maps depths; do"
			   " $W/unruly $mode & done; : >stormy; read line <calm; pkill -x unruly'; echo $? >status;"
			   " } 2>log & until [ -e stormy -o -s status ]; do sleep 0.2; done; [ -e stormy ]"))
		TH_LOG("%s", read_file("log", NULL));

	ASSERT_EQ(0, PLAIN(fd, START));
	end = kstrobe_now() + atol(getenv("STRESS_SECONDS") ?: "5") * NSEC_PER_SEC;
	while ((sample = next_sample(fd, &lost)) || is_running) {
		delivered += !!sample;
		in_kernel += sample && sample->nr_kernel;
		if (!sample)
			usleep(50000);
		if (is_running && kstrobe_now() > end)
			is_running = PLAIN(fd, STOP);
	}
	EXPECT_EQ(0, shell("echo >calm; until [ -s status ]; do sleep 0.2; done; exit $(<status)"));

	stats = stats_of(fd);
	EXPECT_EQ(stats.taken, delivered + lost);
	EXPECT_GT(in_kernel, 0);
	EXPECT_GT(delivered, in_kernel);
	TH_LOG("%ju taken = %ju delivered + %ju lost, %ju of them inside a handler", (uintmax_t)stats.taken,
	       (uintmax_t)delivered, (uintmax_t)lost, (uintmax_t)stats.lost_nested);
	shell("grep -m 1 'samples in' log | sed 's/^/# beside it: /'");
}

TEST_MAIN
