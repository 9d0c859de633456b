// SPDX-License-Identifier: GPL-2.0-only
/* Debian's own programs, stripped and without frame pointers, from their start to their exit. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

static void expect_whole(TEST_CONTEXT, const char *program, unsigned int per_mille)
{
	const struct recording *run = run_recording("$W/real.sh %s " RECORD " --", program);

	EXPECT_EQ(0, run->status);
	if (has_feature(KSTROBE_FEATURE_MAP_HOOKS)) {
		EXPECT_WHOLE(run, per_mille);
	} else {
		/* Scans lag behind the loader, so each start of a program costs some stacks. */
		EXPECT_TRUE(stacks_are(run, USER_PART, ";", WHOLE "|" CUT("unknown mappings"), per_mille));
		EXPECT_WHOLE(run, 970);
	}
	fputs(run->messages, stderr);
	TH_LOG("%ju of %ju user stacks are whole", (uintmax_t)samples(run, USER_PART, WHOLE),
	       (uintmax_t)samples(run, USER_PART, ";"));
}

TEST(python3)
{
	expect_whole(_metadata, "python3", 999);
}

TEST(sqlite3)
{
	expect_whole(_metadata, "sqlite3", 999);
}

TEST(xz)
{
	NEEDS_MEMORY();
	expect_whole(_metadata, "xz", 999);
}

TEST(openssl)
{
	expect_whole(_metadata, "openssl", 999);
}

TEST(gcc)
{
	expect_whole(_metadata, "gcc", 999);
}

TEST(a_thousand_short_commands)
{
	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	expect_whole(_metadata, "shell", 990);
}

TEST_MAIN
