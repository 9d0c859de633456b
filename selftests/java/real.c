// SPDX-License-Identifier: GPL-2.0-only
/* Large Java programs have whole stacks, in which each frame does call the next. */
#include "lib/java.h"
#include "lib/session.h"
#include "lib/test.h"

#define AUDIT JAVA "-XX:TieredStopAtLevel=1 Audit "
/* It runs before the stacks are read in, since a board has no room for both. */
#define THEN_AUDIT " && " AUDIT "out.folded >verdict"
#define RATE (recorder_lags() ? 49 : 999)

/*
 * @threads is a pattern for the names of those that run the program's own code.
 * Returns whether 99% of their stacks have a name for each frame.
 */
static bool expect_true_stacks(TEST_CONTEXT, const struct recording *run, const char *threads)
{
	const char *chosen = text_of("^(%s);", threads);
	uint64_t all = samples(run, USER_PART, chosen);
	uint64_t whole = samples(run, USER_PART, text_of("%s[^[]", chosen));
	uint64_t unnamed = samples(run, USER_PART, "\\[unknown\\]_\\[j\\]");
	char *verdict;

	ASSERT_EQ(0, run->status);
	verdict = read_file("verdict", NULL);
	TH_LOG("%ju of %ju whole, %ju with an unnamed frame; audited and wrong: %.*s",
	       (uintmax_t)whole, (uintmax_t)all, (uintmax_t)unnamed, (int)strlen(verdict) - 1,
	       verdict);
	EXPECT_TRUE(stacks_are(run, USER_PART, chosen, WHOLE, 990));
	EXPECT_TRUE(matches(verdict, "^[0-9]+ 0\n$"));
	EXPECT_GT(atol(verdict), all / 2);
	return unnamed <= all / 100;
}

TEST(a_mixed_workload)
{
	static const char *const kinds[] = {
		"interfaces", "lambdas", "exceptions", "copies", "arithmetic", "allocation",
	};
	const struct recording *run = record("-F %d --lines -- " JAVA "Mixed" THEN_AUDIT, RATE);
	size_t i;

	EXPECT_TRUE(expect_true_stacks(_metadata, run, "mixed|java"));
	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		const char *pattern = text_of(THREAD SOME ENTRY J("java.lang.Thread.run") ";" SOME
					      J("Mixed.run") ";Mixed.%s ", kinds[i]);

		EXPECT_GT(samples(run, USER_PART, pattern), 0) TH_LOG("%s", pattern);
	}
	EXPECT_GT(samples(run, USER_PART, ";Mixed\\$\\$Lambda(\\$[0-9]+)?\\.[a-zA-Z]+_\\["), 0);
	EXPECT_EQ(0, samples(run, USER_PART, "Lambda[^;]*0x"));
}

TEST(javac)
{
	const struct recording *run =
		record("-F %d --lines -- javac -d classes $W/java/{Work,Burn,Chain,Waits}.java"
		       THEN_AUDIT, RATE);
	bool is_named = expect_true_stacks(_metadata, run, "javac");

	if (kernel_is_slow())
		SKIP(return, "slow-names");
	EXPECT_TRUE(is_named);
}

TEST(methods_that_the_interpreter_runs_with_no_frame)
{
	const struct recording *run =
		record("-F %d --lines -- " JAVA "-Xint -XX:+UseG1GC Intrinsics" THEN_AUDIT, 5 * RATE);

	ASSERT_EQ(0, run->status);
	EXPECT_FILE("verdict", "^[0-9]+ 0\n$");
	/* On x86_64 there is no record either, and the time shows as the caller's. */
	EXPECT_GT(samples(run, USER_PART, ON_X86 ? WHOLE ".*;" J("Intrinsics.round") "$" :
			  WHOLE ".*;" J("java.lang.ref.Reference.get") "$"), 0);
}

TEST(the_audit_can_fail)
{
	static const char stacks[] =
		"t;Burn.fib (Burn.java:5)_[j];Burn.fib (Burn.java:5)_[i] 1\n"
		"t;Burn.fib (Burn.java:5)_[j];Burn.descend (Burn.java:9)_[j] 10\n"
		"t;Burn.fib (Burn.java:9)_[j] 100\n"
		"t;Burn.fob_[j] 1000\n"
		"t;Barn.fib_[j] 10000\n";

	write_file("made.folded", stacks, strlen(stacks));
	ASSERT_EQ(0, shell(AUDIT "made.folded | tail -n 1 >verdict"));
	EXPECT_STREQ("11111 11110\n", read_file("verdict", NULL));
}

TEST_MAIN
