// SPDX-License-Identifier: GPL-2.0-only
/* The part of a sink that touches files. */
#include "capture/reader.h"
#include "output/format.h"
#include "sink/store.h"

/* Of an interval's capture, this much stays in memory. */
#define INTERVAL_MEMORY (1U << 20)

/* One occasion on which each output is written */
struct occasion {
	const struct kstrobe_profile *profile;	/* This may be NULL. */
	const char *stamp;			/* Without one, the outputs have their plain names. */
	bool has_samples;
	bool is_last;
};

static bool is_spooled(const struct kstrobe_store *store, const struct kstrobe_output *output)
{
	return kstrobe_output_is_capture(output) && !store->opts->window;
}

int kstrobe_store_init(struct kstrobe_store *store, const struct kstrobe_sink_opts *opts)
{
	int error = 0;
	size_t i;

	*store = (struct kstrobe_store) { .opts = opts, .save = { .write = opts->write, .is_recording = true } };
	kstrobe_spill_init(&store->interval, INTERVAL_MEMORY);
	kstrobe_series_stamp(store->first_stamp);
	memcpy(store->stamp, store->first_stamp, sizeof(store->stamp));
	if (opts->push) {
		error = kstrobe_pusher_create(opts->push, &store->pusher);
		store->keeps_interval = opts->interval;
	}
	for (i = 0; i < opts->nr_outputs && !error; i++) {
		if (is_spooled(store, &opts->outputs[i]))
			error = kstrobe_spool_add(&store->spool, &opts->outputs[i], opts->interval ? store->stamp : NULL);
		else if (opts->interval)
			store->keeps_interval = true;
	}
	return error;
}

void kstrobe_store_deinit(struct kstrobe_store *store)
{
	kstrobe_pusher_destroy(store->pusher);
	kstrobe_spool_deinit(&store->spool);
	kstrobe_window_deinit(&store->window);
	kstrobe_spill_deinit(&store->interval);
}

static void report_failure(struct kstrobe_store *store)
{
	kstrobe_notice("%s", kstrobe_last_error());
	store->has_failed = true;
}

/* Without room for a temporary file, the rest of the interval stays in memory. */
static int keep_in_interval(struct kstrobe_store *store, const void *data, size_t size)
{
	if (kstrobe_array_append(&store->interval.tail, (const uint8_t *)data, size))
		return -ENOMEM;
	if (kstrobe_spill_flush_if_full(&store->interval)) {
		kstrobe_warn("%s; the rest of this interval is kept in memory", kstrobe_last_error());
		store->interval.tail_limit = KSTROBE_SPILL_NEVER;
	}
	return 0;
}

int kstrobe_store_write(struct kstrobe_store *store, const void *data, size_t size)
{
	if (store->opts->window && kstrobe_window_take(data, size, &store->window))
		report_failure(store);
	if (store->keeps_interval && keep_in_interval(store, data, size))
		report_failure(store);
	return kstrobe_spool_write(&store->spool, data, size);
}

/* Saving */

static int save_output(struct kstrobe_store *store, const struct occasion *occasion, const struct kstrobe_output *output)
{
	char *path = kstrobe_series_path(output->path, occasion->stamp ? occasion->stamp : "");
	/* Until it has recorded something, a run makes room only among its own files. */
	bool has_recorded = occasion->has_samples && !store->save.sets_aside;
	int error = -ENODATA;

	if (!path) {
		kstrobe_notice("out of memory");
		return -ENOMEM;
	}
	if (is_spooled(store, output))
		error = kstrobe_spool_finish(&store->spool, &store->save, output);
	else if (occasion->profile)
		error = kstrobe_save_profile(&store->save, occasion->profile,
					     &(struct kstrobe_output) { .path = path, .format = output->format });
	if (!error && occasion->stamp && store->opts->keep)
		kstrobe_series_prune(output->path, path, store->opts->keep, has_recorded ? NULL : store->first_stamp);
	free(path);
	return error;
}

static bool is_stream(const struct kstrobe_output *output)
{
	struct kstrobe_destination destination;

	return !kstrobe_destination_find(&destination, output->path) && destination.is_stream;
}

/* Saves the outputs that are streams, or those that are not. Returns whether any was written. */
static bool save_some(struct kstrobe_store *store, const struct occasion *occasion, bool streams)
{
	bool is_delivered = false;
	size_t i;

	for (i = 0; i < store->opts->nr_outputs; i++) {
		if (is_stream(&store->opts->outputs[i]) != streams)
			continue;
		if (save_output(store, occasion, &store->opts->outputs[i]))
			store->has_failed = true;
		else
			is_delivered = true;
	}
	return is_delivered;
}

