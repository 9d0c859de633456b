// SPDX-License-Identifier: GPL-2.0-only
/* Whom "kstrobe serve" answers, and what its clients can cost it. */
#include <arpa/inet.h>
#include <signal.h>

#include "lib/desk.h"
#include "lib/test.h"
#include "live/server.h"

#define CROWD		300
#define PATIENCE	60

struct site {
	pid_t pid;
	unsigned int port;
	char root[64];
};

static struct site site_at(TEST_CONTEXT, pid_t pid, const char *url)
{
	struct site site = { .pid = pid };

	if (sscanf(url, "http://127.0.0.1:%u%63[/0-9a-f]", &site.port, site.root) != 2)
		TH_LOG("it printed no address: %s", url);
	return site;
}

static struct site serve_file(TEST_CONTEXT, const char *path)
{
	pid_t pid;

	write_file("log", "", 0);
	pid = fork();
	if (!pid) {
		execlp("bash", "bash", "-c", text_of("exec " KSTROBE " serve %s --port 0 &>log", path), NULL);
		_exit(127);
	}
	shell("until grep -q Ctrl-C log || ((SECONDS > %d)); do sleep 0.05; done", PATIENCE);
	return site_at(_metadata, pid, printed("grep -o 'http://.*' log"));
}

static int stop(const struct site *site)
{
	int status;

	kill(site->pid, SIGTERM);
	waitpid(site->pid, &status, 0);
	return status;
}

/* Its window is small, so that a reply that it does not read stays with the server. */
static int connect_to(const struct site *site)
{
	const struct sockaddr_in address = {
		.sin_family = AF_INET, .sin_port = htons(site->port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int) { 32768 }, sizeof(int));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval) { PATIENCE }, sizeof(struct timeval));
	return connect(fd, (const struct sockaddr *)&address, sizeof(address)) ? -1 : fd;
}

/* Returns once the reply has begun. */
static int ask(const struct site *site, const char *path)
{
	int fd = connect_to(site);
	char first;

	dprintf(fd, "GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n", path);
	recv(fd, &first, 1, MSG_PEEK);
	return fd;
}

static const char *read_reply(int fd)
{
	char part[65536], *text;
	size_t size;
	FILE *to = open_memstream(&text, &size);
	ssize_t got;

	while ((got = read(fd, part, sizeof(part))) > 0)
		fwrite(part, 1, got, to);
	fclose(to);
	close(fd);
	return text;
}

static const char *get(const struct site *site, const char *path)
{
	return read_reply(ask(site, path));
}

static bool is_whole_page(const char *reply)
{
	return kstrobe_starts_with(reply, "HTTP/1.0 200 ") && kstrobe_ends_with(reply, "</html>\n");
}

static long peak_megabytes(const struct site *site)
{
	return atol(printed("awk '/^VmHWM/ { print $2 }' /proc/%d/status", site->pid)) >> 10;
}

/* The page of these stacks takes 8 MB, which is more than a socket holds. */
static void write_large_profile(void)
{
	FILE *to = fopen("large", "we");
	int i;

	for (i = 0; i < 8000; i++)
		fprintf(to, "app;f%01000d 1\n", i);
	fclose(to);
}

