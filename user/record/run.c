// SPDX-License-Identifier: GPL-2.0-only
/* Runs a recording: starts and stops it, and takes the drain's batches through the resolver. */
#include <poll.h>

#include "device/device.h"
#include "record/recorder.h"
#include "resolve/epoch.h"

#define PAIRING_INTERVAL	NSEC_PER_SEC
/* A record may be this much older than one that was read before it, since it was still being written. */
#define PAIRING_MARGIN		(2 * NSEC_PER_SEC)
/* A capture that is being ended waits this long for the drain, and as long again for names. */
#define CUT_PATIENCE		(500 * NSEC_PER_MSEC)
#define WAIT_MS			100

int kstrobe_recorder_check_running(const struct kstrobe_recorder *recorder)
{
	if (recorder->state != KSTROBE_RECORDER_RUNNING)
		return kstrobe_fail(-EBADFD, "the recording is not running");
	return 0;
}

static const struct kstrobe_losses *update_losses(struct kstrobe_recorder *recorder)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };

	if (!kstrobe_recorder_stats(recorder, &stats))
		recorder->profile->losses = (struct kstrobe_losses) {
			.ring = stats.lost_ring, .nested = stats.lost_nested, .budget = stats.lost_budget,
			.unpaired = stats.unpaired, .idle = stats.idle,
		};
	return &recorder->profile->losses;
}

static int keep_up(struct kstrobe_recorder *recorder)
{
	uint64_t now = kstrobe_now();
	int error = kstrobe_resolver_work(&recorder->resolver, now);

	if (!error)
		error = kstrobe_epoch_end_if_due(&recorder->resolver, now);
	if (kstrobe_capture_stream_is_due(&recorder->capture, now))
		kstrobe_capture_stream_flush(&recorder->capture, now, update_losses(recorder));
	return error;
}

/* Takes in all that the drain has queued. An error costs the rest of one batch at most. */
static int take_batches(struct kstrobe_recorder *recorder)
{
	struct kstrobe_queue *queue = &recorder->drain->queue;
	struct kstrobe_batch *next, *batch = kstrobe_queue_take(queue, &recorder->drain_status);
	int first_error = 0;

	for (; batch; batch = next) {
		int error = kstrobe_resolver_add(&recorder->resolver, batch);

		next = batch->next;
		kstrobe_queue_release(queue, batch);
		if (!error && next)
			error = keep_up(recorder);
		if (!first_error)
			first_error = error;
	}
	kstrobe_queue_set_resolved(queue, recorder->drain_status.caught_up);
	kstrobe_deliver_messages();
	if (!first_error && recorder->drain_status.error)
		return kstrobe_fail(recorder->drain_status.error, "%s", recorder->drain->error_message);
	return first_error;
}

static void wait_for_drain(const struct kstrobe_recorder *recorder)
{
	poll(&(struct pollfd) { .fd = kstrobe_recorder_fd(recorder), .events = POLLIN }, 1, WAIT_MS);
}

/* Waits until the drain has dealt with all that came before now, and with @until_idle, for its jobs too. */
static int catch_up(struct kstrobe_recorder *recorder, bool until_idle, uint64_t deadline)
{
	const struct kstrobe_drain_status *status = &recorder->drain_status;
	uint64_t time = kstrobe_now();
	int error;

	kstrobe_queue_request(&recorder->drain->queue, time);
	do {
		wait_for_drain(recorder);
		error = take_batches(recorder);
	} while (!error && (status->caught_up < time || (until_idle && !status->is_idle)) && kstrobe_now() < deadline);
	kstrobe_queue_request(&recorder->drain->queue, 0);
	return error;
}

static int preload_if_mapped(struct kstrobe_recorder *recorder, uint32_t id)
{
	int state = kstrobe_device_file_path(recorder->device, id, NULL, 0);

	return state >= 0 && state & KSTROBE_FILE_MAPPED ? kstrobe_file_cache_preload(&recorder->drain->files, id, 0) : 0;
}

/* At the least, this has our own vDSO read. */
static int preload_mapped_files(struct kstrobe_recorder *recorder)
{
	struct kstrobe_ioc_stats stats = { .last_file_id = KSTROBE_FILE_VDSO };
	int error = 0;
	uint32_t id;

	/* All the threads that are blocked at the start are walked at once, and they are too many to defer. */
	if (recorder->has_running_target || recorder->has_off_cpu)
		kstrobe_device_call(recorder->device, KSTROBE_IOC_STATS, &stats);
	for (id = KSTROBE_FILE_VDSO; id <= stats.last_file_id && !error; id++)
		error = preload_if_mapped(recorder, id);
	for (id = KSTROBE_FILE_VDSO_32; id <= KSTROBE_FILE_ID_MAX && !error; id++)
		error = preload_if_mapped(recorder, id);
	return error;
}

static int prepare(struct kstrobe_recorder *recorder)
{
	int error = kstrobe_recorder_check_new(recorder);

	if (!error)
		error = kstrobe_recorder_finish_events(recorder);
	if (!error)
		error = preload_mapped_files(recorder);
	if (!error)
		error = kstrobe_drain_prepare(recorder->drain);
	if (!error)
		error = catch_up(recorder, true, UINT64_MAX);
	return error;
}

