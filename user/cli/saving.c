// SPDX-License-Identifier: GPL-2.0-only
/* When "kstrobe record" writes its outputs: at the end, at each interval, or on a trigger. */
#include <errno.h>
#include <inttypes.h>

#include "cli/saving.h"
#include "output/format.h"
#include "record/recorder.h"
#include "uapi/kstrobe.h"

#define LEAST_INTERVAL	(100 * NSEC_PER_MSEC)
#define LEAST_SIZE	4096
#define WINDOW_SIZE	(16 << 20)
/* A flight recorder's window moves on in steps of this part of it. */
#define WINDOW_STEPS	8

enum {
	OPT_MAX_SIZE = FIRST_LONG_OPTION, OPT_ROTATE, OPT_KEEP, OPT_LAST, OPT_SAVE_ON,
	OPT_SAVE_ON_CPU,
};

static const char *take(void *context, int option, char *text)
{
	struct saving *saving = context;
	uint64_t *time = option == OPT_ROTATE ? &saving->interval : &saving->flight.length;

	switch (option) {
	case OPT_MAX_SIZE:
		return parse_size(text, &saving->max_size) && saving->max_size >= LEAST_SIZE ?
		       NULL : "a size of 4K or more";
	case OPT_KEEP:
		return parse_count(text, &saving->keep) ? NULL : WANT_NUMBER;
	case OPT_SAVE_ON:
		return kstrobe_array_push(&saving->flight.probes, text) ? WANT_MEMORY : NULL;
	case OPT_SAVE_ON_CPU:
		if (kstrobe_ends_with(text, "%"))
			text[strlen(text) - 1] = '\0';
		return parse_count(text, &saving->flight.percent) ? NULL :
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

	return (struct option_group) { options, take, saving,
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
	return saving->interval || saving->flight.length;
}

static bool any_output(const struct outputs *outputs, bool (*test)(const struct output *output))
{
	size_t i = 0;

	while (i < outputs->nr && !test(&outputs->at[i]))
		i++;
	return i < outputs->nr;
}

static bool is_standard(const struct output *output)
{
	return !strcmp(output->path, "-");
}

static bool is_made_later(const struct output *output)
{
	return !output_is_capture(output);
}

static bool needs_copy(const struct output *output)
{
	return is_made_later(output) && kstrobe_format_shows_time(output->format);
}

static const char *find_conflict(const struct saving *saving)
{
	const struct flight *flight = &saving->flight;

	if (saving->interval && flight->length)
		return "give --rotate or --last, not both";
	if (saving->keep && !is_series(saving))
		return "--keep goes with --rotate or --last";
	if ((flight->percent || flight->probes.nr) && !flight->length)
		return "--save-on and --save-on-cpu go with --last";
	if (is_series(saving) && any_output(&saving->outputs, is_standard))
		return "a series of files cannot go to standard output; give -o a file's name";
	if (saving->max_size && saving->interval)
		return "--max-size would leave gaps between intervals; bound them with --keep";
	if (saving->max_size && !flight->length && !any_output(&saving->outputs, output_is_capture))
		return "--max-size bounds a capture, and no output is one";
	return NULL;
}

int saving_check(struct saving *saving, struct record_options *options)
{
	saving->outputs.are_of_recording = true;
	if (outputs_choose_formats(&saving->outputs, "capture"))
		return EXIT_USAGE;
	if (find_conflict(saving)) {
		say("%s", find_conflict(saving));
		return EXIT_USAGE;
	}
	if (is_series(saving))
		options->recorder.naming |= KSTROBE_NAMING_FORGET;
	if (saving->flight.probes.nr)
		options->recorder.flags |= KSTROBE_CONFIG_EXCLUDE_SELF;
	if (saving->flight.length)
		saving->max_size = saving->max_size ?: WINDOW_SIZE;
	else
		options->recorder.max_capture = saving->max_size;
	/* What the command prints would corrupt the stream. */
	if (any_output(&saving->outputs, is_standard))
		options->child_flags |= CHILD_OUTPUT_TO_STDERR;
	return 0;
}

static int open_spool(struct saving *saving, struct spool *spool, const char *stamp)
{
	saving->spool = spool;
	spool->keeps_copy =
		saving->flight.length ||
		any_output(&saving->outputs, saving->interval ? is_made_later : needs_copy);
	return saving->flight.length ? 0 : spool_open(spool, &saving->outputs, stamp);
}

/* The command's program, its input and each file that its arguments name */
static int check_inputs(const struct outputs *outputs, const struct run *run)
{
	char *const *word = run->options.command;
	int status;

	if (!word)
		return 0;
	status = outputs_check_input(outputs, run->child.path) ?: outputs_check_input(outputs, "-");
	while (!status && *++word)
		status = outputs_check_input(outputs, *word);
	return status;
}

/* An output that cannot hold the events is refused now, and not after the recording. */
static int check_events(const struct outputs *outputs, const struct run *run)
{
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		if (kstrobe_format_check_events(outputs->at[i].format, run->recorder->profile,
						&outputs->opts)) {
			say("cannot write %s: %s", outputs->at[i].path, kstrobe_last_error());
			return EXIT_USAGE;
		}
	}
	return 0;
}

int saving_begin(struct saving *saving, struct run *run)
{
	int status;

	series_stamp(saving->stamp);
	memcpy(saving->first_stamp, saving->stamp, sizeof(saving->stamp));
	status = is_series(saving) ? 0 : check_inputs(&saving->outputs, run);
	status = status ?: outputs_check(&saving->outputs) ?:
		 flight_begin(&saving->flight, run->recorder) ?:
		 check_events(&saving->outputs, run) ?:
		 open_spool(saving, &saving->spools[0], saving->interval ? saving->stamp : NULL);
	if (!status && (saving->spool->keeps_copy || saving->spool->files.nr) &&
	    kstrobe_recorder_capture(run->recorder, spool_take, saving->spool))
		return fail(NULL);
	return status;
}

/* Until it has recorded something, a run makes room only among its own files. */
static void prune(struct saving *saving, struct run *run, const struct output *output,
		  const char *latest)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };
	bool has_samples = !kstrobe_recorder_stats(run->recorder, &stats) && stats.delivered;
	bool has_recorded = has_samples && !saving->outputs.command_did_not_run;

	series_prune(output->path, latest, saving->keep, has_recorded ? NULL : saving->first_stamp);
}

