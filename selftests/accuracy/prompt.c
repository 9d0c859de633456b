// SPDX-License-Identifier: GPL-2.0-only
/* Generated code has names only while its process lives, so its samples are read at once. */
#include <poll.h>
#include <stdlib.h>

#include "lib/session.h"
#include "lib/test.h"
#include "record/recorder.h"
#include "uapi/kstrobe.h"

/* The drain would otherwise come back only for its next batch, after 50 ms. */
#define WITHIN (25 * NSEC_PER_MSEC)
#define CHECK_INTERVAL_MS 7

TEST(a_read_that_finds_nothing_does_not_put_off_the_next)
{
	struct kstrobe_recorder *recorder;
	uint64_t oldest = 0;
	pid_t jit;
	int round;

	setenv("WORK_MS", "60000", 1);
	jit = start_workload("jit", "unlisted");
	ASSERT_TRUE(EVENTUALLY(strstr(read_file(text_of("/proc/%d/maps", jit), NULL), " rwxp ")));
	ASSERT_EQ(0, kstrobe_recorder_create(NULL, &recorder));
	ASSERT_EQ(0, kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_PROCESS, jit, 0));
	ASSERT_EQ(0, kstrobe_recorder_start(recorder));
	ASSERT_TRUE(EVENTUALLY(__atomic_load_n(&recorder->drain->last_generated, __ATOMIC_RELAXED)));
	for (round = 0; round < 40; round++) {
		uint64_t drained;

		poll(NULL, 0, CHECK_INTERVAL_MS);
		drained = __atomic_load_n(&recorder->drain->drained, __ATOMIC_RELAXED);
		oldest = MAX(oldest, kstrobe_now() - drained);
		EXPECT_EQ(0, kstrobe_recorder_work(recorder));
	}
	EXPECT_LT(oldest, WITHIN);
	kstrobe_recorder_destroy(recorder);
	kill(jit, SIGKILL);
}

TEST_MAIN
