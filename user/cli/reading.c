// SPDX-License-Identifier: GPL-2.0-only
/* What the subcommands that turn files into outputs have in common. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/reading.h"
#include "output/format.h"
#include "sink/outfile.h"

/* After a crash, the file that the user wants is not the one that has the name. */
static void mention_part(const char *path)
{
	char part[PATH_MAX + sizeof(KSTROBE_PART_SUFFIX)];
	struct stat whole, unfinished;

	snprintf(part, sizeof(part), "%s" KSTROBE_PART_SUFFIX, path);
	if (!stat(path, &whole) && !stat(part, &unfinished) &&
	    unfinished.st_mtime >= whole.st_mtime)
		say("a later recording, which has not finished, is in %s", part);
}

bool reading_has_lines(const struct kstrobe_profile *profile)
{
	size_t i;

	for (i = 0; i < profile->frames.copies.nr; i++) {
		if (kstrobe_profile_get_frame(profile, i)->line)
			return true;
	}
	return false;
}

int reading_load(const struct reading *reading, const char *const *paths, size_t nr,
		 struct kstrobe_profile **profile)
{
	const struct kstrobe_load_opts *opts = &reading->filters.opts;
	static const char *const usual[] = { DEFAULT_CAPTURE };
	const char *const *inputs = nr ? paths : usual;
	struct kstrobe_profile_info info = { .size = sizeof(info) };
	size_t i, nr_inputs = MAX(nr, 1);

	for (i = 0; i < nr_inputs; i++) {
		if (outputs_check_input(&reading->outputs, inputs[i]))
			return EXIT_USAGE;
		mention_part(inputs[i]);
	}
	if (kstrobe_profile_load(inputs, nr_inputs, opts, profile))
		return fail(!nr && access(usual[0], F_OK) ?
			    "name a capture, or make one with 'kstrobe record'" : NULL);
	if (kstrobe_profile_describe(*profile, &info))
		return fail(NULL);
	if (opts->symfs || opts->debug_dirs)
		say("found copies of %" PRIu64 " of the %" PRIu64 " files that %s", info.nr_copies,
		    info.nr_files, "the samples pass through");
	if (!info.samples)
		say("%s has no samples%s", nr > 1 ? "the input" : inputs[0],
		    filters_are_set(&reading->filters) ? " that pass the filters" : "");
	if (!info.samples && (opts->from || opts->until))
		say("--time was read as %s", opts->flags & KSTROBE_LOAD_TIMESTAMPS ?
		    "timestamps; for a range from the start, write FROM-UNTIL" :
		    "a range from the start, so the recording may be shorter than that; for timestamps, write FROM,UNTIL");
	if (info.samples && reading->outputs.opts.flags & KSTROBE_WRITE_LINES && !reading_has_lines(*profile))
		say("no frame has a source line; build with -g, or give the debug files with --debug-dir");
	return 0;
}

int reading_convert(struct reading *reading)
{
	int status =
		reading_load(reading, reading->paths, reading->nr_paths, &reading->profiles[0]);

	if (status)
		return status;
	return outputs_write(&reading->outputs, reading->profiles[0]);
}

static int prepare(const struct reader *reader, struct reading *reading)
{
	struct kstrobe_load_opts *opts = &reading->filters.opts;
	struct outputs *outputs = &reading->outputs;
	int status;
	size_t i;

	if (!outputs->nr) {
		const struct kstrobe_output standard = { .path = "-" };

		if (!outputs->format)
			outputs->format = reader->format;
		if (kstrobe_array_push(outputs, standard))
			return fail(NULL);
	}
	if (outputs_choose_formats(outputs, reader->format))
		return EXIT_USAGE;
	for (i = 0; i < outputs->nr; i++) {
		if (kstrobe_format_shows_time(outputs->at[i].format) ||
		    outputs->opts.flags & KSTROBE_WRITE_WITH_TIME)
			opts->flags |= KSTROBE_LOAD_EACH_SAMPLE;
		if (kstrobe_format_shows_fields(outputs->at[i].format))
			opts->flags |= KSTROBE_LOAD_FIELDS;
	}
	if (reader->compares) {
		bool has_paths = reading->nr_paths == 2;

		outputs->opts.baseline_name = has_paths ? reading->paths[0] : DEFAULT_CAPTURE KSTROBE_OLD_SUFFIX;
		outputs->opts.name = has_paths ? reading->paths[1] : DEFAULT_CAPTURE;
	}
	opts->by = outputs->by;
	opts->weight = outputs->weight;
	opts->slow = outputs->slow;
	opts->slowest = outputs->slowest;
	if (!outputs->opts.rows && outputs->slowest > KSTROBE_DEFAULT_ROWS)
		outputs->opts.rows = outputs->slowest;
	status = filters_finish(&reading->filters);
	if (status)
		return status;
	return outputs_check(outputs);
}

static const char *take_frame_option(void *context, int option, char *text)
{
	static const uint64_t flags[] = {
		KSTROBE_WRITE_BY_LIBRARY, KSTROBE_WRITE_NO_INLINED, KSTROBE_WRITE_FULL_NAMES,
	};
	struct kstrobe_write_opts *opts = context;

	opts->flags |= flags[option - FIRST_LONG_OPTION];
	return NULL;
}

static struct option_group frames_group(const struct reader *reader, struct kstrobe_write_opts *opts)
{
	static const struct option options[] = {
		{ "by-library", no_argument, NULL, FIRST_LONG_OPTION },
		{ "hide-inlined", no_argument, NULL, FIRST_LONG_OPTION + 1 },
		{ "full-names", no_argument, NULL, FIRST_LONG_OPTION + 2 },
		{ NULL },
	};

	if (!reader->shapes_frames && !reader->compares)
		return (struct option_group) { NULL };
	return (struct option_group) { .options = options, .take = take_frame_option, .context = opts, .help =
		"      --by-library       libraries in place of their functions\n"
		"      --hide-inlined     count inlined frames as the functions that hold them\n"
		"      --full-names       keep the long argument lists in C++ and Rust names\n" };
}

int reading_run(const struct reader *reader, int argc, char **argv)
{
	struct reading reading = { .outputs.are_of_difference = reader->compares };
	const struct option_group groups[] = {
		outputs_group(&reading.outputs), filters_target_group(&reading.filters),
		filters_stack_group(&reading.filters), filters_naming_group(&reading.filters),
		{
			.options = reader->group.options,
			.take = reader->group.take,
			.context = &reading.outputs,
			.help = reader->group.help,
		},
		frames_group(reader, &reading.outputs.opts),
		{ NULL },
	};
	const struct syntax syntax = {
		.usage = reader->usage, .examples = reader->examples, .groups = groups,
	};
	int status = options_parse(&syntax, argc, argv);

	reading.paths = (const char *const *)argv + optind;
	reading.nr_paths = argc - optind;
	if (status == OPTIONS_OK) {
		status = prepare(reader, &reading);
		if (!status)
			status = reader->show(&reading);
	}
	kstrobe_profile_destroy(reading.profiles[0]);
	kstrobe_profile_destroy(reading.profiles[1]);
	filters_deinit(&reading.filters);
	free(reading.outputs.at);
	return status;
}
