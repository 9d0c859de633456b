// SPDX-License-Identifier: GPL-2.0-only
/* The first stage of a recording: a thread that empties the rings, and never waits for anything else. */
#include <poll.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "device/records.h"
#include "drain/drain.h"
#include "os/thread.h"

#define READ_SIZE		(256U << 10)
/* No ring of the default size wakes the reader for less. */
#define LEAST_WAKEUP_BYTES	(32U << 10)
/* The queue may take this share of RAM, and so may the deferred samples that wait for tables. */
#define SHARE_OF_RAM		32
#define MAX_BYTES		(64UL << 20)
/* In one round, so that neither a busy target nor one that keeps mapping files holds up the rest */
#define MAX_READS		4
#define MAX_DISCOVERIES		8
#define MAX_FIRST_DISCOVERIES	65536
/* The resolver is woken no more often than this, unless batches fill up. */
#define PUSH_INTERVAL		(50 * NSEC_PER_MSEC)
#define PRUNE_INTERVAL		NSEC_PER_SEC
/* However long the set-up took, a program that is expected gets this long to map its files. */
#define FIRST_PRUNE_DELAY	(2 * NSEC_PER_SEC)
/* A process is kept for this long after it was found gone, for samples that were still being written. */
#define REAP_DELAY		(2 * NSEC_PER_SEC)
#define LONGEST_SLEEP		(500 * NSEC_PER_MSEC)

/* Records */

/* Returns the copy, or NULL without memory. */
static struct kstrobe_sample *add_from_walk(struct kstrobe_drain *drain, const struct kstrobe_sample *sample, size_t size)
{
	if (!drain->from_walks)
		drain->from_walks = calloc(1, sizeof(*drain->from_walks));
	return drain->from_walks ? kstrobe_records_append(&drain->from_walks->records, sample, size) : NULL;
}

static int take_finished(void *context, const struct kstrobe_sample *sample)
{
	struct kstrobe_drain *drain = context;

	if (sample->header.flags & drain->runtime_flags)
		return kstrobe_processes_add_sample(&drain->processes, sample);
	return add_from_walk(drain, sample, sample->header.size) ? 0 : kstrobe_no_memory();
}

static int send_kernel_frames(struct kstrobe_drain *drain, const struct kstrobe_sample *sample)
{
	struct kstrobe_sample *copy = add_from_walk(drain, sample, sample->frames_offset + sample->nr_kernel * sizeof(__u64));

	if (!copy)
		return kstrobe_no_memory();
	copy->header.type = KSTROBE_RECORD_KERNEL_FRAMES;
	copy->nr_user = 0;
	return 0;
}

static bool needs_work(const struct kstrobe_drain *drain, const struct kstrobe_record *record)
{
	return record->type == KSTROBE_RECORD_SAMPLE &&
	       (record->flags & drain->runtime_flags || ((const struct kstrobe_sample *)record)->deferred_offset);
}

static void note_generated(struct kstrobe_drain *drain, const struct kstrobe_sample *sample)
{
	if (sample->header.flags & drain->runtime_flags & ~KSTROBE_SAMPLE_SCRIPT)
		drain->last_generated = MAX(drain->last_generated, sample->header.time);
}

/* The process may be gone by the time that a deferred walk can go on, so the names so far are read now. */
static int divert(struct kstrobe_drain *drain, struct kstrobe_sample *sample, uint64_t now)
{
	bool needs_sites = kstrobe_sample_needs_sites(sample);

	/* The module has crossed a JIT's code by guessing. */
	if (sample->header.flags & KSTROBE_SAMPLE_JIT && sample->end == KSTROBE_END_ROOT)
		sample->end = KSTROBE_END_ANONYMOUS;
	note_generated(drain, sample);
	if (sample->descriptions_offset && kstrobe_processes_take_descriptions(&drain->processes, sample))
		return -ENOMEM;
	if ((needs_sites || sample->header.flags & drain->runtime_flags) &&
	    kstrobe_processes_add_sample(&drain->processes, sample))
		return -ENOMEM;
	if (!sample->deferred_offset)
		return 0;
	if (sample->nr_kernel && send_kernel_frames(drain, sample))
		return -ENOMEM;
	return needs_sites ? 0 : kstrobe_deferred_walks_add(&drain->deferred, sample, now);
}

