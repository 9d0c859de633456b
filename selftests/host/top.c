// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe top on a capture, in a terminal of 80 by 24. */
#include "lib/desk.h"
#include "lib/terminal.h"
#include "lib/test.h"

#define EXPECT_SCREEN(keys, pattern) EXPECT_TRUE(terminal_shows(keys, pattern))

static void drive(TEST_CONTEXT, const char *environment)
{
	write_story("story", 0);
	terminal_open(text_of("%s " KSTROBE " top story", environment));
	EXPECT_SCREEN("", "cpu-clock: 650 samples in 10.0 s, 7 lost\n.*\n +76.9% +76.9% +500  parse ");
	EXPECT_SCREEN("s Down", "\\*Total[^\n]*\n[^\n]*parse[^\n]*\n[^\n]* 400  main");
	EXPECT_SCREEN("/ v f s Enter", "File\n[^\n]*vfs_read[^\n]*\n\n.*/vfs +15.4% matched");
	EXPECT_SCREEN("Enter", "callers of vfs_read\n\\|all[ -]*\n\\|vfs_read[ -]*\n\\|read[ -]*\n\\|serve");
	EXPECT_SCREEN("r 2", "\n +92.3% +16.7% +600 +\\|+ +web \\(10\\)\n +7.7%[^\n]*]]></title>");
	EXPECT_SCREEN("Enter", "within web \\(10\\)\n[^\n]*\n +83.3% +83.3% +500  parse");
	EXPECT_SCREEN("3 j h Enter", "within clone\n\\|clone[ -]*\n\\|work[ -]*\n.*30.8%, 200 samples: clone");
	EXPECT_SCREEN("BSpace", "within web \\(10\\)\n[^\n]*\n\\|clone[ -]*\\|main");
	EXPECT_SCREEN("i", "inverted\n\\|all[ -]*\n\\|parse[ -]*\\|vfs_read");
	EXPECT_SCREEN("e", "uretprobe:parse: 4 calls");
	EXPECT_SCREEN("?", "\n +q +quit\n");
	EXPECT_EQ(0, terminal_close("q"));
}

TEST(in_colour)
{
	drive(_metadata, "TERM=xterm-256color");
}

TEST(on_a_serial_console)
{
	drive(_metadata, "LC_ALL=C TERM=vt100");
}

TEST(without_a_terminal_it_names_the_other_way)
{
	EXPECT_EQ(1, kstrobe("top"));
	EXPECT_FILE("messages", "needs a terminal.*kstrobe report");
}

/* The key makes it draw, and Ctrl-S holds that up. */
TEST(a_signal_ends_it_although_the_terminal_is_stopped)
{
	write_story("story", 0);
	terminal_open("stty -g >before; bash -c 'echo $$ >pid; exec " KSTROBE " top story'\n"
		      "code=$?; stty -g >after; (exit $code)");
	EXPECT_SCREEN("", "parse");
	EXPECT_SCREEN("C-s 2", "parse");
	EXPECT_EQ(0, shell("kill $(<pid)"));
	EXPECT_EQ(0, terminal_close("3"));
	EXPECT_EQ(0, shell("cmp before after"));
}

TEST_MAIN