static void save_all(struct kstrobe_store *store, const struct occasion *occasion)
{
	/* The files come first, since the reader of a pipe can take any time. */
	bool is_delivered = save_some(store, occasion, false);

	if (store->pusher && occasion->profile) {
		kstrobe_pusher_add(store->pusher, occasion->profile, store->opts->write);
		is_delivered = true;
	}
	is_delivered |= save_some(store, occasion, true);
	if (is_delivered || !occasion->profile || !kstrobe_profile_samples(occasion->profile))
		return;
	/* A series that goes on failing must not fill the temporary directory too. */
	if (occasion->is_last || !store->has_rescued)
		kstrobe_save_anywhere(&store->save, occasion->profile);
	store->has_rescued = true;
}

struct interval_reader {
	const struct kstrobe_spill *spill;
	uint64_t offset;
};

static ssize_t read_interval(void *context, char *to, size_t size)
{
	struct interval_reader *reader = context;
	int error;

	size = MIN(size, kstrobe_spill_size(reader->spill) - reader->offset);
	error = size ? kstrobe_spill_read(reader->spill, reader->offset, to, size) : 0;
	if (error) {
		errno = -error;
		return -1;
	}
	reader->offset += size;
	return (ssize_t)size;
}

static int load_interval(const struct kstrobe_store *store, const struct kstrobe_load_opts *opts,
			 struct kstrobe_profile **profile)
{
	struct interval_reader reader = { .spill = &store->interval };
	FILE *file = fopencookie(&reader, "r", (cookie_io_functions_t) { .read = read_interval });
	struct kstrobe_importer importer;
	int error;

	if (!file)
		return kstrobe_no_memory();
	error = kstrobe_importer_init(&importer, opts);
	if (!error)
		error = kstrobe_capture_read(&importer, file, "the recording");
	fclose(file);
	return kstrobe_importer_finish(&importer, error, profile);
}

/* For an interval or a window, the outputs that are not spooled are made from a copy of the capture. */
static void save_series(struct kstrobe_store *store, struct occasion occasion)
{
	struct kstrobe_load_opts opts = {
		.size = sizeof(opts), .flags = KSTROBE_LOAD_IDLE | (store->pusher ? KSTROBE_LOAD_EACH_SAMPLE : 0),
		.by = *store->fields.by ? store->fields.by : NULL, .weight = *store->fields.weight ? store->fields.weight : NULL,
	};
	struct kstrobe_profile *copy = NULL;
	size_t i;

	for (i = 0; i < store->opts->nr_outputs; i++) {
		if (!is_spooled(store, &store->opts->outputs[i]) && kstrobe_format_shows_time(store->opts->outputs[i].format))
			opts.flags |= KSTROBE_LOAD_EACH_SAMPLE;
		if (kstrobe_format_shows_fields(store->opts->outputs[i].format))
			opts.flags |= KSTROBE_LOAD_FIELDS;
	}
	if (store->opts->window && kstrobe_window_load(&store->window, &opts, &copy))
		report_failure(store);
	if (store->keeps_interval && load_interval(store, &opts, &copy))
		report_failure(store);
	occasion.profile = copy;
	save_all(store, &occasion);
	kstrobe_profile_destroy(copy);
}

/* A file that cannot be written costs only its own interval. */
void kstrobe_store_rotate(struct kstrobe_store *store, const char *next_stamp, bool has_samples)
{
	size_t i;

	save_series(store, (struct occasion) { .stamp = store->stamp, .has_samples = has_samples });
	kstrobe_spool_reset(&store->spool);
	kstrobe_spill_deinit(&store->interval);
	kstrobe_spill_init(&store->interval, INTERVAL_MEMORY);

	memcpy(store->stamp, next_stamp, sizeof(store->stamp));
	for (i = 0; i < store->opts->nr_outputs; i++) {
		const struct kstrobe_output *output = &store->opts->outputs[i];

		if (is_spooled(store, output) && kstrobe_spool_add(&store->spool, output, store->stamp))
			report_failure(store);
	}
}

void kstrobe_store_save_window(struct kstrobe_store *store, const char *stamp, bool has_samples)
{
	save_series(store, (struct occasion) { .stamp = stamp, .has_samples = has_samples });
}

/* The next run of a series sends what this one leaves. A single recording may have no next run. */
static void finish_pushing(struct kstrobe_store *store)
{
	struct kstrobe_push_counts counts;

	kstrobe_pusher_finish(store->pusher);
	counts = kstrobe_pusher_count(store->pusher);
	if (counts.dropped || (counts.waiting && !store->opts->interval))
		store->has_failed = true;
}

void kstrobe_store_finish(struct kstrobe_store *store, const struct kstrobe_profile *profile, bool has_samples)
{
	const struct occasion occasion = {
		.profile = profile, .stamp = store->opts->interval ? store->stamp : NULL,
		.has_samples = has_samples, .is_last = true,
	};

	if (store->opts->interval || store->opts->window)
		save_series(store, occasion);
	else
		save_all(store, &occasion);
	if (store->pusher)
		finish_pushing(store);
}