/* Whether a record is a sample that needs nothing but names for its generated frames, as @model does. */
static bool joins(const struct kstrobe_sample *sample, const struct kstrobe_sample *model)
{
	return sample->header.type == KSTROBE_RECORD_SAMPLE && sample->header.flags == model->header.flags &&
	       sample->space == model->space && sample->cpu == model->cpu && !sample->deferred_offset &&
	       !sample->descriptions_offset;
}

/* @model has been diverted. This sends the samples after it that join it to its process, and moves *@from past them. */
static int divert_followers(struct kstrobe_drain *drain, const struct kstrobe_sample *model, uint8_t **from, const uint8_t *end)
{
	const struct kstrobe_sample *last = NULL;
	uint8_t *first = *from, *next = first;

	if (model->deferred_offset || model->header.flags & KSTROBE_SAMPLE_JIT)
		return 0;
	for (; next < end && joins((const void *)next, model); next += last->header.size)
		last = (const void *)next;
	if (!last)
		return 0;
	*from = next;
	note_generated(drain, last);
	return kstrobe_processes_add_more(&drain->processes, model->space, first, next - first);
}

/* Of the @size bytes that have been read behind @records, this keeps the records that need no more work. */
static int sort_records(struct kstrobe_drain *drain, struct kstrobe_buffer *records, size_t size, uint64_t now)
{
	uint8_t *to = records->at + records->nr, *from = to;
	const uint8_t *end = to + size;
	int error = 0;

	while (from < end && !error) {
		const uint8_t *run = from;

		while (from < end && !needs_work(drain, (const void *)from))
			from += ((const struct kstrobe_record *)from)->size;
		if (to != run)
			memmove(to, run, from - run);
		to += from - run;
		if (from < end) {
			struct kstrobe_sample *sample = (void *)from;

			from += sample->header.size;
			error = divert(drain, sample, now);
			if (!error)
				error = divert_followers(drain, sample, &from, end);
		}
	}
	records->nr = to - records->at;
	return error;
}

static void push(struct kstrobe_drain *drain, struct kstrobe_batch **batch)
{
	if (!*batch || !(*batch)->records.nr)
		return;
	kstrobe_queue_push(&drain->queue, *batch);
	*batch = NULL;
}

/* Adds to @total what it has read. Returns 1 if the rings may hold more, 0 if they do not, or a negative errno. */
static int read_once(struct kstrobe_drain *drain, uint64_t now, size_t *total)
{
	struct kstrobe_buffer *records;
	ssize_t size;
	size_t room;
	int error;

	if (!drain->from_rings)
		drain->from_rings = kstrobe_queue_new_batch(&drain->queue);
	if (!drain->from_rings)
		return -ENOMEM;
	records = &drain->from_rings->records;
	room = records->room - records->nr;
	size = read(drain->loader->device, records->at + records->nr, room);
	if (size < 0 && errno != EAGAIN)
		return errno == EINTR ? 1 : kstrobe_fail(kstrobe_errno(), "cannot read samples: %s", strerror(errno));
	drain->has_read_all = !size;
	if (size <= 0)
		return 0;

	*total += size;
	error = sort_records(drain, records, size, now);
	if (records->room - records->nr < drain->max_record)
		push(drain, &drain->from_rings);
	if (drain->from_walks && drain->from_walks->records.nr >= READ_SIZE)
		push(drain, &drain->from_walks);
	if (error)
		return error;
	return room - size < drain->max_record;
}

/* Rounds */

/* What the thread's last sleep ended with, and what its next one depends on. */
struct round {
	uint64_t now;
	bool is_running;
	bool has_new_mappings;
	bool may_have_more;	/* The device may have something for which it will not wake us. */
	struct kstrobe_queue_state queue;
	bool has_jobs;
	bool awaits_names;	/* This round has sent samples to be named, and the one before had none out. */
	bool has_process_jobs;
};