int kstrobe_recorder_start(struct kstrobe_recorder *recorder)
{
	struct kstrobe_profile *profile = recorder->profile;
	struct kstrobe_ioc start = { 0 };
	int error = prepare(recorder);

	if (error)
		return error;
	kstrobe_origin_init(&profile->origin);
	profile->start = profile->origin.monotonic;
	recorder->resolver.max_depth = recorder->config.max_depth;
	recorder->resolver.nr_arguments = kstrobe_origin_nr_arguments(&profile->origin);
	error = kstrobe_device_call(recorder->device, KSTROBE_IOC_START, &start);
	if (error == -ENXIO)
		return kstrobe_fail(error, "the recording has no target");
	if (error)
		return kstrobe_fail(error, "cannot start the recording: %s", strerror(-error));
	kstrobe_drain_run(recorder->drain);
	recorder->state = KSTROBE_RECORDER_RUNNING;
	recorder->resolver.writer = kstrobe_capture_stream_begin(&recorder->capture, profile, &profile->origin);
	return 0;
}

int kstrobe_recorder_fd(const struct kstrobe_recorder *recorder)
{
	return recorder->drain->queue.has_work;
}

static int pair_records(struct kstrobe_recorder *recorder)
{
	uint64_t now = kstrobe_now(), complete_before = recorder->drain_status.complete_before;

	if (now < recorder->next_pairing)
		return 0;
	recorder->next_pairing = now + PAIRING_INTERVAL;
	return kstrobe_resolver_complete(&recorder->resolver, complete_before - MIN(complete_before, PAIRING_MARGIN));
}

int kstrobe_recorder_work(struct kstrobe_recorder *recorder)
{
	int error = kstrobe_recorder_check_running(recorder);

	if (!error)
		error = take_batches(recorder);
	if (!error)
		error = pair_records(recorder);
	if (!error)
		error = keep_up(recorder);
	return error;
}

/* Samples that still wait for a file stay for the next capture. */
static int end_capture(struct kstrobe_recorder *recorder, uint64_t time)
{
	int error = catch_up(recorder, false, time + CUT_PATIENCE);

	/* A thread that never wakes would otherwise be in no capture but the last. */
	if (!error && recorder->capture.is_open)
		error = kstrobe_off_cpu_cut(&recorder->resolver.off_cpu, MIN(time, recorder->drain_status.caught_up));
	if (!error)
		error = kstrobe_resolver_settle(&recorder->resolver, kstrobe_now() + CUT_PATIENCE);
	kstrobe_capture_stream_end(&recorder->capture, time, update_losses(recorder), !error);
	recorder->resolver.writer = NULL;
	return error;
}

int kstrobe_recorder_capture(struct kstrobe_recorder *recorder, kstrobe_output_fn output, void *context)
{
	struct kstrobe_origin origin;
	int error;

	if (recorder->state == KSTROBE_RECORDER_STOPPED)
		return kstrobe_recorder_check_running(recorder);
	recorder->capture.output = output;
	recorder->capture.context = context;
	if (recorder->state != KSTROBE_RECORDER_RUNNING)
		return 0;

	kstrobe_origin_init(&origin);
	error = end_capture(recorder, origin.monotonic);
	recorder->resolver.writer = kstrobe_capture_stream_begin(&recorder->capture, recorder->profile, &origin);
	return error ? error : kstrobe_recorder_work(recorder);
}

void kstrobe_recorder_drop_capture(struct kstrobe_recorder *recorder)
{
	kstrobe_capture_stream_deinit(&recorder->capture);
	recorder->capture.output = NULL;
	recorder->resolver.writer = NULL;
}

/* This goes on after an error, since what can still be counted is worth having. */
static int take_last_batches(struct kstrobe_recorder *recorder)
{
	int error, first_error = 0;

	do {
		wait_for_drain(recorder);
		error = take_batches(recorder);
		if (!error)
			error = keep_up(recorder);
		if (!first_error)
			first_error = error;
	} while (!recorder->drain_status.has_ended);
	error = kstrobe_resolver_complete(&recorder->resolver, UINT64_MAX);
	return first_error ? first_error : error;
}

int kstrobe_recorder_stop(struct kstrobe_recorder *recorder, struct kstrobe_profile **profile)
{
	struct kstrobe_ioc stop = { .flags = KSTROBE_STOP_NO_WAIT };
	int naming_error, error = kstrobe_recorder_check_running(recorder);

	*profile = NULL;
	if (error)
		return error;
	error = kstrobe_device_call(recorder->device, KSTROBE_IOC_STOP, &stop);
	if (error)
		return kstrobe_fail(error, "cannot stop the recording: %s", strerror(-error));
	recorder->state = KSTROBE_RECORDER_STOPPED;
	recorder->profile->end = kstrobe_now();

	error = take_last_batches(recorder);
	kstrobe_recorder_count_misses(recorder);
	naming_error = kstrobe_resolver_settle(&recorder->resolver, UINT64_MAX);
	kstrobe_capture_stream_end(&recorder->capture, recorder->profile->end, update_losses(recorder), !naming_error);
	kstrobe_deliver_messages();
	kstrobe_resolver_release_stacks(&recorder->resolver);
	*profile = recorder->profile;
	recorder->profile = NULL;
	return naming_error ? naming_error : error;
}
