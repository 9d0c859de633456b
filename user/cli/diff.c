// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe diff: compares two profiles. */
#include "cli/gate.h"
#include "cli/reading.h"
#include "output/format.h"
#include "output/functions.h"
#include "sink/outfile.h"

enum { OPT_SORT = FIRST_LONG_OPTION, OPT_ABSOLUTE, OPT_FAIL_ABOVE };

static const struct option options[] = {
	{ "rows", required_argument, NULL, 'n' },
	{ "sort", required_argument, NULL, OPT_SORT },
	{ "absolute", no_argument, NULL, OPT_ABSOLUTE },
	{ "fail-above", required_argument, NULL, OPT_FAIL_ABOVE },
	{ NULL },
};

/* 5, 0.5 or 5% */
static bool parse_points(const char *text, double *points)
{
	const char *digits_end = text + strspn(text, "0123456789.");
	char *end;

	errno = 0;
	*points = strtod(text, &end);
	return !errno && end > text && end == digits_end && (!*end || !strcmp(end, "%"));
}

static const char *take(void *context, int option, char *text)
{
	struct outputs *outputs = context;
	struct kstrobe_write_opts *opts = &outputs->opts;

	switch (option) {
	case 'n':
		return parse_count(text, &opts->rows) ? NULL : WANT_NUMBER;
	case OPT_ABSOLUTE:
		opts->compare |= KSTROBE_COMPARE_ABSOLUTE;
		return NULL;
	case OPT_FAIL_ABOVE:
		opts->compare |= KSTROBE_COMPARE_GATE;
		return parse_points(text, &opts->fail_above) ? NULL : "a number of percentage points, such as 5 or 0.5";
	default:
		return outputs_take_order(outputs, text);
	}
}

/* The noise is estimated from the order of the samples. */
static bool needs_noise(const struct outputs *outputs)
{
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		if (!strcmp(outputs->at[i].format, "json"))
			return true;
	}
	return outputs->opts.compare & KSTROBE_COMPARE_GATE;
}

static int check_options(struct outputs *outputs)
{
	struct kstrobe_write_opts *opts = &outputs->opts;

	if (!(opts->compare & KSTROBE_COMPARE_ABSOLUTE)) {
		if (opts->fail_above < 100)
			return 0;
		say("no share can grow by more than %g points; give a smaller number, or --absolute", opts->fail_above);
		return EXIT_USAGE;
	}
	if (opts->flags & KSTROBE_WRITE_BY_COUNT) {
		say("--absolute does not go with --weight count, since a count of samples depends on their rate");
		return EXIT_USAGE;
	}
	opts->flags |= KSTROBE_WRITE_BY_TIME;
	return 0;
}

/* The outputs come first, so that a job that fails still has them to show. */
static int compare(const struct outputs *outputs, const struct kstrobe_profile *after)
{
	struct kstrobe_view view;
	int status;

	kstrobe_view_init(&view, after, &outputs->opts);
	if (view.compare && (kstrobe_format_check_profile("text", after, &outputs->opts) ||
			     kstrobe_functions_check_changes(&view)))
		return fail(NULL);
	status = outputs_write(outputs, after);
	if (status || !(view.compare & KSTROBE_COMPARE_GATE))
		return status;
	return gate_judge(&view);
}

/* A pprof file has no date either, but it has events. */
static bool is_folded(const struct kstrobe_profile *profile)
{
	return !profile->origin.wall && !profile->events.nr;
}

/* If only one profile had the lines or the libraries that name its frames, every frame would seem to be new. */
static int check_names(const struct reading *reading, const char *const *paths)
{
	const struct kstrobe_profile *before = reading->profiles[0], *after = reading->profiles[1];
	uint64_t flags = reading->outputs.opts.flags;

	if (!before->nr_samples || !after->nr_samples)
		return 0;
	if (flags & KSTROBE_WRITE_BY_LIBRARY && is_folded(before) != is_folded(after)) {
		say("%s has no libraries, since it is folded stacks; leave out --by-library", paths[is_folded(after)]);
		return EXIT_FAILURE;
	}
	if (flags & KSTROBE_WRITE_LINES && reading_has_lines(before) != reading_has_lines(after)) {
		say("%s has no source lines to compare with the other's; leave out --lines", paths[reading_has_lines(before)]);
		return EXIT_FAILURE;
	}
	return 0;
}

