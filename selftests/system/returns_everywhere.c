// SPDX-License-Identifier: GPL-2.0-only
/* Programs do the same with a return probe on every function of libc, or of the Go runtime. */
#include "lib/returns.h"
#include "lib/session.h"

#define ALL_OF_LIBC "-e 'uretprobe:libc:*'"

TEST(all_of_a_cxx_program_and_of_libc)
{
	const struct recording *run;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	NEEDS("service", "no-c++");
	run = UNHARMED("-e 'uretprobe:'$W'/service:*' " ALL_OF_LIBC, "$W/service everything");
	TH_LOG("%s", run->messages);
	EXPECT_RETURNS(60, run, "requests;serve;", "Server::handle");
	EXPECT_EQ(20, samples(run, USER_PART, ";yields;swapcontext$"));
	EXPECT_EQ(24, samples(run, USER_PART, ";resume_all;swapcontext$"));
	EXPECT_SAYS(run, ", 0 lost\n");
}

TEST(all_of_a_go_program)
{
	const struct recording *run;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	NEEDS("growing-go", "no-go");
	run = UNHARMED("-e 'uretprobe:'$W'/growing-go:*'", "$W/growing-go");
	TH_LOG("%s", run->messages);
	EXPECT_RETURNS(400, run, "main.main.func1;(main.descend;)*", "main.descend");
	EXPECT_RETURNS(20, run, "main.recovers;", "main.fails");
	EXPECT_FALSE(matches(run->messages, " of uretprobe:runtime.setg"));
}

TEST(all_of_libc_under_real_programs)
{
	const struct recording *run;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	NEEDS("growing-go-lld", "no-go");
	ASSERT_EQ(0, shell("echo 'int f(int x) { return x * 3; }' | gcc -fPIC -xc -c -o f.o -"));
	ASSERT_EQ(0, shell("cat >programs <<'END'\n"
			   "set -e\n"
			   "ld.gold -shared -o f.so f.o; cksum f.so\n"
			   "sqlite3 :memory: 'select hex(zeroblob(3)), 6 * 7'\n"
			   "seq 300 | xz | xz -d | sort -r | cksum\n"
			   "$W/growing-go-lld\n"
			   "LD_PRELOAD=$W/libloader.so $W/leaving children\n"
			   "END"));
	run = UNHARMED(ALL_OF_LIBC, "bash programs");
	TH_LOG("%s", run->messages);
	EXPECT_GT(samples(run, USER_PART, "^ld.gold;.*;malloc$"), 100);
}

TEST_MAIN
