// SPDX-License-Identifier: GPL-2.0-only
/* A stripped program is recorded in an arm64 guest, and named here. */
#include "lib/desk.h"
#include "lib/test.h"

#define BUILD "aarch64-linux-gnu-gcc -O2 -g -D_GNU_SOURCE -I$KSTROBE_TOP/selftests " \
	"$KSTROBE_TOP/selftests/workloads/chain.c "
#define STACK(name) "(^|\n)" name ";_start;__libc_start_main;[^;]+;main;a;b;hot[^\n]* [0-9]+\n"

TEST(copies_give_names_and_lines_and_a_wrong_one_is_refused)
{
	ASSERT_EQ(0, shell("set -e; mkdir -p guest root/share ids/.build-id wrong/share\n"
			   BUILD "-o root/share/chain; " BUILD "-Wl,--build-id=none -o root/share/plain\n"
			   BUILD "-O1 -o wrong/share/chain; " BUILD "-O1 -Wl,--build-id=none -o wrong/share/plain\n"
			   "for name in chain plain; do aarch64-linux-gnu-strip -o guest/$name root/share/$name; done\n"
			   "id=$(readelf -n guest/chain | awk '/Build ID/ { print $3 }'); mkdir ids/.build-id/${id::2}\n"
			   "aarch64-linux-gnu-objcopy --only-keep-debug root/share/chain ids/.build-id/${id::2}/${id:2}.debug\n"
			   "$KSTROBE_TOP/tools/vm run -k 5.10-arm64 --one-jdk --share guest -- "
			   "kstrobe record -o - -- sh -c './chain; ./plain' >kstrobe.data 2>log"))
		TH_LOG("%s", read_file("log", NULL));

	EXPECT_EQ(0, kstrobe("report --format folded"));
	EXPECT_FILE("output", "\nchain;chain\\+0x[0-9a-f]+;__libc_start_main;");
	EXPECT_EQ(0, kstrobe("report --format folded --symfs root"));
	EXPECT_FILE("messages", "^kstrobe: found copies of 2 of the [0-9]+ files[^\n]*\n$");
	EXPECT_FILE("output", STACK("chain"));
	EXPECT_FILE("output", STACK("plain"));
	EXPECT_STREQ("", printed("grep -E ';main;.*(chain|plain)\\+0x' output"));

	EXPECT_EQ(0, kstrobe("report --format folded --lines --debug-dir ids -o - -o out.pb.gz"));
	EXPECT_FILE("output", ";a \\(chain.c:[0-9]+\\);b \\(chain.c:[0-9]+\\);hot \\([^;]+;[^;]+\\)_\\[i\\] ");
	EXPECT_TRUE(matches(printed("go tool pprof -symbolize=none -lines -top out.pb.gz"),
			    " b [^\n]*chain.c:[0-9]+\n"));

	EXPECT_EQ(0, kstrobe("report --format folded --symfs wrong"));
	EXPECT_FILE("messages", "wrong/share/chain is not used: its build id is [0-9a-f]{40}, but that of "
		    "/share/chain was [0-9a-f]{40}\n.*wrong/share/plain is not used");
	EXPECT_STREQ("", printed("grep ';main;' output"));
	EXPECT_EQ(1, kstrobe("report --symfs none"));
}

TEST_MAIN