TEST(only_the_printed_address_opens_the_profile)
{
	struct site site, other;
	const char *reply;
	char *guess;

	write_story("story", 0);
	other = serve_file(_metadata, "story");
	site = serve_file(_metadata, "story");
	EXPECT_TRUE(matches(site.root, "^/[0-9a-f]{32}/$"));
	guess = text_of("%s", site.root);
	guess[strlen(guess) / 2] ^= 1;

	EXPECT_TRUE(matches(get(&site, "/"), "^HTTP/1.. 403 Open the whole address"));
	EXPECT_TRUE(matches(get(&site, "/profile.json"), "^HTTP/1.. 403 "));
	EXPECT_TRUE(matches(get(&site, other.root), "^HTTP/1.. 403 "));
	EXPECT_TRUE(matches(get(&site, guess), "^HTTP/1.. 403 "));
	EXPECT_TRUE(matches(get(&site, text_of("%sprofile.json", site.root)), "^HTTP/1.. 200 .*\"vfs_read"));

	/* Nothing carries the token anywhere else. */
	reply = get(&site, site.root);
	EXPECT_TRUE(is_whole_page(reply));
	EXPECT_TRUE(matches(reply, "\r\nReferrer-Policy: no-referrer\r\n"));
	EXPECT_FALSE(matches(reply, "Set-Cookie"));
	EXPECT_EQ(1, shell("grep -qa %.32s /proc/%d/cmdline /proc/%d/environ", site.root + 1, site.pid, site.pid));
	EXPECT_EQ(0, stop(&site));
	EXPECT_EQ(0, stop(&other));
}

TEST(idle_clients_are_bounded_and_crowd_nobody_out)
{
	struct site site;
	int i, reader;

	write_large_profile();
	site = serve_file(_metadata, "large");
	reader = ask(&site, site.root);
	for (i = 0; i < CROWD; i++)
		EXPECT_LE(0, connect_to(&site));
	EXPECT_TRUE(is_whole_page(get(&site, site.root)));
	EXPECT_GT(100, atoi(printed("ls /proc/%d/fd | wc -l", site.pid)));
	EXPECT_TRUE(is_whole_page(read_reply(reader)));
	EXPECT_EQ(0, stop(&site));
}

TEST(clients_that_do_not_read_share_one_rendering)
{
	struct site site;
	long before;
	int i;

	write_large_profile();
	site = serve_file(_metadata, "large");
	EXPECT_TRUE(is_whole_page(get(&site, site.root)));
	before = peak_megabytes(&site);
	for (i = 0; i < 20; i++)
		ask(&site, site.root);
	EXPECT_GT(before + 8, peak_megabytes(&site));
	EXPECT_EQ(0, stop(&site));
}

TEST(a_client_that_goes_on_sending_is_not_stored)
{
	static const char megabyte[1 << 20];
	struct site site;
	long before;
	int i, fd;

	write_large_profile();
	site = serve_file(_metadata, "large");
	fd = ask(&site, site.root);
	before = peak_megabytes(&site);
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval) { 1 }, sizeof(struct timeval));
	for (i = 0; i < 100 && send(fd, megabyte, sizeof(megabyte), MSG_NOSIGNAL) > 0; i++)
		continue;
	EXPECT_GT(before + 8, peak_megabytes(&site));
	EXPECT_EQ(0, stop(&site));
}

static struct server live_server;

/* It makes every request find a new profile, as if a long time had passed. */
static int work(struct feed *feed)
{
	live_server.next_load = 0;
	return 0;
}

static int load(struct feed *feed)
{
	return 0;
}

TEST(slow_clients_of_a_live_view_keep_few_old_renderings)
{
	struct feed feed = { .length = 1, .is_stale = true, .work = work, .load = load };
	struct site site;
	int i, busy[2];
	long before;
	pid_t pid;

	write_large_profile();
	ASSERT_EQ(0, kstrobe_profile_load((const char *[]) { "large" }, 1, NULL, &feed.profile));
	ASSERT_EQ(0, pipe(busy) || write(busy[1], "", 1) != 1);
	feed.fds[0] = busy[0];
	feed.fds[1] = -1;
	server_init(&live_server);
	live_server.port = "0";
	ASSERT_EQ(0, server_listen(&live_server));
	pid = fork();
	if (!pid)
		_exit(server_run(&live_server, &feed));
	site = site_at(_metadata, pid, live_server.url);

	ask(&site, site.root);
	before = peak_megabytes(&site);
	for (i = 0; i < 30; i++)
		ask(&site, site.root);
	EXPECT_GT(before + 100, peak_megabytes(&site));
	EXPECT_TRUE(is_whole_page(get(&site, site.root)));
	stop(&site);
}

TEST_MAIN
