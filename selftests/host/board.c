// SPDX-License-Identifier: GPL-2.0-only
/* The bundle, in arm64 guests that have 128 MB and nothing else but busybox. */
#include "lib/desk.h"
#include "lib/recording.h"
#include "lib/test.h"

#define BUILD "aarch64-linux-gnu-gcc -O2 -g -static -D_GNU_SOURCE $KSTROBE_TOP/selftests/workloads/chain.c "
#define NO_CFI "-fno-asynchronous-unwind-tables -fno-unwind-tables -fomit-frame-pointer "
#define BOARD(name) "set -e; rm -rf root; cp -r $KSTROBE_TOP/selftests/boards/" name " root\n"
#define BOOT(options) \
	"$KSTROBE_TOP/tools/vm board -k ${KSTROBE_BOARD:-5.10-arm64} --mem 128 --share root " options " >all 2>&1 || :\n" \
	"grep -v '^capture ' all >console; sed -n 's/^capture //p' all | base64 -d >kstrobe.data"
#define CHAIN "_start;__libc_start_main[^;]*;" ANY "main;a;b;"

TEST(a_bare_board_streams_whole_stacks_by_the_hosts_tables)
{
	const struct recording *run;

	ASSERT_EQ(0, shell(BOARD("small") "mkdir sysroot;" BUILD NO_CFI "-o sysroot/bare\n"
			   "aarch64-linux-gnu-strip -R .eh_frame -R .eh_frame_hdr -o root/bare sysroot/bare\n"
			   KSTROBE " table --sysroot sysroot -o root/tables 2>log\n" BOOT("--icount")));
	EXPECT_FILE("console", "written: Read-only file system\n");
	EXPECT_FILE("console", " samples in [^\n]* 0 lost\n");
	EXPECT_FILE("console", "left: 0 mounts, console\n.*\nhealthy\nunloaded\n");
	EXPECT_FALSE(matches(read_file("console", NULL), "/bare lacks CFI|warning"));

	run = run_recording(KSTROBE " report --symfs sysroot -o out.folded");
	EXPECT_SAYS(run, "^kstrobe: found copies of 1 of the [0-9]+ files[^\n]*\nkstrobe: wrote out.folded\n$");
	EXPECT_TRUE(stacks_are(run, USER_PART, "^bare;.*;hot", "^bare;" CHAIN "hot", 1000));
	EXPECT_TRUE(stacks_are(run, USER_PART, "^gzip;.*busybox", WHOLE, 990));
	EXPECT_LE(atol(printed("stat -c %%s $KSTROBE_TOP/build/guest/${KSTROBE_BOARD:-5.10-arm64}/bundle/kstrobe")),
		  3000000);
}

/* A row of the table of processes, as start, end and CPU time. */
static bool find_life(const char *name, double life[3])
{
	return sscanf(printed("awk '$5 == \"%s\" { gsub(/~/, \"\"); print $2, $3, $4 }' output", name),
		      "%lf %lf %lf", &life[0], &life[1], &life[2]) == 3;
}

TEST(a_boot_is_recorded_through_switch_root)
{
	const struct recording *run;
	double early[3], late[3];

	ASSERT_EQ(0, shell(BOARD("boot") BUILD "-o root/chain\n"
			   BOOT("--icount --append 'rdinit=/kstrobe/boot-init kstrobe_seconds=4'")));
	EXPECT_FILE("console", "the disk is free\n");
	run = run_recording(KSTROBE " report -e cpu-clock -o out.folded");
	EXPECT_STREQ("kstrobe: wrote out.folded\n", run->messages);
	EXPECT_TRUE(stacks_are(run, USER_PART, "^early;.*;hot$", "^early;" CHAIN "hot$", 1000));
	EXPECT_TRUE(stacks_are(run, USER_PART, "^chain;.*;hot$", "^chain;" CHAIN "hot$", 1000));

	EXPECT_EQ(0, kstrobe("report --processes"));
	EXPECT_FILE("output", "\n +1 [^\n]* init\n.*\n +1 [^\n]* switch_root\n");
	ASSERT_TRUE(find_life("early", early) && find_life("chain", late))
		TH_LOG("%s", read_file("output", NULL));
	EXPECT_LT(early[1] * 1000, late[0] * 1000);
	EXPECT_TRUE(early[2] > 380 && early[2] < 420 && late[2] > 760 && late[2] < 840)
		TH_LOG("%s", read_file("output", NULL));
	EXPECT_TRUE(late[1] - late[0] > 0.79 && late[1] - late[0] < 1.2);
}

TEST(a_boot_may_unmount_its_first_root)
{
	const struct recording *run;

	ASSERT_EQ(0, shell(BOARD("pivot") BUILD "-o root/chain\n"
			   BOOT("--icount --mem 192 --append kstrobe_seconds=4")));
	EXPECT_FILE("console", "the old root is gone\n");
	run = run_recording(KSTROBE " report -e cpu-clock -o out.folded");
	EXPECT_TRUE(stacks_are(run, USER_PART, "^chain;.*;hot$", "^chain;" CHAIN "hot$", 1000));
}

TEST_MAIN
