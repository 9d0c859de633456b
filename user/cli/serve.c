// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe serve: a live view in a browser. */
#include <errno.h>
#include <stdlib.h>

#include "cli/watching.h"
#include "live/server.h"

#ifdef KSTROBE_NO_LIBEVENT
static int run(int argc, char **argv)
{
	say("this build has no 'serve', since it was made without libevent");
	return EXIT_FAILURE;
}
#else
enum { OPT_LISTEN = FIRST_LONG_OPTION, OPT_PORT, OPT_ALLOW_HOST };

static bool take_port(struct server *server, const char *text)
{
	server->port = text;
	return *text && strlen(text) <= 5 && !text[strspn(text, "0123456789")] &&
	       strtoul(text, NULL, 10) <= UINT16_MAX;
}

/* The text is PORT, ADDRESS, ADDRESS:PORT or [ADDRESS]:PORT. */
static bool take_address(struct server *server, char *text)
{
	char *colon = strrchr(text, ':'), *bracket = *text == '[' ? strchr(text, ']') : NULL;

	if (!text[strspn(text, "0123456789")])
		return take_port(server, text);
	server->address = text + !!bracket;
	if (bracket) {
		*bracket = '\0';
		return !bracket[1] || (bracket[1] == ':' && take_port(server, bracket + 2));
	}
	if (!colon || colon != strchr(text, ':'))
		return true;
	*colon = '\0';
	if (!*text)
		server->address = SERVER_ADDRESS;
	return take_port(server, colon + 1);
}

static const char *take(void *context, int option, char *text)
{
	struct server *server = context;

	if (option == OPT_ALLOW_HOST)
		return kstrobe_array_push(&server->hosts, text) ? WANT_MEMORY : NULL;
	if (option == OPT_PORT)
		return take_port(server, text) ? NULL : "a number up to 65535";
	return take_address(server, text) ? NULL : "an address and a port, such as 0.0.0.0:8000";
}

static int prepare(void *server)
{
	int error = server_listen(server);

	return error ? fail(error == -EADDRINUSE ? "choose another with --port" : NULL) : 0;
}

static int show(struct feed *feed, void *context)
{
	struct server *server = context;

	if (!server->is_loopback)
		say("warning: HTTP is not encrypted; on a network that you do not trust, use ssh -L");
	say("serving %s", server->url);
	say("the address holds the secret that opens the profile; press Ctrl-C to stop");
	return server_run(server, feed) ? fail(NULL) : 0;
}

static int run(int argc, char **argv)
{
	static const struct option options[] = {
		{ "listen", required_argument, NULL, OPT_LISTEN },
		{ "port", required_argument, NULL, OPT_PORT },
		{ "allow-host", required_argument, NULL, OPT_ALLOW_HOST },
		{ NULL },
	};
	struct server server;
	const struct watcher watcher = {
		.usage =
		"usage: kstrobe serve [OPTION]... [FILE... | -- COMMAND [ARG]...]\n"
		"\n"
		"Serves the HTML page of the last minute, kept up to date, for everything unless\n"
		"there is a target. With files, it serves those, and the target chooses among\n"
		"their samples. The address that it prints holds a secret, without which the\n"
		"page does not open.\n",

		.examples =
		"  kstrobe serve -p 1234\n"
		"  ssh -L " SERVER_PORT ":localhost:" SERVER_PORT " board kstrobe serve -F 99\n",

		.length = 60 * NSEC_PER_SEC,
		.load_flags = KSTROBE_LOAD_EACH_SAMPLE,
		.group = KSTROBE_GROUP_COMM,
		.group_of_options = { .options = options, .take = take, .context = &server, .help =
		  "      --listen ADDRESS[:PORT]  where (" SERVER_ADDRESS ":" SERVER_PORT ")\n"
		  "      --port PORT        0 takes any that is free\n"
		  "      --allow-host NAME  answer requests for this name too; may be repeated\n" },
		.prepare = prepare,
		.show = show,
	};
	int status;

	server_init(&server);
	status = watching_run(&watcher, argc, argv);
	server_deinit(&server);
	return status;
}
#endif

const struct subcommand serve_subcommand = {
	.name = "serve",
	.summary = "watch in a browser",
	.run = run,
};
