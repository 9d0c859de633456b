// SPDX-License-Identifier: GPL-2.0-only
/* Runs a recording: drains the rings, feeds the module tables, and lets files go. */
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/log.h"
#include "device/device.h"
#include "device/records.h"
#include "record/recorder.h"

#define PRUNE_INTERVAL	NSEC_PER_SEC
/* How long a file outlives its last mapping, in case its program runs again */
#define PRUNE_DELAY	(2 * NSEC_PER_SEC)
/* A busy target must not keep the caller from its signals. */
#define MAX_READS	64
/* Nor may one that keeps mapping files keep us from the rings. */
#define MAX_NEWS	8

static int take_sample(struct kstrobe_recorder *recorder, const struct kstrobe_sample *sample)
{
	unsigned int flags = sample->header.flags;
	struct kstrobe_user_stack user = {
		kstrobe_sample_frames(sample) + sample->nr_kernel, sample->nr_user, sample->end,
		flags & KSTROBE_SAMPLE_JIT,
	};

	if (flags & (KSTROBE_SAMPLE_JVM | KSTROBE_SAMPLE_JIT))
		recorder->last_generated = MAX(recorder->last_generated, sample->header.time);
	if (!sample->deferred_offset)
		return kstrobe_ledger_add(&recorder->ledger, sample, &user);
	/* The JVM may be gone by the time that the walk can go on, so its names are read now. */
	if (flags & KSTROBE_SAMPLE_JVM && kstrobe_jits_name(&recorder->jits, sample, &user))
		return -ENOMEM;
	return kstrobe_finisher_add(&recorder->finisher, sample);
}

static int take_record(struct kstrobe_recorder *recorder, const struct kstrobe_record *record)
{
	if (record->type == KSTROBE_RECORD_SAMPLE)
		return take_sample(recorder, (const void *)record);
	if (record->type >= KSTROBE_RECORD_WAKE && record->type <= KSTROBE_RECORD_STILL_WAITING)
		return kstrobe_ledger_add_switch(&recorder->ledger, (const void *)record);
	recorder->ledger.has_lost_records |= record->type == KSTROBE_RECORD_LOST;
	return 0;
}

/* Returns 1 if the rings may hold more. Losses are read from the counters instead. */
static int read_records(struct kstrobe_recorder *recorder)
{
	ssize_t size = read(recorder->device, recorder->buffer, recorder->buffer_size);
	const struct kstrobe_record *record;
	ssize_t at;

	if (size < 0 && errno != EAGAIN && errno != EINTR)
		return kstrobe_fail(kstrobe_errno(), "cannot read samples: %s", strerror(errno));
	recorder->jits.round++;
	for (at = 0; at < size; at += record->size) {
		record = kstrobe_record_part(recorder->buffer, at);
		if (take_record(recorder, record))
			return -ENOMEM;
	}
	return size > 0 && recorder->buffer_size - size < recorder->config.max_record;
}

int kstrobe_recorder_collect(struct kstrobe_recorder *recorder, bool wait)
{
	struct kstrobe_entry *entry;
	int error = 0;

	while (!error && (entry = kstrobe_catalog_collect(&recorder->catalog, wait))) {
		kstrobe_catalog_upload(&recorder->catalog, entry);
		error = kstrobe_finisher_resume(&recorder->finisher, entry);
	}
	return error;
}

/* No record that is yet to be dealt with is older than this. */
static uint64_t horizon(const struct kstrobe_recorder *recorder, uint64_t drained)
{
	size_t i;

	for (i = 0; i < recorder->catalog.entries.nr; i++) {
		const struct kstrobe_entry *entry = recorder->catalog.entries.at[i];

		if (entry && !entry->ready)
			drained = MIN(drained,
				      MIN(entry->first_needed, kstrobe_finisher_oldest(entry)));
	}
	return drained;
}

static int prune(struct kstrobe_recorder *recorder, uint64_t before)
{
	uint32_t i, ids[256];
	struct kstrobe_ioc_file_prune request = {
		.before = before, .ids = (uintptr_t)ids, .max_ids = ARRAY_SIZE(ids),
	};

	do {
		if (kstrobe_device_call(recorder->device, KSTROBE_IOC_FILE_PRUNE, &request))
			return 0;
		for (i = 0; i < request.nr_ids; i++) {
			struct kstrobe_entry *entry =
				kstrobe_catalog_find(&recorder->catalog, ids[i]);

			if (!entry || !entry->ready)
				continue;
			if (kstrobe_places_name_file(&recorder->places, entry))
				return -ENOMEM;
			kstrobe_catalog_remove(&recorder->catalog, entry);
		}
	} while (request.nr_ids == request.max_ids);
	return 0;
}

