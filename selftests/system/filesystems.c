// SPDX-License-Identifier: GPL-2.0-only
/* Programs on file systems that are no plain disk. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define AS_USER "setpriv --reuid 1000 --regid 1000 --clear-groups "

static void expect_whole(TEST_CONTEXT, const struct recording *run)
{
	EXPECT_CALLERS(run, MAIN "a;b;", "hot");
	EXPECT_WHOLE(run, 999);
	EXPECT_NO_WARNING(run);
	TH_LOG("%.*s", (int)strcspn(run->messages, "\n"), run->messages);
}

/* A read of the share stops at the end of one message, and all of busybox's code is read at once. */
TEST(plan_9)
{
	if (shell("grep -q ' /share 9p ' /proc/mounts && [ -x /share/workloads/busybox ]"))
		SKIP(return, "no-9p");
	EXPECT_EQ(0, shell("cp /share/workloads/busybox .; kstrobe table busybox >expected &&"
			   "(cd /share/workloads; kstrobe table busybox) | cmp - expected"));
	EXPECT_NO_WARNING(record("-- /share/workloads/busybox awk 'BEGIN { for (i = 0; i < 30000; i++) sum += i }'"));
	expect_whole(_metadata, run_recording("WORK_MS=3000 " RECORD " -- /share/workloads/chain-static"));
}

TEST(overlayfs)
{
	if (shell("modprobe -q overlay"))
		SKIP(return, "no-overlayfs");
	ASSERT_EQ(0, shell("mkdir lower upper work merged; cp $W/chain lower\n"
			   "mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged"));
	expect_whole(_metadata, run_recording("WORK_MS=1500 " RECORD " -- merged/chain"));
	expect_whole(_metadata, run_recording("touch merged/chain; WORK_MS=1500 " RECORD " -- sh -c merged/chain"));
	EXPECT_EQ(0, shell("umount merged"));
}

/* Only its owner may use such a mount, and root is turned away. */
#define MOUNT_FUSE(program) do {								\
	if (shell("modprobe -q fuse"))								\
		SKIP(return, "no-fuse");							\
	ASSERT_EQ(0, shell("chmod a+rx .; mkdir -p own; $W/fuse own " program " 1000 && ! ls own 2>/dev/null")); \
} while (0)

TEST(a_users_own_fuse_mount)
{
	MOUNT_FUSE("$W/chain");
	expect_whole(_metadata, run_recording("WORK_MS=3000 " RECORD " -- " AS_USER "own/chain"));
	EXPECT_EQ(0, shell("umount own"));
}

TEST(the_command_may_be_on_its_callers_fuse_mount)
{
	MOUNT_FUSE("$W/chain");
	expect_whole(_metadata, run_recording("WORK_MS=1500 SUDO_UID=1000 SUDO_GID=1000 " RECORD " -- own/chain"));
	EXPECT_EQ(0, shell("umount own"));
}

/* The file is too large to copy, and the recorder is stopped meanwhile, so it has only the name. */
TEST(a_program_on_fuse_is_named_after_it_has_exited)
{
	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	ASSERT_EQ(0, shell("cp $W/chain large; truncate -s 70M large"));
	MOUNT_FUSE("large");
	EXPECT_CALLERS(record("-F 199 -- sh -c 'kill -STOP $PPID; " AS_USER "own/chain; kill -CONT $PPID'"),
		       MAIN "a;b;", "hot");
	EXPECT_EQ(0, shell("umount own"));
}

TEST_MAIN
