// SPDX-License-Identifier: GPL-2.0-only
/* The options that say when "kstrobe record" writes its outputs, and the sink that they set up. */
#include <errno.h>
#include <inttypes.h>

#include "cli/saving.h"
#include "uapi/kstrobe.h"

#define LEAST_INTERVAL	(100 * NSEC_PER_MSEC)
#define LEAST_SIZE	4096

enum {
	OPT_MAX_SIZE = FIRST_LONG_OPTION, OPT_ROTATE, OPT_KEEP, OPT_LAST, OPT_SAVE_ON,
	OPT_SAVE_ON_CPU,
};

static const char *take(void *context, int option, char *text)
{
	struct saving *saving = context;
	uint64_t *time = option == OPT_ROTATE ? &saving->opts.interval : &saving->opts.window;

	switch (option) {
	case OPT_MAX_SIZE:
		return parse_size(text, &saving->opts.max_size) && saving->opts.max_size >= LEAST_SIZE ?
		       NULL : "a size of 4K or more";
	case OPT_KEEP:
		return parse_count(text, &saving->opts.keep) ? NULL : WANT_NUMBER;
	case OPT_SAVE_ON:
		return kstrobe_array_push(&saving->probes, text) ? WANT_MEMORY : NULL;
	case OPT_SAVE_ON_CPU:
		if (kstrobe_ends_with(text, "%"))
			text[strlen(text) - 1] = '\0';
		return parse_count(text, &saving->opts.cpu_percent) ? NULL :
		       "a percentage of one CPU, such as 80";
	default:
		return parse_duration(text, time) && *time >= LEAST_INTERVAL ? NULL :
		       "a time of 100ms or more, such as 60s";
	}
}

struct option_group saving_group(struct saving *saving)
{
	static const struct option options[] = {
		{ "max-size", required_argument, NULL, OPT_MAX_SIZE },
		{ "rotate", required_argument, NULL, OPT_ROTATE },
		{ "keep", required_argument, NULL, OPT_KEEP },
		{ "last", required_argument, NULL, OPT_LAST },
		{ "save-on", required_argument, NULL, OPT_SAVE_ON },
		{ "save-on-cpu", required_argument, NULL, OPT_SAVE_ON_CPU },
		{ NULL },
	};

	return (struct option_group) { .options = options, .take = take, .context = saving, .help =
		"      --max-size SIZE    stop before the capture is larger\n"
		"\nAlways on: each file has its time in its name\n"
		"      --rotate TIME      write a file for each interval, with no gap\n"
		"      --last TIME        hold so much in memory (within --max-size, or 16M), and\n"
		"                         save it on SIGUSR2 and at the end\n"
		"      --save-on PROBE    or when this event is hit; may be repeated\n"
		"      --save-on-cpu PERCENT  or when a second has used this much of one CPU\n"
		"      --keep N           remove all but the newest N files\n" };
}

static bool is_series(const struct saving *saving)
{
	return saving->opts.interval || saving->opts.window;
}

static bool any_output(const struct outputs *outputs, bool (*test)(const struct kstrobe_output *output))
{
	size_t i = 0;

	while (i < outputs->nr && !test(&outputs->at[i]))
		i++;
	return i < outputs->nr;
}

static bool is_standard(const struct kstrobe_output *output)
{
	return !strcmp(output->path, "-");
}

static bool is_made_later(const struct kstrobe_output *output)
{
	return !kstrobe_output_is_capture(output);
}

static const char *find_conflict(const struct saving *saving)
{
	const struct kstrobe_sink_opts *opts = &saving->opts;

	if (opts->interval && opts->window)
		return "give --rotate or --last, not both";
	if (saving->push.size && !saving->push.url)
		return "the options of pushing go with --push URL";
	if (saving->push.url && !*saving->push.url)
		return "give --push once, with a URL";
	if (saving->push.url && opts->window)
		return "--push goes with --rotate or with a single recording, since the saves of --last may overlap";
	if (opts->keep && !saving->outputs.nr)
		return "--keep bounds the files of -o; bound the spool with --push-spool-size";
	if (opts->keep && !is_series(saving))
		return "--keep goes with --rotate or --last";
	if ((opts->cpu_percent || saving->probes.nr) && !opts->window)
		return "--save-on and --save-on-cpu go with --last";
	if (is_series(saving) && any_output(&saving->outputs, is_standard))
		return "a series of files cannot go to standard output; give -o a file's name";
	if (opts->max_size && opts->interval)
		return "--max-size would leave gaps between intervals; bound them with --keep";
	if (opts->max_size && !opts->window && !any_output(&saving->outputs, kstrobe_output_is_capture))
		return "--max-size bounds a capture, and no output is one";
	return NULL;
}

