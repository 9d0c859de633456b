// SPDX-License-Identifier: GPL-2.0-only
/* The last stage of a recording: decides when its outputs are written, and feeds the store. */
#include "base/sized.h"
#include "output/format.h"
#include "output/tags.h"
#include "record/recorder.h"
#include "sink/flight.h"
#include "sink/store_thread.h"

#define WINDOW_SIZE	(16 << 20)
/* A flight recorder's window moves on in steps of this part of it. */
#define WINDOW_STEPS	8

/* Two of these take turns as the context of a capture, which shows where one ends and the next begins. */
struct capture {
	struct kstrobe_sink *sink;
};

struct kstrobe_sink {
	struct kstrobe_recorder *recorder;
	struct kstrobe_sink_opts opts;
	struct kstrobe_write_opts write;
	struct kstrobe_flight flight;
	const char *trigger;		/* the reason for a save that has been asked for */

	struct capture captures[2], *current;
	size_t capture_size;
	char next_stamp[KSTROBE_SERIES_STAMP_SIZE];
	uint64_t next_cut;

	struct kstrobe_store store;
	struct kstrobe_store_thread thread;
};

static bool is_series(const struct kstrobe_sink_opts *opts)
{
	return opts->interval || opts->window;
}

static bool has_samples(const struct kstrobe_sink *sink)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };

	return !kstrobe_recorder_stats(sink->recorder, &stats) && stats.delivered;
}

static int send_stamp(struct kstrobe_sink *sink, enum kstrobe_store_action action)
{
	return kstrobe_store_thread_send(&sink->thread, action, sink->next_stamp, sizeof(sink->next_stamp),
					 has_samples(sink));
}

static int take_capture(const void *data, size_t size, void *context)
{
	struct capture *capture = context;
	struct kstrobe_sink *sink = capture->sink;

	if (capture != sink->current) {
		sink->current = capture;
		sink->capture_size = 0;
		if (sink->opts.interval && send_stamp(sink, KSTROBE_STORE_ROTATE))
			return -ENOMEM;
	}
	sink->capture_size += size;
	return kstrobe_store_thread_send(&sink->thread, KSTROBE_STORE_WRITE, data, size, false);
}

/* Setting up */

static int check_opts(const struct kstrobe_sink_opts *opts)
{
	size_t i;

	if (!opts->nr_outputs && !opts->push)
		return kstrobe_fail(-EINVAL, "a sink needs an output");
	if (opts->push && opts->window)
		return kstrobe_fail(-EINVAL, "a sink that has a window cannot push, since its saves may overlap");
	if (opts->interval && (opts->window || opts->max_size))
		return kstrobe_fail(-EINVAL, "a sink that has an interval can have no window and no max_size");
	if (opts->keep && !is_series(opts))
		return kstrobe_fail(-EINVAL, "only a sink that has an interval or a window can keep some files");
	if ((opts->cpu_percent || (opts->probes && *opts->probes)) && !opts->window)
		return kstrobe_fail(-EINVAL, "only a sink that has a window can have triggers");
	for (i = 0; i < opts->nr_outputs; i++) {
		const struct kstrobe_output *output = &opts->outputs[i];
		int error;

		if (!output->path || !output->format)
			return kstrobe_fail(-EINVAL, "an output needs a path and a format");
		if (is_series(opts) && !strcmp(output->path, "-"))
			return kstrobe_fail(-EINVAL, "a series of files cannot go to standard output");
		error = kstrobe_format_check(output->format, opts->write);
		if (error)
			return error;
	}
	return kstrobe_tags_check_labels(opts->write->labels);
}

static int import_opts(struct kstrobe_sink *sink, const struct kstrobe_sink_opts *opts)
{
	int error = kstrobe_sized_import(&sink->opts, sizeof(sink->opts), opts);

	if (!error)
		error = kstrobe_sized_import(&sink->write, sizeof(sink->write), sink->opts.write);
	if (error)
		return error;
	sink->write.size = sizeof(sink->write);
	sink->opts.write = &sink->write;
	if (sink->opts.window && !sink->opts.max_size)
		sink->opts.max_size = WINDOW_SIZE;
	return check_opts(&sink->opts);
}

/* An output that cannot hold the events is refused now, and not after the recording. */
static int check_events(const struct kstrobe_sink *sink)
{
	size_t i;

	if (is_series(&sink->opts) && sink->recorder->resolver.heap.holds_blocks)
		return kstrobe_fail(-EDOM, "what is left of the heap is known only once a recording ends, so it makes no series of files");
	for (i = 0; i < sink->opts.nr_outputs; i++) {
		const struct kstrobe_output *output = &sink->opts.outputs[i];

		if (kstrobe_format_check_events(output->format, sink->recorder->profile, &sink->write))
			return kstrobe_fail(-EDOM, "cannot write %s: %s", output->path, kstrobe_last_error());
	}
	return 0;
}

/* Tells the recorder what it has to keep. Returns whether the sink needs a capture. */
static bool choose_retention(struct kstrobe_sink *sink)
{
	struct kstrobe_recorder *recorder = sink->recorder;
	bool has_capture = false;
	size_t i;

	if (is_series(&sink->opts)) {
		recorder->resolver.retention = KSTROBE_RETAIN_BRIEFLY;
		return true;
	}
	recorder->capture.max_size = sink->opts.max_size;
	recorder->resolver.retention = sink->opts.push ? KSTROBE_RETAIN_ALL : KSTROBE_RETAIN_EPOCH;
	recorder->profile->keeps_samples |= sink->opts.push != NULL;
	for (i = 0; i < sink->opts.nr_outputs; i++) {
		const struct kstrobe_output *output = &sink->opts.outputs[i];

		if (kstrobe_output_is_capture(output)) {
			has_capture = true;
			continue;
		}
		recorder->resolver.retention = KSTROBE_RETAIN_ALL;
		if (kstrobe_format_shows_time(output->format))
			recorder->profile->keeps_samples = true;
		recorder->profile->keeps_fields |= kstrobe_format_shows_fields(output->format);
	}
	return has_capture;
}

