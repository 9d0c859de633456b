// SPDX-License-Identifier: GPL-2.0-only
/* tools/vm passes on what a command did, and fails a run for what the kernel did. */
#include "lib/test.h"

static int vm(const char *arguments)
{
	return shell("$KSTROBE_TOP/tools/vm %s >output 2>messages", arguments);
}

#define RUN "run -k 5.10-x86_64 --smp 1 --one-jdk "
#define EXPECT_SAYS(pattern) EXPECT_TRUE(matches(read_file("messages", NULL), pattern)) \
	TH_LOG("it said: %s", read_file("messages", NULL))

TEST(streams_status_and_share_are_the_commands)
{
	/* It says so when it has to fetch something. */
	ASSERT_EQ(0, vm("build -k 5.10-x86_64 --one-jdk"));
	EXPECT_EQ(7,
		  vm(RUN "--share . -- sh -c 'printf \"%s\\r\\n\" \"$1\"; ls /sys/class/net >made;"
			"echo oh >/dev/stderr; sleep 999 & exit 7' sh 'a  $b'"));
	EXPECT_STREQ("a  $b\r\n", read_file("output", NULL));
	EXPECT_STREQ("oh\n", read_file("messages", NULL));
	EXPECT_STREQ("lo\n", read_file("made", NULL));
}

TEST(a_kernel_warning_fails_the_run)
{
	EXPECT_EQ(123, vm(RUN "-- sh -c 'echo \"<4>WARNING: made up\" >/dev/kmsg'"));
	EXPECT_SAYS("the kernel complained: .*WARNING: made up\n.*the console log is /");
}

TEST(a_guest_that_gives_no_result_fails_the_run)
{
	EXPECT_EQ(123, vm(RUN "-- busybox reboot -f"));
	EXPECT_SAYS("ended without a result");
}

TEST(a_time_out_fails_the_run)
{
	EXPECT_EQ(124, vm(RUN "--timeout 1 -- sleep 999"));
	EXPECT_SAYS("timed out after 1 s");
}

TEST(silence_is_timed_from_the_last_word)
{
	EXPECT_EQ(124, vm(RUN "--silence 20 -- sh -c 'for i in $(seq 26); do echo; sleep 1; done; "
			  "echo last word >&2; sleep 999'"));
	EXPECT_SAYS("last word.*timed out after 20 s of silence");
}

TEST(a_kernel_tree_is_checked_first)
{
	shell("mkdir tree; (echo CONFIG_ARM64=y; grep -v 9P_FS $KSTROBE_TOP/tools/guest/kernel.config) "
	      ">tree/.config");
	EXPECT_EQ(125, vm("run --kernel-build tree --one-jdk -- true"));
	EXPECT_SAYS("lacks CONFIG_9P_FS; merge");
	EXPECT_EQ(2, vm("run -k 2.6-vax -- true"));
}

TEST_MAIN