/* One occasion on which each output is written */
struct save {
	struct spool *spool;
	/* Outputs are made from the spool's copy, or else from this. It may be NULL. */
	const struct kstrobe_profile *profile;
	const char *stamp;	/* Without one, the outputs have their plain names. */
	bool is_last;
};

/* Prints its own errors, and returns 0 or a negative errno. */
static int save_output(struct saving *saving, struct run *run, const struct save *save,
		       const struct output *output)
{
	char *path = series_path(output->path, save->stamp ?: "");
	int error = -ENODATA;

	if (!path) {
		say("out of memory");
		return -ENOMEM;
	}
	if (output_is_capture(output) && !saving->flight.length)
		error = spool_finish(save->spool, &saving->outputs, output);
	else if (save->profile)
		error = outputs_write_one(&saving->outputs, save->profile,
					  &(struct output) { path, output->format });
	if (!error && save->stamp && saving->keep)
		prune(saving, run, output, path);
	free(path);
	return error;
}

/* A series that goes on failing must not fill the temporary directory too. */
static void rescue(struct saving *saving, const struct save *save)
{
	if (!save->profile || !kstrobe_profile_samples(save->profile))
		return;
	if (save->is_last || !saving->has_rescued)
		outputs_rescue(&saving->outputs, save->profile);
	saving->has_rescued = true;
}

static bool is_stream(const struct output *output)
{
	struct destination destination;

	return !destination_find(&destination, output->path) && destination.is_stream;
}

/* Saves the outputs that are streams, or those that are not. Returns whether any was written. */
static bool save_some(struct saving *saving, struct run *run, const struct save *save, bool streams)
{
	bool is_delivered = false;
	size_t i;

	for (i = 0; i < saving->outputs.nr; i++) {
		if (is_stream(&saving->outputs.at[i]) != streams)
			continue;
		if (save_output(saving, run, save, &saving->outputs.at[i]))
			saving->status = EXIT_FAILURE;
		else
			is_delivered = true;
	}
	return is_delivered;
}