static int read_rings(struct kstrobe_drain *drain, struct round *round)
{
	int reads, more = 1;
	size_t total = 0;

	for (reads = 0; reads < MAX_READS && more > 0; reads++)
		more = read_once(drain, round->now, &total);
	if (!more)
		drain->drained = round->now;
	round->may_have_more |= more || total >= drain->busy_bytes;
	return more < 0 ? more : 0;
}

static int collect_jobs(struct kstrobe_drain *drain, uint64_t now)
{
	if (kstrobe_file_cache_collect(&drain->files, now)) {
		int error = kstrobe_deferred_walks_resume(&drain->deferred, now);

		if (error)
			return error;
	}
	return kstrobe_processes_collect(&drain->processes);
}

static void prune(struct kstrobe_drain *drain, const struct round *round)
{
	uint64_t horizon = MIN(round->queue.resolved_before, kstrobe_deferred_walks_oldest(&drain->deferred, false));

	if (!drain->next_prune)
		drain->next_prune = round->now + FIRST_PRUNE_DELAY;
	if (round->now < drain->next_prune)
		return;
	drain->next_prune = round->now + PRUNE_INTERVAL;
	kstrobe_processes_reap(&drain->processes, horizon - MIN(horizon, REAP_DELAY), round->now);
	kstrobe_file_cache_prune(&drain->files, horizon);
}

static int take_from_module(struct kstrobe_drain *drain, struct round *round)
{
	if (round->has_new_mappings && kstrobe_processes_discover(&drain->processes, MAX_DISCOVERIES))
		return -ENOMEM;
	prune(drain, round);
	return round->queue.is_full ? 0 : read_rings(drain, round);
}

static int check_jobs(struct kstrobe_drain *drain, struct round *round)
{
	enum kstrobe_workload files, processes, interpreters, all;
	int error = kstrobe_processes_submit(&drain->processes);

	/* This comes second, since a JIT runs its code sooner than an interpreter runs its script. */
	if (!error && round->has_new_mappings)
		error = kstrobe_interpreter_search_extend(&drain->interpreters, &drain->files);
	if (error)
		return error;
	error = kstrobe_processes_check(&drain->processes, round->now, &processes);
	files = kstrobe_file_cache_check(&drain->files, round->now);
	interpreters = kstrobe_interpreter_search_check(&drain->interpreters, round->now);
	all = MAX(MAX(files, processes), interpreters);
	round->has_jobs = all != KSTROBE_WORKLOAD_NONE;
	round->awaits_names = processes == KSTROBE_WORKLOAD_BUSY && !round->has_process_jobs;
	round->has_process_jobs = processes != KSTROBE_WORKLOAD_NONE;
	drain->status.is_idle = all != KSTROBE_WORKLOAD_BUSY;
	return error;
}

/* Once all is read and no job is worth waiting for, the waiting samples go on, and then the processes end. */
static int wind_down(struct kstrobe_drain *drain, struct round *round)
{
	int error;

	kstrobe_file_cache_warn_of_stalled(&drain->files);
	error = kstrobe_deferred_walks_give_up(&drain->deferred);
	if (error)
		return error;
	kstrobe_processes_end(&drain->processes);
	error = check_jobs(drain, round);
	drain->status.has_ended = drain->status.is_idle;
	return error;
}

static int do_round(struct kstrobe_drain *drain, struct round *round)
{
	int error = collect_jobs(drain, round->now);

	round->queue = kstrobe_queue_get_state(&drain->queue, drain->processes.bytes);
	if (!error && round->is_running && !drain->has_read_all)
		error = take_from_module(drain, round);
	if (!error)
		error = check_jobs(drain, round);
	if (!error && drain->has_read_all && drain->status.is_idle)
		error = wind_down(drain, round);
	return error;
}

static bool holds_records(const struct kstrobe_drain *drain)
{
	return (drain->from_rings && drain->from_rings->records.nr) || drain->from_walks;
}

/*
 * A batch that is not full goes only to a resolver that keeps up, or else the queue would be mostly air. It also waits
 * one round for the samples that are being named, so that the resolver wakes once for both.
 */
