// SPDX-License-Identifier: GPL-2.0-only
/* Frames keep their right names when a file, a mapping or a thread changes with little trace. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

/* The program is too large to be copied as it is mapped, and the recorder is stopped meanwhile. */
static const struct recording *change_before_reading(const char *change)
{
	return run_recording("rm -f copy; cp $W/chain copy; truncate -s 70M copy\n"
			     RECORD " -F 199 -- sh -c 'kill -STOP $PPID; ./copy; %s; kill -CONT $PPID'", change);
}

TEST(a_chmod_or_a_rename_is_no_rewrite)
{
	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	EXPECT_CALLERS(change_before_reading("chmod 700 copy"), MAIN "a;b;", "hot");
	EXPECT_CALLERS(change_before_reading("mv copy moved; mv moved copy"), MAIN "a;b;", "hot");
}

/* With inodes of 128 bytes, a file's times are whole seconds. */
TEST(a_rewrite_within_one_tick_of_the_file_systems_clock_is_seen)
{
	const struct recording *run;

	if (shell("modprobe -qa loop ext4 crc32c"))
		SKIP(return, "no-disks");
	run = run_recording("truncate -s 8M image; busybox mke2fs -F -I 128 image >/dev/null; mkdir disk\n"
			    "mount -t ext4 -o loop image disk\n"
			    RECORD " -- $W/changing rewriting $W/libone.so $W/libother.so disk/lib.so; umount disk");
	EXPECT_CALLERS(run, MAIN "rewriting;plugin_run;", "hot_two");
	EXPECT_EQ(0, samples(run, USER_PART, "hot_one"));
}

TEST(code_that_grows_in_place_does_not_take_its_old_neighbours_name)
{
	const struct recording *run;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	run = record("-- $W/changing growing $W/libone.so");
	EXPECT_EQ(0, run->status);
	EXPECT_CALLERS(run, MAIN "growing;", "far_hot");
	EXPECT_EQ(0, samples(run, USER_PART, "libone|hot_one|plugin_"));
}

TEST(a_target_thread_is_followed_through_its_exec)
{
	EXPECT_CALLERS(run_recording("mkfifo gate; read tid < <(WORK_MS=1000 $W/changing exec_from_thread $W/chain)\n"
				     RECORD " -t $tid -- sh -c ': >gate; exec sleep 999'"),
		       MAIN "a;b;", "hot");
}

TEST_MAIN
