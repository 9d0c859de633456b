// SPDX-License-Identifier: GPL-2.0-only
/* On a large machine, a session's memory follows its load. The rig's guest has 64 CPUs. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define MANY_CPUS 32

#define NEEDS_CPUS() do {				\
	if (sysconf(_SC_NPROCESSORS_ONLN) < MANY_CPUS)	\
		SKIP(return, "few-cpus");		\
} while (0)

/* Each CPU keeps some free pages to itself, which MemFree leaves out. */
static long free_kilobytes(void)
{
	const char *at = read_file("/proc/zoneinfo", NULL);
	long pages = 0;

	while ((at = strstr(at + 1, " count:")))
		pages += atol(at + strlen(" count:"));
	return atol(strstr(read_file("/proc/meminfo", NULL), "MemFree:") + strlen("MemFree:")) +
	       pages * (sysconf(_SC_PAGESIZE) >> 10);
}

TEST(one_process_takes_little_memory_for_each_cpu)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN), before = free_kilobytes(), used;
	int fd;

	NEEDS_CPUS();
	fd = open_session();
	ASSERT_EQ(0, CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid())));
	ASSERT_LE(0, add_clock(fd, 19));
	ASSERT_EQ(0, PLAIN(fd, START));
	burn(500);
	used = before - free_kilobytes();
	TH_LOG("%ld kB for %ld CPUs", used, cpus);
	EXPECT_LT(used, (16 << 10) + cpus * 200);
}

/* These samples would fill a small ring many times over. */
TEST(a_busy_cpu_gets_the_room_that_it_needs)
{
	const struct recording *run;

	NEEDS_CPUS();
	run = record("-e page-faults -c 1 -- taskset -c 5 $W/counted faults");
	EXPECT_SAYS(run, " 0 lost\n");
	EXPECT_GE(samples(run, USER_PART, ";faults;often;"), 40000);
}

TEST_MAIN