static void publish(struct kstrobe_drain *drain, const struct round *round)
{
	struct kstrobe_drain_status *status = &drain->status;
	bool is_urgent = round->queue.is_awaited || status->has_ended;
	bool is_due = round->now >= drain->next_push && !round->awaits_names;

	if (is_urgent || (is_due && round->queue.is_short)) {
		push(drain, &drain->from_rings);
		push(drain, &drain->from_walks);
	}
	if (!round->is_running)
		drain->drained = round->now;
	if (!holds_records(drain)) {
		status->caught_up = MIN(drain->drained, kstrobe_processes_oldest(&drain->processes));
		status->complete_before = MIN(status->caught_up, kstrobe_deferred_walks_oldest(&drain->deferred, true));
	}
	status->nr_unnamed_processes = drain->processes.nr_unnamed;
	if (kstrobe_queue_publish(&drain->queue, status, is_due))
		drain->next_push = round->now + PUSH_INTERVAL;
}

/*
 * The module wakes us for the first sample that has generated code, and leaves the rest to a timeout. That
 * must go on until the module too has seen a quiet spell, even if a read finds nothing new.
 */
static uint64_t choose_timeout(const struct kstrobe_drain *drain, const struct round *round)
{
	if (round->now < drain->last_generated + 2 * KSTROBE_GENERATED_QUIET)
		return KSTROBE_GENERATED_QUIET;
	if (holds_records(drain))
		return PUSH_INTERVAL;
	return round->has_jobs ? KSTROBE_WORKERS_CHECK_INTERVAL : LONGEST_SLEEP;
}

/*
 * The device is readable while any ring has a record, which on a large machine is always. Reading that often would take
 * a whole CPU, and would take each ring's head out of its own CPU's cache for every sample. So the drain waits for
 * the module to wake it. This has the device's present state reported too, once.
 */
static int watch_device(struct kstrobe_drain *drain, int operation)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLPRI | EPOLLET };

	return epoll_ctl(drain->wake_ups, operation, drain->loader->device, &event);
}

static void sleep_until_work(struct kstrobe_drain *drain, struct round *round)
{
	uint64_t longest = choose_timeout(drain, round);
	struct timespec timeout = kstrobe_timespec(longest);
	bool has_ended = drain->status.has_ended;
	bool wants_device = round->is_running && !has_ended && !drain->has_read_all && !round->queue.is_full;
	/* While rounds follow one another closely, the next one is soon enough to collect a process's job. */
	bool wants_processes = !has_ended && (!wants_device || longest > KSTROBE_GENERATED_QUIET);
	struct pollfd watched[] = {
		{ .fd = wants_device ? drain->wake_ups : -1, .events = POLLIN },
		{ .fd = drain->queue.has_request, .events = POLLIN },
		{ .fd = kstrobe_workers_fd(drain->files.workers), .events = POLLIN },
		{ .fd = wants_processes ? kstrobe_workers_fd(drain->processes.workers) : -1, .events = POLLIN },
		{ .fd = has_ended ? -1 : kstrobe_workers_fd(drain->interpreters.workers), .events = POLLIN },
	};
	struct epoll_event device = { 0 };

	if (wants_device && round->may_have_more)
		watch_device(drain, EPOLL_CTL_MOD);
	ppoll(watched, ARRAY_SIZE(watched), &timeout, NULL);
	if (watched[0].revents)
		epoll_wait(drain->wake_ups, &device, 1, 0);
	round->has_new_mappings = !wants_device || device.events & EPOLLPRI;
	round->may_have_more = round->has_new_mappings || device.events & EPOLLHUP;
	if (watched[1].revents)
		kstrobe_eventfd_clear(drain->queue.has_request);
}

/* The resolver may still come across files in the last records. */
static void do_round_after_end(struct kstrobe_drain *drain, struct round *round)
{
	kstrobe_file_cache_collect(&drain->files, round->now);
	round->has_jobs = kstrobe_file_cache_check(&drain->files, round->now) != KSTROBE_WORKLOAD_NONE;
	kstrobe_file_cache_warn_of_stalled(&drain->files);
}

static void end_on_error(struct kstrobe_drain *drain, int error)
{
	if (!error)
		return;
	snprintf(drain->error_message, sizeof(drain->error_message), "%s", kstrobe_last_error());
	drain->status.error = error;
	drain->status.has_ended = true;
}

