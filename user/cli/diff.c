// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe diff: compares two profiles. */
#include "cli/outfile.h"
#include "cli/reading.h"

static const struct option options[] = { { "rows", required_argument, NULL, 'n' }, { NULL } };

static const char *take(void *context, int option, char *text)
{
	return parse_count(text, &((struct outputs *)context)->opts.rows) ? NULL : WANT_NUMBER;
}

static int show(struct reading *reading)
{
	static const char *const usual[] = { DEFAULT_CAPTURE OLD_SUFFIX, DEFAULT_CAPTURE };
	const char *const *paths = reading->nr_paths ? reading->paths : usual;
	int status;

	if (reading->nr_paths && reading->nr_paths != 2) {
		say("give two files, or none; try 'kstrobe diff --help'");
		return EXIT_USAGE;
	}
	status = reading_load(reading, paths, 1, &reading->profiles[0]) ?:
		 reading_load(reading, paths + 1, 1, &reading->profiles[1]);
	reading->outputs.opts.baseline = reading->profiles[0];
	return status ?: outputs_write(&reading->outputs, reading->profiles[1]);
}

static const struct reader reader = {
	"usage: kstrobe diff [OPTION]... [BEFORE AFTER]\n"
	"\n"
	"Compares two captures or files of folded stacks, each as shares of its own total;\n"
	"by default, the last two recordings. It prints the functions that changed most, or\n"
	"draws FILE.svg, in which red has grown and blue has shrunk.\n",

	"  kstrobe diff\n"
	"  kstrobe diff old.kstrobe new.kstrobe -o change.svg\n",

	"text",
	{ options, take, NULL, "\nWhat to show\n  -n, --rows N           in the table (20)\n" },
	show,
};

static int run(int argc, char **argv)
{
	return reading_run(&reader, argc, argv);
}

const struct subcommand diff_subcommand = { "diff", "compare two profiles", run };