static int start(struct kstrobe_sink *sink)
{
	int error = kstrobe_store_init(&sink->store, &sink->opts);

	sink->store.fields = sink->recorder->profile->fields;
	if (error || !choose_retention(sink))
		return error;
	error = kstrobe_store_thread_start(&sink->thread, &sink->store);
	if (error)
		return error;
	sink->captures[0].sink = sink;
	sink->captures[1].sink = sink;
	sink->current = &sink->captures[0];
	return kstrobe_recorder_capture(sink->recorder, take_capture, sink->current);
}

int kstrobe_sink_create(struct kstrobe_recorder *recorder, const struct kstrobe_sink_opts *opts,
			struct kstrobe_sink **result)
{
	struct kstrobe_sink *sink;
	int error = kstrobe_recorder_check_new(recorder);

	if (error)
		return error;
	sink = calloc(1, sizeof(*sink));
	if (!sink)
		return kstrobe_no_memory();
	sink->recorder = recorder;
	error = import_opts(sink, opts);
	if (!error)
		error = kstrobe_recorder_finish_events(recorder);
	if (!error)
		error = kstrobe_flight_init(&sink->flight, recorder, &sink->opts);
	if (!error)
		error = check_events(sink);
	if (!error)
		error = start(sink);
	if (error)
		kstrobe_sink_destroy(sink);
	else
		*result = sink;
	return error;
}

void kstrobe_sink_destroy(struct kstrobe_sink *sink)
{
	if (!sink)
		return;
	if (sink->current)
		kstrobe_recorder_drop_capture(sink->recorder);
	kstrobe_flight_deinit(sink->recorder);
	kstrobe_store_thread_stop(&sink->thread);
	if (sink->store.opts)
		kstrobe_store_deinit(&sink->store);
	free(sink);
	kstrobe_deliver_messages();
}

/* Running */

static int cut(struct kstrobe_sink *sink)
{
	kstrobe_series_stamp(sink->next_stamp);
	return kstrobe_recorder_capture(sink->recorder, take_capture, &sink->captures[sink->current == sink->captures]);
}

static int move_window(struct kstrobe_sink *sink, const char *reason)
{
	int error = cut(sink);

	if (kstrobe_store_thread_send(&sink->thread, KSTROBE_STORE_TRIM_WINDOW, NULL, 0, false))
		return -ENOMEM;
	if (!reason)
		return error;
	kstrobe_notice("saving, since %s", reason);
	return send_stamp(sink, KSTROBE_STORE_SAVE_WINDOW) ? -ENOMEM : error;
}

static int work_on_series(struct kstrobe_sink *sink)
{
	const struct kstrobe_sink_opts *opts = &sink->opts;
	uint64_t now = kstrobe_now(), step = opts->interval ? opts->interval : MAX(opts->window / WINDOW_STEPS, 1);
	const char *reason = sink->trigger;
	bool is_due;

	if (!sink->next_cut)
		sink->next_cut = sink->recorder->profile->start + step;
	is_due = now >= sink->next_cut;
	if (is_due)
		sink->next_cut += roundup(now - sink->next_cut + 1, step);
	if (opts->interval)
		return is_due ? cut(sink) : 0;

	sink->trigger = NULL;
	if (!reason)
		reason = kstrobe_flight_check(&sink->flight, now);
	if (is_due || reason || sink->capture_size >= opts->max_size / WINDOW_STEPS)
		return move_window(sink, reason);
	return 0;
}

int kstrobe_sink_work(struct kstrobe_sink *sink, struct kstrobe_sink_state *result)
{
	struct kstrobe_sink_state state = { .next_work = UINT64_MAX };
	int error = kstrobe_recorder_check_running(sink->recorder);

	if (error)
		return error;
	if (is_series(&sink->opts)) {
		error = work_on_series(sink);
		state.next_work = sink->next_cut;
	} else {
		state.capture_error = sink->thread.capture_error;
		state.is_full = sink->recorder->capture.writer.is_full;
	}
	if (sink->store.pusher) {
		struct kstrobe_push_counts counts = kstrobe_pusher_count(sink->store.pusher);

		state.pushed = counts.delivered;
		state.dropped = counts.dropped;
		state.waiting = counts.waiting;
	}
	/* The samples that no capture has from here on can still be rescued. */
	if (state.capture_error)
		sink->recorder->resolver.retention = KSTROBE_RETAIN_ALL;
	kstrobe_deliver_messages();
	return error ? error : kstrobe_sized_export(result, &state, sizeof(state));
}

void kstrobe_sink_trigger(struct kstrobe_sink *sink, const char *reason)
{
	sink->trigger = reason;
}

int kstrobe_sink_finish(struct kstrobe_sink *sink, const struct kstrobe_profile *profile, unsigned int flags)
{
	if (flags & ~KSTROBE_SINK_SET_ASIDE)
		return kstrobe_fail(-EINVAL, "a sink's flag needs a newer libkstrobe");
	kstrobe_recorder_drop_capture(sink->recorder);
	kstrobe_store_thread_stop(&sink->thread);
	kstrobe_deliver_messages();
	sink->store.save.sets_aside = flags & KSTROBE_SINK_SET_ASIDE;
	kstrobe_store_finish(&sink->store, profile, has_samples(sink));
	if (sink->store.has_failed)
		return kstrobe_fail(-EIO, "some output could not be written or pushed");
	return 0;
}
