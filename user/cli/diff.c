// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe diff: compares two profiles. */
#include "cli/reading.h"
#include "sink/outfile.h"

static const struct option options[] = {
	{ "rows", required_argument, NULL, 'n' },
	{ "sort", required_argument, NULL, FIRST_LONG_OPTION },
	{ NULL },
};

static const char *take(void *context, int option, char *text)
{
	struct outputs *outputs = context;

	if (option == 'n')
		return parse_count(text, &outputs->opts.rows) ? NULL : WANT_NUMBER;
	return outputs_take_order(outputs, text);
}

static bool is_folded(const struct kstrobe_profile *profile)
{
	struct kstrobe_profile_info info = { .size = sizeof(info) };

	return !kstrobe_profile_describe(profile, &info) && !info.wall_start;
}

static int show(struct reading *reading)
{
	static const char *const usual[] = { DEFAULT_CAPTURE KSTROBE_OLD_SUFFIX, DEFAULT_CAPTURE };
	const char *const *paths = reading->nr_paths ? reading->paths : usual;
	size_t i;

	if (reading->nr_paths && reading->nr_paths != 2) {
		say("give two files, or none; try 'kstrobe diff --help'");
		return EXIT_USAGE;
	}
	/* Folded stacks have one event, and -e chooses the capture's event to compare it with. */
	reading->filters.opts.flags |= KSTROBE_LOAD_FOLDED_ANY_EVENT;
	for (i = 0; i < ARRAY_SIZE(reading->profiles); i++) {
		int status = reading_load(reading, paths + i, 1, &reading->profiles[i]);

		if (status)
			return status;
	}
	if (reading->filters.opts.events && is_folded(reading->profiles[0]) &&
	    is_folded(reading->profiles[1])) {
		say("both files are folded stacks, which have no events; -e needs a capture");
		return EXIT_FAILURE;
	}
	reading->outputs.opts.baseline = reading->profiles[0];
	return outputs_write(&reading->outputs, reading->profiles[1]);
}

static const struct reader reader = {
	.usage =
	"usage: kstrobe diff [OPTION]... [BEFORE AFTER]\n"
	"\n"
	"Compares two captures or files of folded stacks, each as shares of its own total;\n"
	"by default, the last two recordings. It prints the functions that changed most, or\n"
	"draws FILE.svg, in which red has grown and blue has shrunk.\n",

	.examples =
	"  kstrobe diff\n"
	"  kstrobe diff old.kstrobe new.kstrobe -o change.svg\n",

	.format = "text",
	.compares = true,
	.group = { .options = options, .take = take,
		   .help = "\nWhat to show\n"
			   "  -n, --rows N           in the table (20)\n"
			   "      --sort self|total  the share whose change orders the functions (self)\n" },
	.show = show,
};

static int run(int argc, char **argv)
{
	return reading_run(&reader, argc, argv);
}

const struct subcommand diff_subcommand = {
	.name = "diff",
	.summary = "compare two profiles",
	.run = run,
};
