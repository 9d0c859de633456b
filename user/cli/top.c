// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe top: a live view in the terminal. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/child.h"
#include "cli/watchdog.h"
#include "cli/watching.h"
#include "live/top.h"

#ifdef KSTROBE_NO_NCURSES
static int run(int argc, char **argv)
{
	say("this build has no 'top', since it was made without ncursesw");
	return EXIT_FAILURE;
}
#else
static int prepare(void *context)
{
	if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO))
		return 0;
	say("top needs a terminal; for a pipe or a file, use 'kstrobe report'");
	return EXIT_FAILURE;
}

static int show(struct feed *feed, void *context)
{
	int error;

	watchdog_start(feed);
	error = top_show(feed);
	watchdog_stop();
	return error ? fail(NULL) : 0;
}

static const struct watcher watcher = {
	.usage =
	"usage: kstrobe top [OPTION]... [FILE... | -- COMMAND [ARG]...]\n"
	"\n"
	"Shows the functions, the processes and a flame graph of the last 10 seconds, for\n"
	"everything unless there is a target. With files, it shows those, and the target\n"
	"chooses among their samples. Press ? for the keys.\n",

	.examples =
	"  kstrobe top\n"
	"  kstrobe top -p 1234 --off-cpu --last 1m\n"
	"  kstrobe top kstrobe.data\n",

	.length = 10 * NSEC_PER_SEC,
	.group = KSTROBE_GROUP_PROCESS,
	.child_flags = CHILD_NO_TERMINAL,
	.prepare = prepare,
	.show = show,
};

static int run(int argc, char **argv)
{
	return watching_run(&watcher, argc, argv);
}
#endif

const struct subcommand top_subcommand = {
	.name = "top",
	.summary = "watch in the terminal",
	.run = run,
};
