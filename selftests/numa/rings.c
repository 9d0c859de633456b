// SPDX-License-Identifier: GPL-2.0-only
/* Where a session's memory lies. The rig's guest has two nodes. */
#include "lib/session.h"
#include "lib/test.h"

static long kilobytes_used(int node)
{
	const char *text = read_file(text_of("/sys/devices/system/node/node%d/meminfo", node), NULL);

	return atol(strstr(text, "MemUsed:") + strlen("MemUsed:"));
}

TEST(each_ring_is_on_its_own_cpus_node)
{
	const long ring_kilobytes = 64 << 10;
	long before[2];
	int fd, node;

	if (access("/sys/devices/system/node/node1", F_OK))
		SKIP(return, "no-numa");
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
