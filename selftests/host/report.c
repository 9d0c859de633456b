// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe report and kstrobe diff, on folded stacks as people save them. */
#include "lib/desk.h"
#include "lib/test.h"

#define TIDY "app;[cut: max-depth];f;f 1\napp;main;a b_[j];c_[i] 30\napp;main;read;vfs_read_[k] 69\n"

static void save(const char *path, const char *text)
{
	write_file(path, text, strlen(text));
}

TEST(every_way_of_saving_reads_alike)
{
	static const char *const ways[] = {
		"cat", "sed 's/$/\\r/'", "tr '\\n' '\\r'", "sed '1s/^/\\xef\\xbb\\xbf/'", "sed G",
		"sed -E 's/ ([0-9]+)$/\\t\\1/'", "sed -E 's/ ([0-9]+)$/   \\1.0 /; s/^/ /'", "head -c -1",
		"tac", "sed '1i # a comment'", "sed '1i # pid 4242'", "sed '1i nothing;here 0'",
	};
	size_t i;

	save("tidy", TIDY);
	for (i = 0; i < ARRAY_SIZE(ways); i++) {
		ASSERT_EQ(0, shell("%s <tidy >saved", ways[i]));
		EXPECT_EQ(0, kstrobe("report --format folded saved"));
		EXPECT_STREQ(TIDY, read_file("output", NULL));
	}
}

TEST(a_bad_line_is_named_and_the_old_output_stays)
{
	static const char *const lines[] = {
		"a;b", "12", "a;b -3", "a;b 1.5.1", "a;b 1,000", "a;b 0x10", "a;b 99999999999999999999",
	};
	size_t i;

	save("kept.svg", "old");
	for (i = 0; i < ARRAY_SIZE(lines); i++) {
		save("bad", text_of("a 1\n\n%s\nb 1\n", lines[i]));
		EXPECT_EQ(1, kstrobe("report bad -o kept.svg"));
		EXPECT_FILE("messages", "^kstrobe: bad: line 3: [^\n]+\n$");
	}
	EXPECT_STREQ("old", read_file("kept.svg", NULL));

	write_file("wide", "\xff\xfe" "a\0 \0" "1\0", 8);
	EXPECT_EQ(1, kstrobe("report wide"));
	EXPECT_FILE("messages", "UTF-8");
	EXPECT_EQ(1, kstrobe("report ."));
	EXPECT_FILE("messages", "Is a directory");
}

TEST(other_tools_files_are_read_or_explained)
{
	save("fractions", "main;a 2\nmain;b 0.25\nmain;c 1.5e1\n");
	EXPECT_EQ(0, kstrobe("report --format folded fractions"));
	EXPECT_STREQ("main;a 2000\nmain;b 250\nmain;c 15000\n", read_file("output", NULL));
	EXPECT_FILE("messages", "fractions, so all are shown multiplied by 1000\n");
	EXPECT_EQ(0, kstrobe("report fractions --callers main"));
	EXPECT_FILE("output", "Callers of main, which has 100.00% of all");

	save("columns", "main;a 10 30\nmain;b 5 0\n");
	EXPECT_EQ(1, kstrobe("report columns"));
	EXPECT_FILE("messages", "every line has two counts");
	save("numbered", "worker 10 30\nmain;b 5\n");
	EXPECT_EQ(0, kstrobe("report --format folded numbered"));
	EXPECT_STREQ("main;b 5\nworker 10 30\n", read_file("output", NULL));

	write_file("perf.data", "PERFILE2h\0\0\0", 12);
	EXPECT_EQ(1, kstrobe("report perf.data"));
	EXPECT_FILE("messages", "it is a perf.data file; convert it with 'perf script");
}

TEST(files_add_up_and_filters_choose_stacks)
{
	save("tidy", TIDY);
	EXPECT_EQ(0, kstrobe("report tidy - --match '^(c|f)$' --exclude 'a b' --format folded <tidy"));
	EXPECT_STREQ("app;[cut: max-depth];f;f 2\n", read_file("output", NULL));
	EXPECT_EQ(0, kstrobe("report tidy"));
	EXPECT_FILE("output", "\n  69.00%   69.00% +69  vfs_read_\\[k\\]\n.*\n   1.00%    1.00% +1  f\n");
	EXPECT_EQ(0, kstrobe("report tidy --match nothing"));
	EXPECT_FILE("messages", "tidy has no samples that pass the filters");
	EXPECT_EQ(1, kstrobe("report tidy --match '('"));
	EXPECT_FILE("messages", "no regular expression");
}

TEST(a_difference_is_of_shares)
{
	save("before", "t;main;old 20\nt;main;same 30\nt;main;up;up 50\n");
	save("after", "t;main;<new> 10\nt;main;same 300\nt;main;up;up 690\n");
	EXPECT_EQ(0, kstrobe("diff before after -o table.txt -o graph.svg"));
	EXPECT_FILE("table.txt", "Function\n"
		    "  20.00%    0.00%  -20.00    20.00%    0.00%  -20.00  old\n"
		    "  50.00%   69.00%  \\+19.00    50.00%   69.00%  \\+19.00  up\n"
		    "   0.00%    1.00%   \\+1.00     0.00%    1.00%   \\+1.00  <new>\n$");
	EXPECT_EQ(0, shell("xmllint --noout graph.svg"));
	EXPECT_FILE("graph.svg", ">up \\(690 samples, 69.00%, from 50.00%\\)[^\n]*fill=\"hsl\\(4,");
	EXPECT_FILE("graph.svg", ">same \\([^\n]*fill=\"#");
	EXPECT_FILE("graph.svg", "20.0% are in stacks that are gone");

	EXPECT_EQ(0, kstrobe("diff after before --format svg"));
	EXPECT_FILE("output", ">up \\([^\n]*fill=\"hsl\\(214,");
	EXPECT_EQ(1, kstrobe("diff before after -o out.folded"));
	EXPECT_FILE("messages", "cannot show a difference");
	EXPECT_EQ(1, kstrobe("diff /dev/null after"));
	EXPECT_FILE("messages", "first profile has no samples");
}

TEST_MAIN
