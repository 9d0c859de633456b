// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the subcommand. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/caller.h"
#include "cli/cli.h"
#include "event/pattern.h"

static const struct subcommand *const subcommands[] = {
	&record_subcommand,
	&report_subcommand,
	&script_subcommand,
	&diff_subcommand,
	&annotate_subcommand,
	&stacks_subcommand,
	&top_subcommand,
	&serve_subcommand,
	&list_subcommand,
	&probe_check_subcommand,
	&table_subcommand,
	&doctor_subcommand,
};

static void usage(FILE *to)
{
	size_t i;

	fputs("usage: kstrobe SUBCOMMAND [OPTION]...\n       kstrobe --version\n\n", to);
	for (i = 0; i < ARRAY_SIZE(subcommands); i++)
		fprintf(to, "  %-12s %s\n", subcommands[i]->name, subcommands[i]->summary);
	fputs("\n'kstrobe SUBCOMMAND --help' lists its options.\n", to);
}

static void warn(const char *message, void *context)
{
	say("warning: %s", message);
}

static void notice(const char *message, void *context)
{
	say("%s", message);
}

static int run(int argc, char **argv)
{
	struct kstrobe_nearest nearest;
	size_t i;

	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--version")) {
		printf("kstrobe %s\n", kstrobe_version());
		return EXIT_SUCCESS;
	}
	for (i = 0; i < ARRAY_SIZE(subcommands); i++) {
		if (!strcmp(argv[1], subcommands[i]->name))
			return subcommands[i]->run(argc - 1, argv + 1);
	}
	kstrobe_nearest_init(&nearest, argv[1]);
	for (i = 0; i < ARRAY_SIZE(subcommands); i++)
		kstrobe_nearest_offer(&nearest, subcommands[i]->name);
	say("there is no subcommand '%s'%s", argv[1], nearest.nr ? kstrobe_nearest_hint(&nearest) : "; try 'kstrobe --help'");
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status;

#ifdef M_MMAP_THRESHOLD
	/* glibc would raise it, and then copy the arrays that grow, and keep what they leave. */
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
	/* Batches of samples come and go, and their pages would otherwise be faulted in anew each time. */
	mallopt(M_TRIM_THRESHOLD, 1 << 20);
	/* The threads seldom allocate at once, and each arena of their own would keep its own free memory. */
	mallopt(M_ARENA_MAX, 1);
#endif
	kstrobe_set_warning_handler(warn, NULL);
	kstrobe_set_notice_handler(notice, NULL);
	caller_own_files();
	if (isatty(STDERR_FILENO))
		kstrobe_set_progress_handler(show_progress_bar, NULL);
	status = run(argc, argv);
	if ((fflush(stdout) || ferror(stdout)) && !status) {
		say("cannot write to standard output: %s", strerror(errno));
		status = EXIT_FAILURE;
	}
	messages_finish();
	return status;
}
