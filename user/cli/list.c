// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe list: shows the events that a pattern would match. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>

#include "base/text.h"
#include "cli/cli.h"
#include "cli/parse.h"
#include "elf/needed.h"
#include "event/counter.h"
#include "event/cpu_events.h"
#include "event/finder.h"
#include "runtime/runtime.h"

static const char help[] =
"usage: kstrobe list [-p PID] [PATTERN]... [-- COMMAND]\n"
"\n"
"Shows what 'kstrobe record -e PATTERN' would match, one event to a line. With no pattern,\n"
"it shows perf's counters and timers. A pattern with no prefix is tried on those, on this\n"
"CPU's own events, on tracepoints and on kernel functions. A uprobe with no file is looked\n"
"for in the process or the command, which does not run.\n"
"\n"
"  -p, --pid PID[,PID]    look in the files that these processes have mapped\n"
"\n"
"Examples\n"
"  kstrobe list 'kprobe:vfs_*'\n"
"  kstrobe list 'mem_*'\n"
"  kstrobe list 'tracepoint:sched:*'\n"
"  kstrobe list 'uprobe:/^lzma_.*coder$/' -- xz\n"
"  kstrobe list usdt: -p 1234\n";

/* Prints an event's name that stands for this match alone, and why it would be refused. */
static void print_match(const struct kstrobe_spec *spec, const struct kstrobe_match *match)
{
	bool has_suffix = match->symbol && match->symbol[kstrobe_plain_length(match->symbol)];

	printf("%s:", kstrobe_spec_prefix(spec));
	kstrobe_text_write(match->file ?: "", stdout);
	fputs(match->file ? ":" : "", stdout);
	kstrobe_text_write(has_suffix ? match->symbol : match->name, stdout);
	if (match->offset)
		printf("+%#" PRIx64, match->offset);
	if (match->arguments && *match->arguments && !match->objection) {
		fputs("  # ", stdout);
		kstrobe_text_write(match->arguments, stdout);
	}
	fputs(match->objection ? "  # refused: " : "", stdout);
	kstrobe_text_write(match->objection ?: "", stdout);
	putchar('\n');
}

static int list_probes(struct kstrobe_finder *finder, const char *text)
{
	struct kstrobe_matches matches = { 0 };
	struct kstrobe_spec spec;
	int error;
	size_t i;

	if (!text)
		return -ENOMEM;
	error = kstrobe_spec_init(&spec, text);
	if (!error)
		error = kstrobe_find(finder, &spec, &matches);
	for (i = 0; i < matches.nr && !error; i++)
		print_match(&spec, &matches.at[i]);
	free(matches.at);
	kstrobe_spec_deinit(&spec);
	return error;
}

/* Prints @name if it fits. Returns the number of lines printed. */
static size_t list_name(const struct kstrobe_pattern *pattern, const char *name)
{
	if (!kstrobe_pattern_fit(pattern, name))
		return 0;
	puts(name);
	return 1;
}

static size_t list_counters(const struct kstrobe_pattern *pattern)
{
	static const char *const others[] = {
		KSTROBE_OFF_CPU_NAME, KSTROBE_HEAP_NAME, KSTROBE_HEAP_LIVE_NAME, KSTROBE_HEAP_RESIDENT_NAME,
	};
	struct kstrobe_counter counter;
	size_t i, count = 0;

	for (i = 0; kstrobe_counter_get(i, &counter); i++)
		count += list_name(pattern, counter.name);
	for (i = 0; i < ARRAY_SIZE(others); i++)
		count += list_name(pattern, others[i]);
	return count;
}

static size_t list_cpu_events(const struct kstrobe_pattern *pattern)
{
	struct kstrobe_strings names = { 0 };
	size_t i, count = 0;

	if (kstrobe_cpu_events_list(&names))
		say("warning: %s", kstrobe_last_error());
	for (i = 0; i < names.copies.nr; i++)
		count += list_name(pattern, kstrobe_strings_get(&names, i));
	kstrobe_strings_deinit(&names);
	return count;
}