static void save_outputs(struct saving *saving, struct run *run, struct save save)
{
	struct kstrobe_load_opts opts = { sizeof(opts),
					  KSTROBE_LOAD_EACH_SAMPLE | KSTROBE_LOAD_IDLE };
	struct kstrobe_profile *copy = NULL;
	bool is_delivered;

	if (save.spool->keeps_copy && kstrobe_window_load(&save.spool->copy, &opts, &copy))
		saving->status = fail(NULL);
	if (copy)
		save.profile = copy;
	/* The files come first, since the reader of a pipe can take any time. */
	is_delivered = save_some(saving, run, &save, false);
	is_delivered |= save_some(saving, run, &save, true);
	if (!is_delivered)
		rescue(saving, &save);
	kstrobe_profile_destroy(copy);
}

/* A file that cannot be written costs only its own interval. */
static int rotate(struct saving *saving, struct run *run)
{
	struct spool *old = saving->spool;
	char stamp[SERIES_STAMP_SIZE];
	int error;

	memcpy(stamp, saving->stamp, sizeof(stamp));
	series_stamp(saving->stamp);
	if (open_spool(saving, &saving->spools[old == saving->spools], saving->stamp))
		saving->status = EXIT_FAILURE;
	error = kstrobe_recorder_capture(run->recorder, spool_take, saving->spool);
	save_outputs(saving, run, (struct save) { .spool = old, .stamp = stamp });
	spool_reset(old);
	return error;
}

static int move_window(struct saving *saving, struct run *run, uint64_t now)
{
	struct kstrobe_window *window = &saving->spool->copy;
	int error = kstrobe_recorder_capture(run->recorder, spool_take, saving->spool);

	kstrobe_window_trim(window, now - MIN(now, saving->flight.length), saving->max_size);
	return error;
}

static int work_on_series(struct saving *saving, struct run *run)
{
	uint64_t step = saving->interval ?: saving->flight.length / WINDOW_STEPS;
	uint64_t now = kstrobe_now();
	const char *reason = flight_check(&saving->flight, run, now);
	int error;

	saving->next_cut = saving->next_cut ?: run->start + step;
	if (now < saving->next_cut && !reason &&
	    (saving->interval || saving->spool->copy.open.nr < saving->max_size / WINDOW_STEPS))
		return 0;
	if (now >= saving->next_cut)
		saving->next_cut += roundup(now - saving->next_cut + 1, step);
	if (saving->interval)
		return rotate(saving, run);

	error = move_window(saving, run, now);
	if (reason) {
		say("saving, since %s", reason);
		series_stamp(saving->stamp);
		save_outputs(saving, run,
			     (struct save) { .spool = saving->spool, .stamp = saving->stamp });
	}
	return error;
}

/*
 * After a capture has failed, the profile can still go to another output, or be rescued. But once
 * the reader of a pipe has gone, nobody may be left to stop a recording that has no command.
 */
static bool is_worth_going_on(const struct saving *saving, const struct run *run, int error)
{
	bool has_other_output = any_output(&saving->outputs, is_made_later);

	if (error == -EPIPE)
		return run->options.command && has_other_output;
	return run->options.command || has_other_output;
}

bool saving_work(struct saving *saving, struct run *run)
{
	struct kstrobe_recorder_stats stats = { sizeof(stats) };
	int error = spool_error(saving->spool);

	if (is_series(saving)) {
		error = work_on_series(saving, run);
		saving->status = error ? fail("stopping early") : saving->status;
		run->has_failed = error;
		return run->has_failed;
	}
	saving->next_cut = UINT64_MAX;
	if (saving->max_size && !kstrobe_recorder_stats(run->recorder, &stats) &&
	    stats.capture_is_full) {
		say("stopping, since the capture has reached %" PRIu64 " bytes (max-size)",
		    saving->max_size);
		return true;
	}
	run->has_failed = error && !is_worth_going_on(saving, run, error);
	return run->has_failed;
}

int saving_end(struct saving *saving, struct run *run, const struct kstrobe_profile *profile)
{
	saving->outputs.command_did_not_run = child_did_not_run(&run->child);
	save_outputs(saving, run, (struct save) {
		.spool = saving->spool,
		.profile = is_series(saving) ? NULL : profile,
		.stamp = saving->interval ? saving->stamp : NULL,
		.is_last = true,
	});
	return saving->status;
}

void saving_deinit(struct saving *saving)
{
	spool_deinit(&saving->spools[0]);
	spool_deinit(&saving->spools[1]);
	free(saving->flight.probes.at);
	free(saving->outputs.at);
}