static void *run(void *context)
{
	struct kstrobe_drain *drain = context;
	struct round round = { .has_new_mappings = true, .may_have_more = true };
	int phase;

	kstrobe_log_from_background();
	end_on_error(drain, kstrobe_processes_discover(&drain->processes, MAX_FIRST_DISCOVERIES));
	while ((phase = drain->phase) != KSTROBE_DRAIN_QUITTING) {
		round.now = kstrobe_now();
		round.is_running = phase == KSTROBE_DRAIN_RUNNING;
		if (drain->status.has_ended)
			do_round_after_end(drain, &round);
		else
			end_on_error(drain, do_round(drain, &round));
		publish(drain, &round);
		sleep_until_work(drain, &round);
	}
	return NULL;
}

/* The drain's life */

static int create_wake_ups(struct kstrobe_drain *drain)
{
	drain->wake_ups = epoll_create1(EPOLL_CLOEXEC);
	if (drain->wake_ups < 0 || watch_device(drain, EPOLL_CTL_ADD))
		return kstrobe_fail(kstrobe_errno(), "cannot watch the device: %s", strerror(errno));
	return 0;
}

int kstrobe_drain_create(int device, const struct kstrobe_ioc_config *config, const struct kstrobe_object_opts *opts,
			 struct kstrobe_drain **result)
{
	size_t max_bytes = MIN((uint64_t)sysconf(_SC_PHYS_PAGES) / SHARE_OF_RAM * sysconf(_SC_PAGESIZE), MAX_BYTES);
	struct kstrobe_drain *drain = calloc(1, sizeof(*drain));
	int error;

	if (!drain)
		return kstrobe_no_memory();
	drain->wake_ups = -1;
	drain->max_record = config->max_record;
	drain->busy_bytes = MIN(config->wakeup_bytes, LEAST_WAKEUP_BYTES);
	drain->runtime_flags = kstrobe_runtime_sample_flags();
	error = kstrobe_queue_init(&drain->queue, max_bytes, config->max_record + READ_SIZE);
	if (!error)
		error = kstrobe_loader_create(device, opts, &drain->loader);
	if (!error)
		error = create_wake_ups(drain);
	if (!error)
		error = kstrobe_file_cache_init(&drain->files, drain->loader, config->table_bytes);
	if (!error)
		error = kstrobe_processes_init(&drain->processes, &drain->files, &drain->queue, &drain->deferred);
	if (!error)
		error = kstrobe_interpreter_search_init(&drain->interpreters, drain->loader);
	if (error) {
		kstrobe_drain_destroy(drain);
		return error;
	}
	kstrobe_deferred_walks_init(&drain->deferred, &drain->files, config->max_depth, max_bytes, take_finished, drain);
	*result = drain;
	return 0;
}

static void set_phase(struct kstrobe_drain *drain, enum kstrobe_drain_phase phase)
{
	drain->phase = phase;
	kstrobe_eventfd_set(drain->queue.has_request);
}

void kstrobe_drain_destroy(struct kstrobe_drain *drain)
{
	if (!drain)
		return;
	if (drain->has_thread) {
		set_phase(drain, KSTROBE_DRAIN_QUITTING);
		pthread_join(drain->thread, NULL);
	}
	kstrobe_batch_destroy(drain->from_rings);
	kstrobe_batch_destroy(drain->from_walks);
	kstrobe_deferred_walks_deinit(&drain->deferred);
	kstrobe_interpreter_search_deinit(&drain->interpreters);
	kstrobe_processes_deinit(&drain->processes);
	kstrobe_file_cache_deinit(&drain->files);
	if (drain->wake_ups >= 0)
		close(drain->wake_ups);
	kstrobe_loader_put(drain->loader);
	kstrobe_queue_deinit(&drain->queue);
	free(drain);
}

int kstrobe_drain_prepare(struct kstrobe_drain *drain)
{
	int error;

	if (drain->has_thread)
		return 0;
	error = kstrobe_thread_start(&drain->thread, run, drain);
	drain->has_thread = !error;
	return error;
}

void kstrobe_drain_run(struct kstrobe_drain *drain)
{
	set_phase(drain, KSTROBE_DRAIN_RUNNING);
}