/* Except for CPU time, a pprof file has only sums. Each would count as one sample, whose noise hides any growth. */
static int check_counts(const struct kstrobe_profile *profile, const char *path)
{
	size_t i;

	for (i = 0; i < profile->events.nr && !profile->origin.wall; i++) {
		const struct kstrobe_event *event = &profile->events.at[i];

		if (event->nr_samples && !kstrobe_event_is(event, KSTROBE_EVENT_CLOCK) && !kstrobe_event_is_unknown(event)) {
			say("%s does not say how many samples its %s rests on, so --fail-above cannot tell a growth from noise",
			    path, kstrobe_profile_text(profile, event->name));
			return EXIT_FAILURE;
		}
	}
	return 0;
}

static int show(struct reading *reading)
{
	static const char *const usual[] = { DEFAULT_CAPTURE KSTROBE_OLD_SUFFIX, DEFAULT_CAPTURE };
	const char *const *paths = reading->nr_paths ? reading->paths : usual;
	int status = check_options(&reading->outputs);
	size_t i;

	if (status)
		return status;
	if (reading->nr_paths && reading->nr_paths != 2) {
		say("give two files, or none; try 'kstrobe diff --help'");
		return EXIT_USAGE;
	}
	/* Folded stacks have one event, and -e chooses the capture's event to compare it with. */
	reading->filters.opts.flags |= KSTROBE_LOAD_FOLDED_ANY_EVENT;
	if (needs_noise(&reading->outputs))
		reading->filters.opts.flags |= KSTROBE_LOAD_EACH_SAMPLE;
	for (i = 0; i < ARRAY_SIZE(reading->profiles); i++) {
		status = reading_load(reading, paths + i, 1, &reading->profiles[i]);
		if (!status && reading->outputs.opts.compare & KSTROBE_COMPARE_GATE)
			status = check_counts(reading->profiles[i], paths[i]);
		if (status)
			return status;
	}
	if (reading->filters.opts.events && is_folded(reading->profiles[0]) &&
	    is_folded(reading->profiles[1])) {
		say("both files are folded stacks, which have no events; -e needs a capture");
		return EXIT_FAILURE;
	}
	status = check_names(reading, paths);
	if (status)
		return status;
	reading->outputs.opts.baseline = reading->profiles[0];
	return compare(&reading->outputs, reading->profiles[1]);
}

static const struct reader reader = {
	.usage =
	"usage: kstrobe diff [OPTION]... [BEFORE AFTER]\n"
	"\n"
	"Compares two captures, pprof files or files of folded stacks, each as shares of its\n"
	"own total; by default, the last two recordings. It prints the functions that changed\n"
	"most, or draws FILE.svg or FILE.html, in which red has grown and blue has shrunk.\n",

	.examples =
	"  kstrobe diff\n"
	"  kstrobe diff old.kstrobe new.kstrobe -o change.svg\n"
	"  kstrobe diff main.kstrobe branch.kstrobe --absolute --fail-above 5 -o change.json\n",

	.format = "text",
	.compares = true,
	.group = { .options = options, .take = take,
		   .help = "\nWhat to show\n"
			   "  -n, --rows N           in the table (20)\n"
			   "      --sort self|total  the share whose change orders the functions (self)\n"
			   "      --absolute         compare time itself, in percent of BEFORE's total\n"
			   "      --fail-above POINTS  exit with 3 if a function has grown by more than\n"
			   "                         this, and by more than the noise of sampling\n" },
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
