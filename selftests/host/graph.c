// SPDX-License-Identifier: GPL-2.0-only
/* The flame graph, as real readers see it. */
#include "lib/desk.h"
#include "lib/profiles.h"
#include "lib/test.h"

static const char *sample_graph(void)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();

	profile->title = kstrobe_profile_string(profile, HOSTILE);
	add_stack(profile, "app|main|parse|parse_more", KSTROBE_END_ROOT, 25);
	add_stack(profile, "app|main|render|k:fault", KSTROBE_END_ROOT, 50);
	add_stack(profile, HOSTILE "|" HOSTILE, KSTROBE_END_NO_RULE, 25);
	return written(profile, "svg");
}

TEST(it_is_well_formed_whatever_the_names)
{
	sample_graph();
	EXPECT_EQ(0, shell("xmllint --noout out"));
	written(kstrobe_profile_create(), "svg");
	EXPECT_EQ(0, shell("xmllint --noout out"));
}

#define SVG_FRAME(name) "named('#frames g', '" name " (')"
#define WIDTH(name) "getComputedStyle(" SVG_FRAME(name) ").display === 'none' ? 'hidden' :" \
	SVG_FRAME(name) ".children[1].getAttribute('width')"

TEST(zoom_search_and_reset_work_in_a_browser)
{
	sample_graph();
	ASSERT_EQ(0, rename("out", "out.svg"));
	/* The title is as long as the hostile name, with its last two bytes spelt out. */
	EXPECT_STREQ(text_of("24.5%%\n98%%\n98%%\nhidden\n25 matched (25.0%%)\n49%%\n0\n%zu\n",
			     strlen(HOSTILE) + 6),
		     BROWSE("out.svg", "show " WIDTH("parse"), "click " SVG_FRAME("parse") ".children[1]",
			    "show " WIDTH("parse"), "show " WIDTH("main"), "show " WIDTH("render"),
			    "key /", "type ^parse", "show $('#matched').textContent", "key Escape",
			    "show " WIDTH("render"), "show all('.match').length",
			    "show document.title.length"));
}

TEST_MAIN
