// SPDX-License-Identifier: GPL-2.0-only
/* The server of "kstrobe serve" with a made-up feed, whose profile keeps changing. */
#include <arpa/inet.h>
#include <signal.h>

#include "lib/profiles.h"
#include "lib/test.h"
#include "live/server.h"

#define PATIENCE	60
#define MAX_STEPS	24

static struct server server;

/* This makes every request find a new profile, as if a long time had passed. */
static int work(struct feed *feed)
{
	server.next_load = 0;
	return 0;
}

/* It fails for as long as there is a file named "broken". */
static int load(struct feed *feed)
{
	if (!access("broken", F_OK))
		return kstrobe_fail(-EIO, "the feed is broken");
	add_stack(feed->profile, "web|main|serve|parse", KSTROBE_END_ROOT, 3);
	add_stack(feed->profile, "web|main|serve|read", KSTROBE_END_ROOT, 1);
	add_stack(feed->profile, "worker|work", KSTROBE_END_ROOT, 2);
	return 0;
}

/* @fd is one of the feed's descriptors, or -1. Returns the server's process, or -1. */
static pid_t start_server(struct kstrobe_profile *profile, int fd)
{
	struct feed feed = {
		.profile = profile, .length = 1, .is_running = true, .is_stale = true,
		.fds = { fd, -1 }, .work = work, .load = load,
	};
	pid_t pid;

	server_init(&server);
	server.port = "0";
	if (server_listen(&server))
		return -1;
	pid = fork();
	if (!pid)
		_exit(server_run(&server, &feed));
	return pid;
}

static void stop_server(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

/* Takes the steps of helpers/browser.py, which end with NULL, and returns what it printed. */
static const char *browse(const char *browser, const char *const *steps)
{
	pid_t pid = fork();

	if (!pid) {
		const char *argv[MAX_STEPS + 3] = { NULL };
		size_t i;

		argv[0] = text_of("%s/helpers/browser.py", getenv("TESTS"));
		argv[1] = server.url;
		for (i = 0; i < MAX_STEPS && steps[i]; i++)
			argv[2 + i] = steps[i];
		setenv("KSTROBE_BROWSER", browser, 1);
		if (freopen("printed", "w", stdout))
			execv(argv[0], (char **)argv);
		_exit(127);
	}
	waitpid(pid, NULL, 0);
	return read_file("printed", NULL);
}

#define REMEMBER	"until (window.before = text('#total'))"
#define HAS_CHANGED	"text('#total') !== window.before"
/* While it is paused, the page sets one timer in each turn in which it could have fetched new data. */
#define COUNT_TURNS	"until (window.turns = 0, window.setTimeout = new Proxy(setTimeout, " \
			"{ apply: (set, _, values) => (window.turns++, set(...values)) }))"

TEST(a_live_page_keeps_its_zoom_can_be_paused_and_recovers_from_an_error)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	static const char *const steps[] = {
		"click frame('serve')", REMEMBER, "until " HAS_CHANGED,
		"show [share('serve'), share('parse')]",

		"click $('#pause')", REMEMBER, COUNT_TURNS, "until window.turns >= 2",
		"show [" HAS_CHANGED ", $('#live').className]", "click $('#pause')", "until " HAS_CHANGED,

		"run touch broken", "until /^Stale since .*error 500$/.test(text('#live.stale'))", REMEMBER,
		"run rm broken", "until text('#live') === 'Live' && " HAS_CHANGED, "show share('serve')", NULL,
	};
	pid_t pid = start_server(profile, -1);

	ASSERT_LT(0, pid);
	EXPECT_STREQ("100,75\nfalse,paused\n100\n", browse("chromium", steps));
	EXPECT_STREQ("100,75\nfalse,paused\n100\n", browse("firefox", steps));
	stop_server(pid);
}

/* Asks for the page, and returns once the reply has begun. The socket can hold little of it. */
static int ask(void)
{
	const struct timeval patience = { .tv_sec = PATIENCE };
	const struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(atoi(strrchr(server.url, ':') + 1)),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	char first;

	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int) { 32768 }, sizeof(int));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	if (connect(fd, (const struct sockaddr *)&address, sizeof(address)))
		return -1;
	dprintf(fd, "GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n", server.root);
	return recv(fd, &first, 1, MSG_PEEK) == 1 ? fd : -1;
}

static bool is_whole_page(int fd)
{
	FILE *from = fdopen(fd, "r");
	char *text = NULL;
	size_t room = 0;
	bool is_whole = from && getdelim(&text, &room, '\0', from) > 0 &&
			kstrobe_starts_with(text, "HTTP/1.0 200 ") &&
			kstrobe_ends_with(text, "</html>\n");

	free(text);
	return is_whole;
}

static long peak_megabytes(pid_t pid)
{
	FILE *status = fopen(text_of("/proc/%d/status", pid), "re");
	char line[256] = "";

	while (fgets(line, sizeof(line), status) && !kstrobe_starts_with(line, "VmHWM:"))
		continue;
	fclose(status);
	return atol(line + strlen("VmHWM:")) >> 10;
}

TEST(slow_clients_of_a_live_view_keep_few_old_renderings)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	int i, busy[2];
	long before;
	pid_t pid;

	/* These names make a page of 8 MB, which is more than a socket holds. */
	for (i = 0; i < 8000; i++)
		add_stack(profile, text_of("app|f%01000d", i), KSTROBE_END_ROOT, 1);
	ASSERT_EQ(0, pipe(busy) || write(busy[1], "", 1) != 1);
	pid = start_server(profile, busy[0]);
	ASSERT_LT(0, pid);

	EXPECT_LE(0, ask());
	before = peak_megabytes(pid);
	EXPECT_LT(8, before);
	for (i = 0; i < 30; i++)
		EXPECT_LE(0, ask());
	EXPECT_GT(before + 100, peak_megabytes(pid));
	EXPECT_TRUE(is_whole_page(ask()));
	stop_server(pid);
}

TEST_MAIN
