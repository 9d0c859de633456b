// SPDX-License-Identifier: GPL-2.0-only
/* What "make install" leaves is enough to build a program, by pkg-config alone. */
#include "lib/desk.h"
#include "lib/test.h"

#define SAMPLE " ticks.kstrobe"
#define COMPILE "PKG_CONFIG_PATH=$PWD/to/lib/pkgconfig; export PKG_CONFIG_PATH\n" \
	"gcc -std=c99 -Wall -Werror $KSTROBE_TOP/Documentation/examples/convert.c "

TEST(a_program_links_with_either_library)
{
	const char *expected;

	ASSERT_EQ(0, shell("env -u MAKEFLAGS make -s -C $KSTROBE_TOP O=$TESTS/.. PREFIX=$PWD/to LDCONFIG=: install-user"));
	ASSERT_EQ(0, kstrobe("report $KSTROBE_TOP/selftests/samples/format-1.kstrobe -e cpu-clock -o" SAMPLE));
	expected = printed("to/bin/kstrobe report --format folded" SAMPLE);
	EXPECT_TRUE(matches(expected, ";__libc_start_main;"));
	EXPECT_STREQ(expected, printed(COMPILE "$(pkg-config --cflags --libs kstrobe) && LD_LIBRARY_PATH=to/lib ./a.out" SAMPLE));
	EXPECT_TRUE(matches(printed("readelf -V a.out"), "libkstrobe.so.1[^\n]*\n[^\n]*KSTROBE_1"));

	/* The library exports just what the header declares. */
	EXPECT_STREQ(printed("cat to/include/kstrobe/*.h | tr '\\n' ' ' | grep -oP 'KSTROBE_API [^;(#]*?\\Kkstrobe_\\w+(?=\\()' | sort"),
		     printed("nm -D --defined-only to/lib/libkstrobe.so | awk '$2 != \"A\" { sub(/@.*/, \"\"); print $3 }' | sort"));

	EXPECT_STREQ(expected, printed("rm to/lib/*.so*;" COMPILE "$(pkg-config --static --cflags --libs kstrobe) && ./a.out" SAMPLE));
}

TEST_MAIN
