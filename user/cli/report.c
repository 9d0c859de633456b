// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe report and kstrobe diff: show stacks that were recorded earlier. */
#include <getopt.h>

#include "cli/outputs.h"
#include "profile/profile.h"

#define FILTER_HELP \
"      --match REGEX    only stacks with a frame or a thread whose name matches\n" \
"      --exclude REGEX  none of those\n"

static const char report_help[] =
"usage: kstrobe report [OPTION]... FILE...\n"
"\n"
"Adds up files of folded stacks, from kstrobe or another tool, and prints the top\n"
"functions and stacks. A FILE of - is standard input.\n"
"\n"
"  -o, --output FILE    write FILE.svg, .folded or .txt instead; may be repeated\n"
"      --format NAME    " FORMAT_NAMES ", for stdout or a file with another name\n"
FILTER_HELP
"\n"
"  kstrobe report monday.folded tuesday.folded -o both.svg\n"
"  kstrobe report --match '^malloc$' out.folded\n";

static const char diff_help[] =
"usage: kstrobe diff [OPTION]... BEFORE AFTER\n"
"\n"
"Compares two files of folded stacks, each as shares of its own total, and prints\n"
"the functions that changed most. In the flame graph, red has grown and blue shrunk.\n"
"\n"
"  -o, --output FILE    write FILE.svg or .txt instead; may be repeated\n"
"      --format NAME    svg or text, for stdout or a file with another name\n"
FILTER_HELP
"\n"
"  kstrobe diff old.folded new.folded -o change.svg\n";

enum { OPT_FORMAT = 256, OPT_MATCH, OPT_EXCLUDE };

struct request {
	struct outputs outputs;
	struct kstrobe_load_opts load;
	const char *const *paths;
	size_t nr_paths;
};

static int take_option(struct request *request, int option)
{
	if (option == OPT_MATCH || option == OPT_EXCLUDE) {
		*(option == OPT_MATCH ? &request->load.match : &request->load.exclude) = optarg;
	} else if (option == OPT_FORMAT && !outputs_take_format(&request->outputs, optarg)) {
		say("--format takes " FORMAT_NAMES ", not '%s'", optarg);
		return EXIT_USAGE;
	} else if (option == 'o' &&
		   kstrobe_array_push(&request->outputs, (struct output) { optarg })) {
		return fail(NULL);
	}
	return OPTIONS_OK;
}

/* Returns OPTIONS_OK or an exit status. */
static int parse(struct request *request, int argc, char **argv, const char *help)
{
	static const struct option long_options[] = {
		{ "output", required_argument, NULL, 'o' },
		{ "format", required_argument, NULL, OPT_FORMAT },
		{ "match", required_argument, NULL, OPT_MATCH },
		{ "exclude", required_argument, NULL, OPT_EXCLUDE },
		{ "help", no_argument, NULL, 'h' },
		{ NULL, 0, NULL, 0 },
	};
	struct outputs *outputs = &request->outputs;
	int option, status = OPTIONS_OK;

	*request = (struct request) {
		.outputs.opts.size = sizeof(outputs->opts), .load.size = sizeof(request->load),
	};
	while (status == OPTIONS_OK && (option = getopt_long(argc, argv, ":o:h", long_options,
							     NULL)) != -1) {
		if (option == '?' || option == ':')
			return bad_option(argv[0], option, argv);
		if (option == 'h')
			return fputs(help, stdout) < 0;
		status = take_option(request, option);
	}
	request->paths = (const char *const *)argv + optind;
	request->nr_paths = argc - optind;
	if (status != OPTIONS_OK)
		return status;

	if (!outputs->nr) {
		outputs->format = outputs->format ?: "text";
		if (kstrobe_array_push(outputs, (struct output) { "-" }))
			return fail(NULL);
	}
	return outputs_choose_formats(outputs) ?: outputs_check(outputs) ?: OPTIONS_OK;
}

static int load(const struct request *request, size_t first, size_t nr,
		struct kstrobe_profile **profile)
{
	if (kstrobe_profile_load(request->paths + first, nr, &request->load, profile))
		return fail(NULL);
	if (!kstrobe_profile_samples(*profile))
		say("%s has no samples%s", nr > 1 ? "the input" : request->paths[first],
		    request->load.match || request->load.exclude ? " that pass the filters" : "");
	return 0;
}

static int report(struct request *request, struct kstrobe_profile **profiles)
{
	if (!request->nr_paths) {
		say("give at least one file of folded stacks; try 'kstrobe report --help'");
		return EXIT_USAGE;
	}
	return load(request, 0, request->nr_paths, &profiles[0]) ?:
	       outputs_write(&request->outputs, profiles[0]);
}

static int diff(struct request *request, struct kstrobe_profile **profiles)
{
	int status;

	if (request->nr_paths != 2) {
		say("give two files of folded stacks; try 'kstrobe diff --help'");
		return EXIT_USAGE;
	}
	status = load(request, 0, 1, &profiles[0]) ?: load(request, 1, 1, &profiles[1]);
	request->outputs.opts.baseline = profiles[0];
	return status ?: outputs_write(&request->outputs, profiles[1]);
}

static int run(int argc, char **argv, const char *help,
	       int (*show)(struct request *request, struct kstrobe_profile **profiles))
{
	struct kstrobe_profile *profiles[2] = { NULL, NULL };
	struct request request;
	int status = parse(&request, argc, argv, help);

	if (status == OPTIONS_OK)
		status = show(&request, profiles);
	kstrobe_profile_destroy(profiles[0]);
	kstrobe_profile_destroy(profiles[1]);
	free(request.outputs.at);
	return status;
}

static int run_report(int argc, char **argv)
{
	return run(argc, argv, report_help, report);
}

static int run_diff(int argc, char **argv)
{
	return run(argc, argv, diff_help, diff);
}

const struct subcommand report_subcommand = {
	"report", "show or merge folded stacks", run_report,
};

const struct subcommand diff_subcommand = {
	"diff", "compare two sets of folded stacks", run_diff,
};
