// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe report: shows, merges and converts what was recorded earlier. */
#include "cli/reading.h"
#include "output/view.h"

enum {
	OPT_SORT = FIRST_LONG_OPTION, OPT_TREE, OPT_CALLERS, OPT_INVERT, OPT_BUSIEST, OPT_INTERVAL,
	OPT_PROCESSES, OPT_HIDE_INTERPRETER, OPT_SLOW, OPT_SLOWEST,
};

static const struct option options[] = {
	{ "rows", required_argument, NULL, 'n' },
	{ "sort", required_argument, NULL, OPT_SORT },
	{ "tree", no_argument, NULL, OPT_TREE },
	{ "callers", required_argument, NULL, OPT_CALLERS },
	{ "invert", no_argument, NULL, OPT_INVERT },
	{ "busiest", no_argument, NULL, OPT_BUSIEST },
	{ "interval", required_argument, NULL, OPT_INTERVAL },
	{ "processes", no_argument, NULL, OPT_PROCESSES },
	{ "hide-interpreter", no_argument, NULL, OPT_HIDE_INTERPRETER },
	{ "slow", required_argument, NULL, OPT_SLOW },
	{ "slowest", required_argument, NULL, OPT_SLOWEST },
	{ NULL },
};

static const char *take(void *context, int option, char *text)
{
	struct outputs *outputs = context;
	struct kstrobe_write_opts *opts = &outputs->opts;

	switch (option) {
	case 'n':
		return parse_count(text, &opts->rows) ? NULL : WANT_NUMBER;
	case OPT_SORT:
		return outputs_take_order(context, text);
	case OPT_CALLERS:
		/* A name that was copied from a report may end in a suffix such as _[k]. */
		if (strlen(text) > 4 && kstrobe_starts_with(text + strlen(text) - 4, "_["))
			text[strlen(text) - 4] = '\0';
		opts->callers_of = text;
		return NULL;
	case OPT_TREE:
	case OPT_INVERT:
		opts->flags |= option == OPT_TREE ? KSTROBE_WRITE_TREE : KSTROBE_WRITE_INVERTED;
		return NULL;
	case OPT_SLOW:
		opts->flags |= KSTROBE_WRITE_SLOWEST;
		return parse_duration(text, &outputs->slow) ? NULL : WANT_TIME;
	case OPT_SLOWEST:
		opts->flags |= KSTROBE_WRITE_SLOWEST;
		if (!parse_count(text, &outputs->slowest))
			return WANT_NUMBER;
		if (!opts->rows && outputs->slowest > KSTROBE_DEFAULT_ROWS)
			opts->rows = outputs->slowest;
		return NULL;
	case OPT_PROCESSES:
		opts->flags |= KSTROBE_WRITE_PROCESSES;
		return NULL;
	case OPT_HIDE_INTERPRETER:
		opts->flags |= KSTROBE_WRITE_NO_INTERPRETER;
		return NULL;
	default:
		opts->flags |= KSTROBE_WRITE_BUSIEST;
		return option == OPT_BUSIEST || parse_duration(text, &opts->interval) ? NULL :
		       WANT_TIME;
	}
}

static const struct reader reader = {
	.usage =
	"usage: kstrobe report [OPTION]... [FILE]...\n"
	"\n"
	"Adds up captures, pprof files or folded stacks (" DEFAULT_CAPTURE "; - is standard input).\n"
	"Without -o, it prints the top functions and stacks.\n",

	.examples =
	"  kstrobe report --tree\n"
	"  kstrobe report --callers malloc --time 2s-5s\n"
	"  kstrobe report board.kstrobe --symfs ~/sysroot -o board.html\n"
	"  kstrobe report web-*.kstrobe --group cgroup -o day.pb.gz\n",

	.format = "text",
	.shapes_frames = true,
	.group = { .options = options, .take = take, .help =
	  "\nWhat to show\n"
	  "  -n, --rows N           in a table (20)\n"
	  "      --sort self|total  the order of the functions (self)\n"
	  "      --tree             a call tree\n"
	  "      --callers FN       the callers of a function; also in SVG and folded stacks\n"
	  "      --invert           the callers of every leaf; also in those formats\n"
	  "      --hide-interpreter a script's frames without its interpreter's; likewise\n"
	  "      --busiest          the intervals with the most samples\n"
	  "      --interval TIME    their length (about a hundredth of the whole)\n"
	  "      --processes        each process's start, end and CPU time\n"
	  "      --slow TIME        only the calls that took so long, and what happened inside them\n"
	  "      --slowest N        likewise, for the N slowest calls\n" },
	.show = reading_convert,
};

static int run(int argc, char **argv)
{
	return reading_run(&reader, argc, argv);
}

const struct subcommand report_subcommand = {
	.name = "report",
	.summary = "show, merge or convert captures",
	.run = run,
};
