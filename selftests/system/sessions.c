// SPDX-License-Identifier: GPL-2.0-only
/* How a session fits in with the rest of the system, where that shows only through the ioctls. */
#include <sched.h>

#include "lib/session.h"
#include "lib/test.h"

TEST(a_post_handler_does_not_join_a_probe_that_ftrace_carries)
{
	struct kstrobe_ioc_check_arm plain = {
		.kind = KSTROBE_SOURCE_KPROBE, .site.symbol = (uintptr_t)"do_futex",
	}, observing = plain;
	int fd;

	if (!kernel_has_symbol("kprobe_ftrace_handler"))
		SKIP(return, "no-ftrace-kprobes");
	fd = open_session();
	observing.flags = KSTROBE_CHECK_OBSERVE;
	ASSERT_EQ(0, CALL(fd, CHECK_ARM, &plain));
	ASSERT_EQ(0, CALL(fd, CHECK_ARM, &observing));
	EXPECT_EQ(0, plain.verdict);
	EXPECT_EQ(EBUSY, observing.verdict);
}

TEST(pids_are_those_of_the_openers_namespace)
{
	const struct kstrobe_sample *sample;
	int fd, status;

	if (access("/proc/self/ns/pid", F_OK))
		SKIP(return, "no-namespaces");
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	if (!fork()) {
		fd = start_session(NULL);
		PLAIN(fd, SAMPLE_NOW);
		sample = next_sample(fd, NULL);
		_exit(sample && sample->pid == 1 && sample->tid == 1 ? 0 : 1);
	}
	wait(&status);
	EXPECT_EQ(0, status);
}

TEST_MAIN
