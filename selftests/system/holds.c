// SPDX-License-Identifier: GPL-2.0-only
/* A recording holds none of the target's files, and still names the programs that have gone. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define CHAIN MAIN "a;b;hot$"

/* Runs workloads/tidy.c on the directory "disk", between two shell commands. */
static const struct recording *tidy(TEST_CONTEXT, const char *before, const char *arguments,
				    const char *after)
{
	const struct recording *run = run_recording(
		"mkdir -p disk; %s; " RECORD " -a -- $W/tidy %s; status=$?; %s; exit $status",
		before, arguments, after);

	EXPECT_EQ(0, run->status) TH_LOG("%s", run->messages);
	EXPECT_FILE("output", "^0 failed\n$");
	return run;
}

/* Without the hooks, a process this brief is not always scanned in time. */
static void expect_named(TEST_CONTEXT, const struct recording *run)
{
	if (!has_feature(KSTROBE_FEATURE_MAP_HOOKS))
		return;
	EXPECT_TRUE(stacks_are(run, USER_PART, "^copy;.*;hot$", CHAIN, 1000));
	EXPECT_NO_WARNING(run);
}

TEST(a_lock_ends_with_its_file)
{
	tidy(_metadata, "true", "lock 100 /bin/true", "true");
}

TEST(a_file_that_was_open_for_writing_can_be_run)
{
	tidy(_metadata, "true", "run 20 /bin/true", "true");
}

TEST(a_deleted_program_frees_its_blocks_at_once)
{
	setenv("WORK_MS", "20", 1);
	expect_named(_metadata, tidy(_metadata, "mount -t tmpfs -o size=5m none disk",
				     "room 20 $W/chain", "umount disk"));
}

TEST(a_mount_is_free_straight_after_its_last_mapping)
{
	setenv("WORK_MS", "20", 1);
	tidy(_metadata, "true", "unmount-mapped 50 /bin/true", "true");
	expect_named(_metadata, tidy(_metadata, "true", "unmount-run 20 $W/chain", "true"));
}

/* The target has a higher priority than the module's threads, and so always gets ahead of them. */
TEST(a_real_time_target_can_unmount)
{
	run_recording("mkdir -p disk; " RECORD " -a -- chrt -f 10 $W/tidy unmount-mapped 20 /bin/true");
	EXPECT_FILE("output", "^0 failed\n$");
}

TEST(a_process_that_exits_during_a_scan_leaves_no_mount_busy)
{
	tidy(_metadata, "true", "unmount-scanned 20 /bin/true", "true");
}

TEST(a_mount_is_free_in_another_mount_namespace)
{
	const struct recording *run;

	NEEDS_NAMESPACES();
	run = run_recording("mkdir -p disk; WORK_MS=20 " RECORD " -a -- unshare -m $W/tidy unmount-run 20 $W/chain");
	EXPECT_FILE("output", "^0 failed\n$");
	expect_named(_metadata, run);
}

/* The program is large, and each mount starts with nothing of it in the page cache. */
TEST(umount_returns_only_once_the_disk_can_be_pulled)
{
	const struct recording *run;

	if (shell("modprobe -qa loop ext4 crc32c"))
		SKIP(return, "no-disks");
	setenv("WORK_MS", "30", 1);
	run = tidy(_metadata,
		   "truncate -s 32M image; busybox mke2fs -F image >/dev/null;"
		   "export DEVICE=$(losetup -f --show image); mount -t ext4 $DEVICE disk;"
		   "cp $W/chain-static disk/copy; umount disk",
		   "pull 10 -", "losetup -d $DEVICE");
	EXPECT_GT(samples(run, USER_PART, "^copy;"), 20);
}

/* The recorder reads DWARF late, and so has these files open throughout. One has a hole. */
TEST(debug_files_keep_no_mount_busy)
{
	const struct recording *run = run_recording(
		"mkdir -p disk; mount -t tmpfs none disk; cp $W/chain-g disk/with-dwarf\n"
		"truncate -s +1M disk/with-dwarf\n"
		"objcopy --only-keep-debug $W/chain-g disk/copy.debug\n"
		"objcopy -S --add-gnu-debuglink=disk/copy.debug $W/chain-g disk/copy\n"
		"WORK_MS=2000 " RECORD " --lines -- sh -ec 'disk/with-dwarf; disk/copy; umount disk'");

	EXPECT_EQ(0, run->status) TH_LOG("%s", run->messages);
	EXPECT_GT(samples(run, USER_PART, "^with-dwarf;.*;hot \\([a-z]+\\.[ch]:[0-9]+\\)"), 20);
	EXPECT_GT(samples(run, USER_PART, "^copy;.*;hot \\([a-z]+\\.[ch]:[0-9]+\\)"), 20);
}

TEST_MAIN
