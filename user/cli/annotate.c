// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe annotate: shows one function's samples by source line and by instruction. */
#include <sys/stat.h>
#include <unistd.h>

#include "annotate/print.h"
#include "cli/reading.h"

#ifdef KSTROBE_RECORD_ONLY
static int run(int argc, char **argv)
{
	say("this build is only for recording; annotate the capture on another machine, with --symfs");
	return EXIT_FAILURE;
}
#else
#define DEFAULT_LISTINGS 5

enum { OPT_ONLY = FIRST_LONG_OPTION, OPT_SOURCE_DIR, OPT_OBJDUMP };

struct annotating {
	struct reading reading;
	struct kstrobe_annotate_opts opts;
	struct text_list source_dirs;
};

static const char *take(void *context, int option, char *text)
{
	struct annotating *annotating = context;
	struct kstrobe_annotate_opts *opts = &annotating->opts;
	struct stat status;

	switch (option) {
	case 'n':
		return parse_count(text, &opts->max_listings) ? NULL : WANT_NUMBER;
	case 'k':
		opts->vmlinux = text;
		return !stat(text, &status) && S_ISREG(status.st_mode) ? NULL : "a file that exists";
	case OPT_ONLY:
		opts->shows_lines = !strcmp(text, "lines");
		opts->shows_instructions = !strcmp(text, "instructions");
		return opts->shows_lines || opts->shows_instructions ? NULL : "lines or instructions";
	case OPT_SOURCE_DIR:
		if (stat(text, &status) || !S_ISDIR(status.st_mode))
			return "a directory that exists";
		return kstrobe_array_push(&annotating->source_dirs, text) ? WANT_MEMORY : NULL;
	default:
		opts->objdump = text;
		return NULL;
	}
}

static int parse(struct annotating *annotating, int argc, char **argv)
{
	static const struct option options[] = {
		{ "only", required_argument, NULL, OPT_ONLY },
		{ "copies", required_argument, NULL, 'n' },
		{ "source-dir", required_argument, NULL, OPT_SOURCE_DIR },
		{ "vmlinux", required_argument, NULL, 'k' },
		{ "objdump", required_argument, NULL, OPT_OBJDUMP },
		{ NULL },
	};
	struct filters *filters = &annotating->reading.filters;
	const struct option_group groups[] = {
		{ .options = options, .take = take, .context = annotating, .help =
		  "\nWhat to show\n"
		  "      --only PART        lines or instructions\n"
		  "  -n, --copies N         the instructions of so many copies of the function (5)\n"
		  "      --source-dir DIR   where the sources are now; may be repeated\n"
		  "  -k, --vmlinux FILE     the recorded kernel, uncompressed\n"
		  "      --objdump PROGRAM  the disassembler (the objdump of the code's machine)\n" },
		filters_target_group(filters), filters_stack_group(filters), filters_naming_group(filters),
		{ NULL },
	};
	const struct syntax syntax = {
		.usage =
		"usage: kstrobe annotate [OPTION]... FUNCTION [CAPTURE]...\n"
		"\n"
		"Shows where a function's samples lie in the captures (" DEFAULT_CAPTURE "), by source\n"
		"line and by instruction.\n",

		.examples =
		"  kstrobe annotate parse_request\n"
		"  kstrobe annotate --only lines hot board.kstrobe --symfs ~/sysroot --source-dir ~/src\n"
		"  kstrobe annotate tcp_sendmsg -k ~/linux/vmlinux\n",

		.groups = groups,
	};

	return options_parse(&syntax, argc, argv);
}

/* A method may have a name such as Buffer.data, so the file must exist too. */
static bool is_capture(const char *word)
{
	const char *format = kstrobe_format_for_path(word);

	return format && !strcmp(format, "capture") && !access(word, F_OK);
}

static int show(struct annotating *annotating, int nr_words, char **words)
{
	struct kstrobe_annotate_opts *opts = &annotating->opts;
	struct reading *reading = &annotating->reading;
	int status, nr_tables;

	if (!nr_words) {
		say("name a function; 'kstrobe report' lists them");
		return EXIT_USAGE;
	}
	if (is_capture(words[0])) {
		say("%s is a capture; name the function first, as in 'kstrobe annotate FUNCTION %s'", words[0], words[0]);
		return EXIT_USAGE;
	}
	status = filters_finish(&reading->filters);
	if (!status)
		status = reading_load(reading, (const char *const *)words + 1, nr_words - 1, &reading->profiles[0]);
	if (status)
		return status;
	if (kstrobe_array_push(&annotating->source_dirs, NULL))
		return fail(NULL);

	opts->function = words[0];
	opts->symfs = reading->filters.opts.symfs;
	opts->debug_dirs = reading->filters.opts.debug_dirs;
	opts->source_dirs = annotating->source_dirs.at;
	nr_tables = kstrobe_annotate(reading->profiles[0], opts, stdout);
	if (nr_tables < 0)
		return fail(NULL);
	return nr_tables ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
	struct annotating annotating = {
		.opts = { .shows_lines = true, .shows_instructions = true, .max_listings = DEFAULT_LISTINGS },
	};
	int status = parse(&annotating, argc, argv);

	if (status == OPTIONS_OK)
		status = show(&annotating, argc - optind, argv + optind);
	kstrobe_profile_destroy(annotating.reading.profiles[0]);
	filters_deinit(&annotating.reading.filters);
	free(annotating.source_dirs.at);
	return status;
}
#endif

const struct subcommand annotate_subcommand = {
	.name = "annotate",
	.summary = "show a function's samples by line and by instruction",
	.run = run,
};