int saving_check(struct saving *saving, struct record_options *options)
{
	saving->outputs.are_of_recording = true;
	saving->outputs.are_pushed = saving->push.url;
	if (outputs_choose_formats(&saving->outputs, "capture"))
		return EXIT_USAGE;
	if (find_conflict(saving)) {
		say("%s", find_conflict(saving));
		return EXIT_USAGE;
	}
	options->recorder.by = saving->outputs.by;
	options->recorder.weight = saving->outputs.weight;
	if (saving->probes.nr)
		options->recorder.flags |= KSTROBE_CONFIG_EXCLUDE_SELF;
	/* What the command prints would corrupt the stream. */
	if (any_output(&saving->outputs, is_standard))
		options->child_flags |= CHILD_OUTPUT_TO_STDERR;
	return 0;
}

/* No output may destroy the command's program, its input, or a file that its arguments name. */
static int check_inputs(const struct outputs *outputs, const struct run *run)
{
	char *const *word = run->options.command;
	int status;

	if (!word)
		return 0;
	status = outputs_check_input(outputs, run->child.path);
	if (!status)
		status = outputs_check_input(outputs, "-");
	while (!status && *++word)
		status = outputs_check_input(outputs, *word);
	return status;
}

static int create_sink(struct saving *saving, struct run *run)
{
	int error = kstrobe_array_push(&saving->probes, NULL);

	saving->opts.size = sizeof(saving->opts);
	saving->opts.outputs = saving->outputs.at;
	saving->opts.nr_outputs = saving->outputs.nr;
	saving->opts.write = &saving->outputs.opts;
	saving->opts.probes = saving->probes.at;
	saving->opts.push = saving->push.url ? &saving->push : NULL;
	if (!error)
		error = kstrobe_sink_create(run->recorder, &saving->opts, &saving->sink);
	if (!error)
		return 0;
	if (error == -ENODATA)
		say("--save-on-cpu needs the samples of a clock; add -e cpu-clock");
	else
		fail(NULL);
	return error == -ENODATA || error == -EDOM || error == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}

int saving_begin(struct saving *saving, struct run *run)
{
	int status = is_series(saving) ? 0 : check_inputs(&saving->outputs, run);

	if (!status)
		status = outputs_check(&saving->outputs);
	if (!status)
		status = create_sink(saving, run);
	return status;
}

/*
 * After a capture has failed, the profile can still go to another output, or be rescued. But once
 * the reader of a pipe has gone, nobody may be left to stop a recording that has no command.
 */
static bool is_worth_going_on(const struct saving *saving, const struct run *run, int error)
{
	bool has_other_output = saving->push.url || any_output(&saving->outputs, is_made_later);

	if (error == -EPIPE)
		return run->options.command && has_other_output;
	return run->options.command || has_other_output;
}

bool saving_work(struct saving *saving, struct run *run)
{
	struct kstrobe_sink_state state = { .size = sizeof(state) };

	if (run->wants_save)
		kstrobe_sink_trigger(saving->sink, "SIGUSR2 came");
	run->wants_save = false;
	if (kstrobe_sink_work(saving->sink, &state)) {
		saving->status = fail("stopping early");
		run->has_failed = true;
		return true;
	}
	saving->next_work = state.next_work;
	if (state.is_full) {
		say("stopping, since the capture has reached %" PRIu64 " bytes (max-size)", saving->opts.max_size);
		return true;
	}
	run->has_failed = state.capture_error && !is_worth_going_on(saving, run, state.capture_error);
	return run->has_failed;
}

int saving_end(struct saving *saving, struct run *run, const struct kstrobe_profile *profile)
{
	if (kstrobe_sink_finish(saving->sink, profile, child_did_not_run(&run->child) ? KSTROBE_SINK_SET_ASIDE : 0))
		return EXIT_FAILURE;
	return saving->status;
}

void saving_deinit(struct saving *saving)
{
	kstrobe_sink_destroy(saving->sink);
	free(saving->probes.at);
	free(saving->outputs.at);
}
