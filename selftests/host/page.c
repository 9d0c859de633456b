// SPDX-License-Identifier: GPL-2.0-only
/* The HTML page in a browser: as a file, from "kstrobe serve", and while it changes. */
#include <signal.h>

#include "lib/desk.h"
#include "lib/test.h"
#include "live/server.h"

#define TEXT(selector) "show $('" selector "').textContent"

TEST(each_control_changes_what_is_shown)
{
	write_story("story", 0);
	ASSERT_EQ(0, kstrobe("report story -o out.html"));
	EXPECT_STREQ(text_of("650 samples\n62,31\n76.9%%76.9%%parse\n%zu\n"
			     "100,75,0\n"
			     "500 samples matched (76.9%%)\n1\n1\n"
			     "77,46\n"
			     "200 samples\n600 samples\n"
			     "249 samples from 3 s to 4 s\n"
			     "4 calls\n", strlen("story " HOSTILE) + 6),
		     BROWSE("out.html", TEXT("#total"), "show [share('web'), share('worker')]",
			    TEXT("tbody tr"), "show document.title.length",
			    "click frame('serve')", "show [share('serve'), share('parse'), share('work')]",
			    "click $('tbody tr')", TEXT("#matched"), "show all('.match').length",
			    "show all('tbody tr').length", "key Escape",
			    "key i", "show [share('parse'), share('serve')]", "key i",
			    "show pick('#thread', 'worker (11)')", "show pick('#thread', 'web (10)')",
			    "click $('#reset')",
			    "drag 0.2995 0.397 $('#timeline')", TEXT("#total"),
			    "key Escape", "show pick('#event', 'uretprobe')"));
}

TEST(folded_stacks_and_nothing_at_all_make_a_page_too)
{
	ASSERT_EQ(0, shell("printf 'a;b 3\\nc;d 1\\n' >in.folded"));
	ASSERT_EQ(0, kstrobe("report in.folded -o out.html"));
	EXPECT_STREQ("75\ntrue\n1 sample\n", BROWSE("out.html", "show share('b')", "show $('#timeline').hidden",
						    "show pick('#thread', 'c')"));
	ASSERT_EQ(0, kstrobe("report /dev/null -o out.html"));
	EXPECT_STREQ("There are no samples here.\n", BROWSE("out.html", TEXT("#graph")));
}

static const char *status_for(const char *url, const char *path, const char *host)
{
	return printed("IFS=:/ read -r _ _ _ _ port token <<<%s; exec 3<>/dev/tcp/127.0.0.1/$port\n"
		       "printf 'GET /'$token'%s HTTP/1.0\\r\\n%s\\r\\n' >&3; head -n 1 <&3 | cut -d' ' -f2", url, path,
		       host ? text_of("Host: %s\\r\\n", host) : "");
}

TEST(serve_shows_a_capture_to_its_own_hosts_alone)
{
	static const char *const ours[] = { "localhost:1", "127.0.0.1", "[::1]:80", "Board.lab:80" };
	static const char *const foreign[] = {
		"example.test", "localhost.example.test", "127.0.0.1.example.test:80", "192.0.2.1", "", NULL,
	};
	const char *url;
	size_t i;

	write_story("story", 0);
	ASSERT_EQ(0, shell("{ " KSTROBE " serve story --port 0 --allow-host board.lab 2>log & echo $! >pid\n"
			   "wait $!; echo $? >status; } >/dev/null 2>&1 &\n"
			   "until grep -qs serving log && [ -s pid ] || [ -e status ]; do sleep 0.05; done"));
	url = printed("grep -o 'http://.*' log | tr -d '\\n'");
	EXPECT_TRUE(matches(url, "^http://127.0.0.1:[0-9]+/[0-9a-f]{32}/$"));
	for (i = 0; i < ARRAY_SIZE(ours); i++)
		EXPECT_STREQ("200\n", status_for(url, "/profile.json", ours[i]));
	for (i = 0; i < ARRAY_SIZE(foreign); i++)
		EXPECT_STREQ("403\n", status_for(url, "/", foreign[i]));
	EXPECT_STREQ("404\n", status_for(url, "/story", "localhost"));
	EXPECT_STREQ("100\n200 samples matched (30.8%)\n",
		     BROWSE(url, "click frame('work')", "show share('worker')", "key /", "type clone",
			    TEXT("#matched")));

	EXPECT_EQ(1, kstrobe("serve story --listen $(cut -d/ -f3 <<<%s)", url));
	EXPECT_FILE("messages", "Address already in use; choose another with --port");
	EXPECT_STREQ("0\n", printed("kill $(<pid); until [ -s status ]; do sleep 0.05; done; cat status"));
}

static int work(struct feed *feed)
{
	return 0;
}

/* One more story each time, as a recording would bring. */
static int load(struct feed *feed)
{
	static const char *paths[1000];
	static size_t nr;

	paths[nr] = text_of("part%zu", nr);
	write_story(paths[nr], 10 * nr);
	return kstrobe_profile_load(paths, ++nr, &(struct kstrobe_load_opts) {
		sizeof(struct kstrobe_load_opts), KSTROBE_LOAD_EACH_SAMPLE }, &feed->profile);
}

#define REMEMBER "show void (window.before = $('#total').textContent)"
#define HAS_CHANGED "$('#total').textContent !== window.before"

TEST(a_live_page_keeps_its_zoom_and_can_be_paused)
{
	struct feed feed = { .length = 1, .is_stale = true, .fds = { -1, -1 }, work, load };
	struct server server;
	pid_t child;

	server_init(&server);
	server.port = "0";
	ASSERT_EQ(0, server_listen(&server));
	child = fork();
	if (!child)
		_exit(server_run(&server, &feed));
	EXPECT_STREQ("undefined\n100,75\nundefined\nfalse\n",
		     BROWSE(server.url, "click frame('serve')", REMEMBER, "until " HAS_CHANGED,
			    "show [share('serve'), share('parse')]", "click $('#pause')", REMEMBER,
			    "show new Promise((done) => setTimeout(() => done(" HAS_CHANGED "), 2500))",
			    "click $('#pause')", "until " HAS_CHANGED));
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

TEST_MAIN