static int check_running(const struct kstrobe_recorder *recorder)
{
	if (recorder->started && recorder->profile)
		return 0;
	return kstrobe_fail(-EBADFD, "the recording is not running");
}

/*
 * The module wakes us for the first sample with generated code, and this timer for the rest. It
 * must run until the module too has seen a quiet spell, even if a read finds nothing new.
 */
static void set_timer(struct kstrobe_recorder *recorder, uint64_t drained)
{
	bool wanted = drained < recorder->last_generated + 2 * KSTROBE_GENERATED_QUIET;
	struct itimerspec soon = { .it_value.tv_nsec = wanted ? KSTROBE_GENERATED_QUIET : 0 };

	if (wanted || recorder->timer_is_set)
		timerfd_settime(recorder->timer, 0, &soon, NULL);
	recorder->timer_is_set = wanted;
}

int kstrobe_recorder_work(struct kstrobe_recorder *recorder)
{
	int reads = 0, more = check_running(recorder);
	uint64_t now = kstrobe_now(), before;

	if (more)
		return more;
	recorder->catalog.now = now;
	do {
		more = kstrobe_jits_discover(&recorder->jits, MAX_NEWS) ?:
		       kstrobe_recorder_collect(recorder, false) ?: read_records(recorder);
		more = more < 0 ? more : kstrobe_tape_work(recorder, now) ?: more;
	} while (more > 0 && ++reads < MAX_READS);
	set_timer(recorder, now);
	if (more)
		return MIN(more, 0);

	recorder->catalog.drained = now;
	if (recorder->forgets && kstrobe_recorder_renew(recorder, now))
		return -ENOMEM;
	/* However long the set-up took, an expected program gets time to map its files. */
	recorder->next_prune = recorder->next_prune ?: now + PRUNE_DELAY;
	if (now < recorder->next_prune)
		return 0;
	recorder->next_prune = now + PRUNE_INTERVAL;
	before = horizon(recorder, now);
	before -= MIN(before, PRUNE_DELAY);
	return kstrobe_intervals_pair(&recorder->ledger.intervals, before) ?:
	       kstrobe_jits_reap(&recorder->jits, before) ?: prune(recorder, before);
}

int kstrobe_recorder_capture(struct kstrobe_recorder *recorder, kstrobe_output_fn output,
			     void *context)
{
	struct kstrobe_intervals *intervals = &recorder->ledger.intervals;
	struct kstrobe_origin origin;
	int error = 0;

	if (recorder->started) {
		error = check_running(recorder);
		if (error)
			return error;
		kstrobe_origin_init(&origin);
		error = kstrobe_recorder_work(recorder) ?:
			kstrobe_intervals_pair(intervals, intervals->complete_before);
		/* A thread that never wakes would otherwise be in no capture but the last. */
		if (!error && recorder->tape.is_writing)
			error = kstrobe_ledger_cut_intervals(&recorder->ledger,
					MIN(origin.monotonic, recorder->catalog.drained));
		error = kstrobe_tape_end(recorder, origin.monotonic) ?: error;
	}
	recorder->tape.output = output;
	recorder->tape.context = context;
	if (recorder->started)
		kstrobe_tape_begin(recorder, &origin);
	return error;
}

int kstrobe_recorder_stop(struct kstrobe_recorder *recorder, struct kstrobe_profile **profile)
{
	struct kstrobe_ioc stop = { .flags = KSTROBE_STOP_NO_WAIT };
	int error = check_running(recorder), naming_error;

	*profile = NULL;
	if (error)
		return error;
	error = kstrobe_device_call(recorder->device, KSTROBE_IOC_STOP, &stop);
	if (error)
		return kstrobe_fail(error, "cannot stop the recording: %s", strerror(-error));
	recorder->profile->end = kstrobe_now();

	do {
		error = read_records(recorder);
	} while (error > 0);
	error = kstrobe_recorder_collect(recorder, true) ?: error;
	error = kstrobe_intervals_pair(&recorder->ledger.intervals, UINT64_MAX) ?: error;
	error = kstrobe_jits_reap(&recorder->jits, UINT64_MAX) ?: error;
	kstrobe_recorder_count_misses(recorder);

	/* What was counted before an error is still worth having. */
	naming_error = kstrobe_places_name_files(&recorder->places) ?:
		       kstrobe_tape_end(recorder, recorder->profile->end) ?:
		       kstrobe_namer_count(&recorder->namer, &recorder->ledger.buckets);
	if (naming_error)
		return naming_error;
	*profile = recorder->profile;
	recorder->profile = NULL;
	return error;
}
