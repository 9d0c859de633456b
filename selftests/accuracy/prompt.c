// SPDX-License-Identifier: GPL-2.0-only
/* Generated code has names only while its process lives, so its samples are read at once. */
#include <poll.h>
#include <stdlib.h>

#include "kstrobe/kstrobe.h"
#include "lib/session.h"
#include "lib/test.h"
#include "uapi/kstrobe.h"

#define WITHIN_MS 50

TEST(a_read_that_finds_nothing_does_not_put_off_the_next)
{
	struct kstrobe_recorder *recorder;
	struct pollfd wait = { .events = POLLIN };
	pid_t jit;
	int round;

	setenv("WORK_MS", "60000", 1);
	jit = start_workload("jit", "unlisted");
	ASSERT_TRUE(EVENTUALLY(strstr(read_file(text_of("/proc/%d/maps", jit), NULL), " rwxp ")));
	ASSERT_EQ(0, kstrobe_recorder_create(NULL, &recorder));
	ASSERT_EQ(0, kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_PROCESS, jit, 0));
	ASSERT_EQ(0, kstrobe_recorder_start(recorder));
	wait.fd = kstrobe_recorder_fd(recorder);
	for (round = 0; round < 20 && poll(&wait, 1, WITHIN_MS) == 1; round++) {
		EXPECT_EQ(0, kstrobe_recorder_work(recorder));
		EXPECT_EQ(0, kstrobe_recorder_work(recorder));
	}
	EXPECT_EQ(20, round);
	kstrobe_recorder_destroy(recorder);
	kill(jit, SIGKILL);
}

TEST_MAIN
