// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks, the flame graph's layout, and the text in both. */
#include "base/text.h"
#include "lib/profiles.h"
#include "lib/test.h"

TEST(folded_stacks_are_merged_and_in_order)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();

	add_stack(profile, "app|main|write|k:vfs_write", KSTROBE_END_ROOT, 3);
	add_stack(profile, "app|jit", KSTROBE_END_ANONYMOUS, 1);
	add_stack(profile, "app|main", KSTROBE_END_ROOT, 2);
	add_stack(profile, "kworker|k:worker", KSTROBE_END_NO_USER_STACK, 4);
	add_stack(profile, "app|main", KSTROBE_END_ROOT, 5);
	add_stack(profile, "app|main", 200, 6);
	EXPECT_STREQ("app;[cut: anonymous code];jit 1\n"
		     "app;[cut: unknown];main 6\n"
		     "app;main 7\n"
		     "app;main;write;vfs_write_[k] 3\n"
		     "kworker;worker_[k] 4\n", written(profile, "folded"));
}

TEST(several_events_are_kept_apart)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();

	kstrobe_array_push(&profile->events, kstrobe_profile_string(profile, "cycles"));
	add_stack(profile, "app|f", KSTROBE_END_DEPTH, 1);
	EXPECT_STREQ("app;[cut: max-depth];f 1\n", written(profile, "folded"));
	kstrobe_array_push(&profile->events, kstrobe_profile_string(profile, "faults"));
	EXPECT_STREQ("app;[cut: max-depth];[cycles];f 1\n", written(profile, "folded"));
}

TEST(any_name_stays_one_frame)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();

	add_stack(profile, "|a;b c|\033[2J\n|caf\xc3\xa9 \xe2\x82", KSTROBE_END_ROOT, 1);
	EXPECT_STREQ("[no name];a:b c;\\x1b[2J\\x0a;caf\xc3\xa9 \\xe2\\x82 1\n",
		     written(profile, "folded"));
}

TEST(clean_text_is_valid_and_inert)
{
	static const char *const cases[][2] = {
		{ "\xf0\x9f\x94\xa5", "\xf0\x9f\x94\xa5" },
		{ "\xc2\x9b", "\\xc2\\x9b" },			/* CSI */
		{ "\xc0\xaf", "\\xc0\\xaf" },			/* too long */
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },		/* a surrogate */
		{ "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },		/* not allowed in XML */
		{ "\xe2\x80\xae", "\\xe2\\x80\\xae" },		/* reverses what follows */
	};
	char clean[16];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		kstrobe_text_clean(clean, sizeof(clean), cases[i][0]);
		EXPECT_STREQ(cases[i][1], clean);
	}
	kstrobe_text_clean(clean, 3, "a\xc3\xa9");
	EXPECT_STREQ("a", clean);
}

TEST(a_hundred_thousand_stacks_stay_distinct)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();
	const char *text;
	int i;

	for (i = 0; i < 100000; i++)
		add_stack(profile, text_of("app|f%d|g%d", i / 400, i % 400), KSTROBE_END_ROOT,
			  1 + i);
	text = written(profile, "folded");
	EXPECT_EQ(100000, count_lines(text));
	EXPECT_NE(NULL, strstr(text, "\napp;f249;g399 100000\n"));
}

TEST(a_frames_place_in_the_graph_is_its_share)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();
	const char *svg;

	add_stack(profile, "app|b", KSTROBE_END_ROOT, 3);
	add_stack(profile, "app|a<&>", KSTROBE_END_ROOT, 1);
	svg = written(profile, "svg");
	EXPECT_NE(NULL, strstr(svg, "<title>a&#60;&#38;&#62; (1 sample, 25.00%)</title>"
				    "<rect x=\"1.0000%\" y=\"78\" width=\"24.5000%\""));
	EXPECT_NE(NULL, strstr(svg, "<title>b (3 samples, 75.00%)</title>"
				    "<rect x=\"25.5000%\" y=\"78\" width=\"73.5000%\""));
}

TEST(the_commonest_culprit_is_named)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();
	struct kstrobe_ending ending = { sizeof(ending) };

	add_stack(profile, "app|x|leaf", KSTROBE_END_NO_RULE, 3);
	add_stack(profile, "app|y|one", KSTROBE_END_NO_RULE, 2);
	add_stack(profile, "app|y|two", KSTROBE_END_NO_RULE, 2);
	add_stack(profile, "app|z", KSTROBE_END_ROOT, 9);
	ASSERT_EQ(0, kstrobe_profile_ending(profile, KSTROBE_END_NO_RULE, &ending));
	EXPECT_EQ(7, ending.samples);
	EXPECT_STREQ("no unwind info", ending.reason);
	EXPECT_STREQ("/lib/y.so", ending.file);
}

TEST(options_from_a_later_release_are_taken_if_unused)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();
	struct {
		struct kstrobe_write_opts known;
		uint64_t later;
	} opts = { { sizeof(opts) } };

	EXPECT_EQ(0, kstrobe_profile_write(profile, "folded", &opts.known, stdout));
	opts.later = 1;
	EXPECT_EQ(-E2BIG, kstrobe_profile_write(profile, "folded", &opts.known, stdout));
	EXPECT_EQ(-EINVAL, kstrobe_profile_write(profile, "gif", NULL, stdout));
}

TEST(a_full_disk_is_reported)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();

	add_stack(profile, "app|f", KSTROBE_END_ROOT, 1);
	EXPECT_EQ(-ENOSPC,
		  kstrobe_profile_write(profile, "folded", NULL, fopen("/dev/full", "we")));
}

TEST_MAIN