/* If nothing matches, the last search has the error to show. */
static int list_anything(struct kstrobe_finder *finder, const char *text)
{
	bool has_target = finder->files.nr || finder->unread_processes.nr;
	struct kstrobe_pattern pattern;
	int error = kstrobe_pattern_init(&pattern, text);
	size_t found;

	if (error)
		return error;
	found = list_counters(&pattern);
	found += list_cpu_events(&pattern);
	kstrobe_pattern_deinit(&pattern);
	found += !list_probes(finder, kstrobe_finder_keep(finder, "tracepoint:%s", text));
	error = list_probes(finder, kstrobe_finder_keep(finder, "kprobe:%s", text));
	found += !error;
	if (has_target)
		error = list_probes(finder, kstrobe_finder_keep(finder, "uprobe:%s", text));
	return found ? 0 : error;
}

static int list(struct kstrobe_finder *finder, const char *text)
{
	enum kstrobe_form family = kstrobe_spec_family(text);
	int length = (int)strcspn(text, ":");

	if (family == KSTROBE_FORM_COUNTER || family == KSTROBE_FORM_OFF_CPU || family == KSTROBE_FORM_HEAP || text[0] == '/' ||
	    kstrobe_starts_with(text + length, "::"))
		return list_anything(finder, text);
	/* A prefix alone stands for all of its kind. */
	if (!text[length] || !text[length + 1])
		text = kstrobe_finder_keep(finder, "%.*s:*", length, text);
	return list_probes(finder, text);
}

static int add_command(struct kstrobe_finder *finder, const char *name)
{
	struct kstrobe_strings paths = { 0 };
	char *path = NULL;
	int error = kstrobe_find_program(name, &path);
	size_t i;

	if (error)
		say("%s: %s", name, error == -ENOENT ? "command not found" : strerror(-error));
	else
		error = kstrobe_needed_files(path, &(struct kstrobe_needed_opts) {
			.find_launcher = kstrobe_runtime_launcher }, &paths);
	for (i = 0; i < paths.copies.nr && !error; i++)
		error = kstrobe_finder_add_file(finder, kstrobe_strings_get(&paths, i));
	kstrobe_strings_deinit(&paths);
	free(path);
	return error ? EXIT_FAILURE : 0;
}

static int add_processes(struct kstrobe_finder *finder, const char *text)
{
	struct id_list ids = { 0 };
	int status = parse_ids(text, &ids) ? 0 : EXIT_USAGE;
	size_t i;

	if (status)
		say("-p takes ids, such as 1234,5678, not '%s'", text);
	for (i = 0; i < ids.nr && !status; i++)
		status = kstrobe_finder_add_process(finder, ids.at[i]) ? fail(NULL) : 0;
	free(ids.at);
	return status;
}

static int list_all(struct kstrobe_finder *finder, int argc, char **argv)
{
	static const struct option options[] = {
		{ "pid", required_argument, NULL, 'p' },
		{ "help", no_argument, NULL, 'h' },
		{ NULL, 0, NULL, 0 },
	};
	char **command = split_command(&argc, argv);
	int option, status = command ? add_command(finder, command[0]) : 0;

	while (!status && (option = getopt_long(argc, argv, ":p:h", options, NULL)) != -1) {
		if (option == 'h')
			return fputs(help, stdout) < 0;
		status = option == 'p' ? add_processes(finder, optarg) :
					 bad_option("list", option, argv);
	}
	if (status)
		return status;

	if (optind == argc) {
		list_counters(&(struct kstrobe_pattern) { .text = "*", .is_glob = true });
		say("for probes, give a pattern, such as %s",
		    "'kprobe:vfs_*', 'tracepoint:sched:*' or 'uprobe:libc:mem*'");
	}
	for (; optind < argc; optind++) {
		if (list(finder, argv[optind]))
			status = fail(NULL);
	}
	return status;
}

static int run_list(int argc, char **argv)
{
	struct kstrobe_finder finder = { 0 };
	int status = list_all(&finder, argc, argv);

	kstrobe_finder_deinit(&finder);
	return status;
}

const struct subcommand list_subcommand = {
	.name = "list",
	.summary = "show the events, functions and tracepoints that a pattern matches",
	.run = run_list,
};
