// SPDX-License-Identifier: GPL-2.0-only
/* Stacks in pages that are in RAM, and would fault all the same. The rig's guest has two nodes. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define FRAMES		THREAD "worker;(recurse;){64}bottom;"
#define UNSUPPORTED	77
#define BALANCING	"/proc/sys/kernel/numa_balancing"

#define NEEDS_NODES() do {							\
	if (access("/sys/devices/system/node/node1", F_OK) || access(BALANCING, F_OK))	\
		SKIP(return, "no-numa");					\
} while (0)

/* Returns -1 if the file lacks the label, as /proc/vmstat does without CONFIG_VM_EVENT_COUNTERS. */
static long number_after(const char *path, const char *label)
{
	const char *at = strstr(read_file(path, NULL), label);

	return at ? atol(at + strlen(label)) : -1;
}

TEST(numa_balancing_cuts_no_stack)
{
	const struct recording *run;
	long before;

	NEEDS_NODES();
	before = number_after("/proc/vmstat", "numa_pte_updates");
	run = run_recording("old=$(<" BALANCING "); echo 1 >" BALANCING "\n"
			    "WORK_MS=12000 " RECORD " -F 499 -- $W/resident untouched; echo $old >" BALANCING);
	if (before >= 0)
		EXPECT_GE(number_after("/proc/vmstat", "numa_pte_updates") - before, 16);
	/* A page is in no page table while it moves to the other node. */
	EXPECT_CALLERS(run, "(" FRAMES "|" CUT("unreadable stack") SOME ")", "hot");
	EXPECT_WHOLE(run, 999);
	TH_LOG("%s", run->messages);
}

TEST(a_disabled_protection_key_cuts_no_stack)
{
	const struct recording *run = record("-- $W/resident keyed");

	if (run->status == UNSUPPORTED)
		SKIP(return, "no-pkeys");
	EXPECT_CALLERS(run, FRAMES, "hot");
}

TEST(memory_tags_cut_no_stack)
{
	const struct recording *run = record("-- $W/resident tagged");

	if (run->status == UNSUPPORTED)
		SKIP(return, "no-mte");
	EXPECT_CALLERS(run, FRAMES, "hot");
}

static long kilobytes_used(int node)
{
	return number_after(text_of("/sys/devices/system/node/node%d/meminfo", node), "MemUsed:");
}

TEST(each_ring_is_on_its_own_cpus_node)
{
	const long ring_kilobytes = 64 << 10;
	long before[2];
	int fd, node;

	NEEDS_NODES();
	pin_to_cpu(0);
	for (node = 0; node < 2; node++)
		before[node] = kilobytes_used(node);
	fd = open_session();
	ASSERT_EQ(0, CALL(fd, CONFIG, ARGUMENT(config, .ring_size = ring_kilobytes << 10)));
	ASSERT_EQ(0, CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_ALL)));
	ASSERT_LE(0, add_clock(fd, 19));
	ASSERT_EQ(0, PLAIN(fd, START));
	for (node = 0; node < 2; node++)
		EXPECT_GT(kilobytes_used(node) - before[node], ring_kilobytes / 2);
}

TEST_MAIN
