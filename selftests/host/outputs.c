// SPDX-License-Identifier: GPL-2.0-only
/* The files that report, script and diff write: who may read them, and what they may replace. */
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "lib/desk.h"
#include "lib/test.h"

#define EVERY_FORMAT "-e cpu-clock -o a.kstrobe -o a.folded -o a.svg -o a.html -o a.pb.gz -o a.txt -o a.script"

/* Moves to a directory of the test's own, which has a capture named "story". */
static void begin(TEST_CONTEXT)
{
	ASSERT_EQ(0, mkdir(_metadata->name, 0777) || chdir(_metadata->name));
	umask(022);
	write_story("story", 0);
}

TEST(every_profile_is_private_even_where_the_old_file_was_not)
{
	begin(_metadata);
	ASSERT_EQ(0, kstrobe("report story " EVERY_FORMAT));
	EXPECT_STREQ("600\n", printed("stat -c %%a a.* | uniq"));

	ASSERT_EQ(0, shell("chmod 666 a.*"));
	ASSERT_EQ(0, kstrobe("report story " EVERY_FORMAT));
	EXPECT_STREQ("600\n", printed("rm a.kstrobe.old; stat -c %%a a.* | uniq"));

	ASSERT_EQ(0, kstrobe("script story -o samples"));
	ASSERT_EQ(0, kstrobe("diff -e cpu-clock story a.kstrobe -o change.txt"));
	EXPECT_STREQ("600\n600\n", printed("stat -c %%a samples change.txt"));

	/* An unwind table is no profile. */
	ASSERT_EQ(0, kstrobe("table -o . /bin/sh"));
	EXPECT_STREQ("644\n", printed("stat -c %%a sh.table"));
}

TEST(the_file_behind_a_link_is_replaced_like_any_other)
{
	begin(_metadata);
	ASSERT_EQ(0, shell("mkdir far; echo old >far/a; echo old >far/b; ln -s a far/hop\n"
			   "ln -s far/hop a.kstrobe; ln -s far/b b.txt; ln -s far/c c.script"));
	EXPECT_EQ(1, kstrobe("report story --callers nothing -o b.txt"));
	EXPECT_STREQ("old\n", read_file("far/b", NULL));

	EXPECT_EQ(0, kstrobe("report story -o a.kstrobe -o b.txt -o c.script"));
	EXPECT_STREQ("600\n600\n600\nold\nfar/hop\n",
		     printed("stat -c %%a far/[abc]; cat far/a.old; readlink a.kstrobe"));
	EXPECT_EQ(0, kstrobe("report a.kstrobe"));
}

TEST(a_descriptors_name_does_not_truncate_its_file)
{
	begin(_metadata);
	EXPECT_EQ(0, shell("echo first >log;" KSTROBE " report story --format text -o /dev/stdout >>log 2>messages"));
	EXPECT_FILE("log", "^first\nstory ");
}

TEST(an_input_is_never_destroyed)
{
	static const char *const commands[] = {
		"report in.folded --match vfs_read -o in.folded",
		"report in.folded --match vfs_read -o link.folded",
		"report - --match vfs_read -o in.folded <in.folded",
		"report story --format svg -o ./story",
		"script story -o story",
		"diff in.folded story --format text -o in.folded",
		"report in.kstrobe.old -o in.kstrobe",
	};
	const char *before;
	size_t i;

	begin(_metadata);
	ASSERT_EQ(0, kstrobe("report story -e cpu-clock -o in.folded -o in.kstrobe"));
	ASSERT_EQ(0, shell("ln -s in.folded link.folded; cp story in.kstrobe.old"));
	before = printed("cksum story in.*");
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		EXPECT_EQ(2, kstrobe("%s", commands[i]));
		EXPECT_FILE("messages", "^kstrobe: writing [^ ]+ would destroy [^,]+, which is being read");
	}
	EXPECT_STREQ(before, printed("cksum story in.*"));

	/* A capture may be added to, since it is kept. */
	EXPECT_EQ(0, shell("cp in.kstrobe first"));
	EXPECT_EQ(0, kstrobe("report in.kstrobe story -o in.kstrobe"));
	EXPECT_EQ(0, shell("cmp first in.kstrobe.old"));
}

TEST(one_output_does_not_replace_another)
{
	begin(_metadata);
	ASSERT_EQ(0, shell("ln -s a.kstrobe a.txt"));
	EXPECT_EQ(2, kstrobe("report story -o a.kstrobe -o a.txt"));
	EXPECT_FILE("messages", "-o a.kstrobe and -o a.txt are the same file");
	EXPECT_EQ(2, kstrobe("report story -o b.kstrobe -o ./b.kstrobe"));
	EXPECT_EQ(2, kstrobe("report story --format text -o b.kstrobe -o b.kstrobe.old"));
	EXPECT_FILE("messages", "where the earlier b.kstrobe is kept");
}

TEST(a_capture_with_no_samples_displaces_none_that_has_some)
{
	begin(_metadata);
	ASSERT_EQ(0, shell("cp story a.kstrobe; cp story b.kstrobe.old"));
	EXPECT_EQ(0, kstrobe("report story --match nothing -o a.kstrobe -o b.kstrobe"));
	EXPECT_FILE("messages", "left a.kstrobe as it was[^\n]*\nkstrobe: wrote b.kstrobe\n");
	EXPECT_EQ(0, shell("cmp story a.kstrobe"));

	EXPECT_EQ(0, kstrobe("report story -e cpu-clock -o b.kstrobe"));
	EXPECT_EQ(0, shell("cmp story b.kstrobe.old"));
}

TEST(a_capture_that_is_being_recorded_is_not_replaced)
{
	begin(_metadata);
	ASSERT_EQ(0, shell("echo live >a.kstrobe"));
	ASSERT_EQ(0, flock(open("a.kstrobe", O_WRONLY | O_CLOEXEC), LOCK_EX));
	EXPECT_EQ(1, kstrobe("report story -o a.kstrobe"));
	EXPECT_FILE("messages", "cannot write a.kstrobe: another kstrobe is writing it");
	EXPECT_STREQ("live\n", read_file("a.kstrobe", NULL));
}

TEST_MAIN
