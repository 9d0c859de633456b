// SPDX-License-Identifier: GPL-2.0-only
/* The flame graph, as real readers see it. */
#include "lib/profiles.h"
#include "lib/test.h"

#define HOSTILE "]]></title><script>document.title='owned'</script>&amp;\"\033\xff"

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

static const char driver[] =
	"<script>\n"
	"const frame = (name) => [...document.querySelectorAll('#frames g')].find(\n"
	"	(group) => group.firstChild.textContent.startsWith(name + ' ('));\n"
	"const width = (name) => getComputedStyle(frame(name)).display === 'none' ? 'hidden' :\n"
	"	frame(name).children[1].getAttribute('width');\n"
	"const seen = [width('parse')], box = document.getElementById('search');\n"
	"frame('parse').children[1].dispatchEvent(new MouseEvent('click', { bubbles: true }));\n"
	"seen.push(width('parse'), width('main'), width('render'));\n"
	"box.value = '^parse';\n"
	"box.dispatchEvent(new Event('input'));\n"
	"seen.push(document.getElementById('matched').textContent);\n"
	"window.dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }));\n"
	"seen.push(width('render'), document.querySelectorAll('.match').length, document.title.length);\n"
	"document.documentElement.dataset.seen = seen.join('|');\n"
	"</script></svg>";

TEST(zoom_search_and_reset_work_in_a_browser)
{
	const char *svg = sample_graph();
	const char *page = text_of("%.*s%s", (int)(strlen(svg) - strlen("</svg>\n")), svg, driver);

	write_file("driven.svg", page, strlen(page));
	ASSERT_EQ(0, shell("chromium --headless %s --disable-gpu --disable-quic --no-first-run "
			   "--disable-background-networking --disable-component-update --disable-sync "
			   "--user-data-dir=browser --dump-dom driven.svg >dom 2>log",
			   geteuid() ? "" : "--no-sandbox"));
	/* The title is as long as the hostile name, with its last two bytes spelt out. */
	EXPECT_NE(NULL, strstr(read_file("dom", NULL),
			       text_of("data-seen=\"24.5%%|98%%|98%%|hidden|25 matched (25.0%%)|49%%|0|%zu\"",
				       strlen(HOSTILE) + 6)));
}

TEST_MAIN
