// SPDX-License-Identifier: GPL-2.0-only
/* Feeds a live view, from a recording or from files. */
#include "cli/filters.h"
#include "cli/run.h"
#include "cli/watching.h"
#include "sink/window.h"
#include "uapi/kstrobe.h"

#define WINDOW_SIZE	(64 << 20)
/* A window that nobody looks at moves on in steps of this part of it. */
#define WINDOW_STEPS	8

struct watch {
	struct feed feed;
	struct run run;
	struct filters filters;
	struct kstrobe_window window;
	uint64_t last_cut;
	const char *const *paths;
	size_t nr_paths;
};

static int cut(struct watch *watch)
{
	uint64_t now = kstrobe_now();
	int error =
		kstrobe_recorder_capture(watch->run.recorder, kstrobe_window_take, &watch->window);

	watch->last_cut = now;
	kstrobe_window_trim(&watch->window, now - MIN(now, watch->feed.length), WINDOW_SIZE);
	return error;
}

/* Once the recording has ended, its last window stays on show. */
static int work(struct feed *feed)
{
	struct watch *watch = container_of(feed, struct watch, feed);
	struct kstrobe_profile *rest;
	int error;

	run_take_signals(&watch->run);
	if (watch->run.stop_signal)
		feed->wants_quit = true;
	if (!feed->is_running || feed->wants_quit)
		return 0;
	if (!run_is_over(&watch->run))
		return kstrobe_now() - watch->last_cut > feed->length / WINDOW_STEPS ? cut(watch) :
		       kstrobe_recorder_work(watch->run.recorder);

	feed->is_running = false;
	feed->is_stale = true;
	feed->fds[1] = -1;
	error = kstrobe_recorder_stop(watch->run.recorder, &rest);
	kstrobe_profile_destroy(rest);
	child_finish(&watch->run.child, 0);
	return error;
}

static int load(struct feed *feed)
{
	struct watch *watch = container_of(feed, struct watch, feed);
	struct kstrobe_profile *profile;
	int error = feed->is_running ? cut(watch) : 0;

	if (!error)
		error = kstrobe_window_load(&watch->window, &watch->filters.opts, &profile);
	if (error)
		return error;
	kstrobe_profile_destroy(feed->profile);
	feed->profile = profile;
	feed->is_stale = feed->is_running;
	return 0;
}

static int reset(struct feed *feed)
{
	struct watch *watch = container_of(feed, struct watch, feed);
	int error;

	if (!feed->is_running)
		return 0;
	error = cut(watch);
	kstrobe_window_trim(&watch->window, UINT64_MAX, 0);
	feed->is_stale = true;
	return error;
}

static int start_recording(struct watch *watch, const struct watcher *watcher)
{
	struct record_options *options = &watch->run.options;
	int status;

	options->targets.all |= !options->command && !record_has_target(options);
	options->recorder.naming |= KSTROBE_NAMING_FORGET;
	options->child_flags |= watcher->child_flags;
	watch->filters.opts.flags |= KSTROBE_LOAD_IDLE;
	status = filters_finish(&watch->filters);
	if (!status)
		status = record_options_finish(options);
	if (!status)
		status = run_prepare(&watch->run);
	if (status)
		return status;
	if (kstrobe_recorder_capture(watch->run.recorder, kstrobe_window_take, &watch->window))
		return fail(NULL);
	if (run_watch_signals(&watch->run))
		return EXIT_FAILURE;
	status = run_start(&watch->run);
	if (status)
		return status;
	watch->feed.is_running = true;
	watch->feed.fds[1] = kstrobe_recorder_fd(watch->run.recorder);
	return load(&watch->feed) ? fail(NULL) : 0;
}

/* With files, the options that would choose what to record choose among their samples. */
static int open_files(struct watch *watch)
{
	const struct record_options *options = &watch->run.options;
	const struct targets *targets = &options->targets;
	struct filters *filters = &watch->filters;
	const struct id_list *pids = &targets->processes, *tids = &targets->threads;
	int error = 0;
	size_t i;

	if (options->command) {
		say("give files or a command, not both");
		return EXIT_USAGE;
	}
	if (kstrobe_array_append(&filters->pids, pids->at, pids->nr) ||
	    kstrobe_array_append(&filters->tids, tids->at, tids->nr) ||
	    kstrobe_array_append(&filters->comms, targets->names.at, targets->names.nr))
		return fail(NULL);
	if (options->off_cpu)
		error = kstrobe_array_push(&filters->events, "off-cpu");
	for (i = 0; i < options->events.nr && !error; i++) {
		if (options->events.at[i].filter) {
			say("--filter applies as samples are taken, and not to a file");
			return EXIT_USAGE;
		}
		error = kstrobe_array_push(&filters->events, options->events.at[i].name);
	}
	for (i = 0; i < targets->cgroups.nr && !error; i++)
		error = kstrobe_array_push(&filters->cgroups, targets->cgroups.at[i].name);
	if (options->recorder.flags & KSTROBE_CONFIG_IDLE)
		filters->opts.flags |= KSTROBE_LOAD_IDLE;
	if (error || filters_finish(filters))
		return EXIT_FAILURE;
	filters->opts.cpus = options->cpus;
	if (kstrobe_profile_load(watch->paths, watch->nr_paths, &filters->opts,
				 &watch->feed.profile))
		return fail(NULL);
	watch->feed.length = 0;
	return run_watch_signals(&watch->run);
}

static const char *take_length(void *length, int option, char *text)
{
	return parse_duration(text, length) ? NULL : WANT_TIME;
}

static int parse(struct watch *watch, const struct watcher *watcher, int argc, char **argv)
{
	static const struct option options[] = {
		{ "last", required_argument, NULL, FIRST_LONG_OPTION }, { NULL },
	};
	const struct option_group groups[] = {
		targets_group(&watch->run.options.targets), record_options_group(&watch->run.options),
		filters_stack_group(&watch->filters),
		filters_naming_group(&watch->filters), limits_group(&watch->run.options),
		{ .options = options, .take = take_length, .context = &watch->feed.length,
		  .help = "\nThe view\n      --last TIME        how much of a recording is on show\n" },
		watcher->group_of_options, { NULL },
	};
	const struct syntax syntax = { .usage = watcher->usage, .examples = watcher->examples, .groups = groups };
	int status;

	watch->run.options.command = split_command(&argc, argv);
	status = options_parse(&syntax, argc, argv);
	watch->paths = (const char *const *)argv + optind;
	watch->nr_paths = argc - optind;
	return status;
}

static int show(struct watch *watch, const struct watcher *watcher)
{
	void *context = watcher->group_of_options.context;
	int status = watcher->prepare(context);

	if (!status)
		status = watch->nr_paths ? open_files(watch) : start_recording(watch, watcher);
	if (status)
		return status;
	watch->feed.fds[0] = watch->run.signals;
	kstrobe_set_progress_handler(NULL, NULL);
	return watcher->show(&watch->feed, context);
}

int watching_run(const struct watcher *watcher, int argc, char **argv)
{
	struct watch watch = {
		.feed = { .fds = { -1, -1 }, .length = watcher->length, .work = work, .load = load,
			  .reset = reset },
		.filters.opts = { .flags = watcher->load_flags, .group = watcher->group },
	};
	int status = parse(&watch, watcher, argc, argv);

	if (status == OPTIONS_OK)
		status = show(&watch, watcher);
	kstrobe_profile_destroy(watch.feed.profile);
	run_deinit(&watch.run);
	kstrobe_window_deinit(&watch.window);
	filters_deinit(&watch.filters);
	return status;
}
