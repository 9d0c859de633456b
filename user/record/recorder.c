// SPDX-License-Identifier: GPL-2.0-only
/* Sets up a recording. */
#include <inttypes.h>
#include <link.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/log.h"
#include "base/sized.h"
#include "device/device.h"
#include "elf/needed.h"
#include "record/recorder.h"
#include "table/prepared.h"

#define READ_SIZE	(256U << 10)
#define MAX_FIRST_NEWS	65536

static int configure(struct kstrobe_recorder *recorder, const struct kstrobe_recorder_opts *opts)
{
	int error;

	recorder->config = (struct kstrobe_ioc_config) {
		.flags = opts->flags,
		.max_depth = opts->max_depth,
		.stack_copy = opts->stack_copy,
		.ring_size = opts->ring_size,
		.max_ranges = opts->max_ranges,
		.max_files = opts->max_files,
		.max_rows = opts->max_rows,
		.max_rate = opts->max_rate,
		.cpu_share = opts->cpu_share,
		.cpus_size = opts->cpus_size,
		.cpus = (uintptr_t)opts->cpus,
		.table_bytes = opts->table_bytes,
	};
	error = kstrobe_device_call(recorder->device, KSTROBE_IOC_CONFIG, &recorder->config);
	if (error == -ENODEV)
		return kstrobe_fail(-EINVAL, "the list of CPUs names one that this machine lacks");
	if (error == -ERANGE || error == -EINVAL)
		return kstrobe_fail(error, "the module refuses these limits");
	return error ? kstrobe_fail(error, "cannot configure the session: %s", strerror(-error)) :
	       0;
}

void kstrobe_recorder_init_names(struct kstrobe_recorder *recorder, struct kstrobe_profile *profile)
{
	recorder->profile = profile;
	recorder->places = (struct kstrobe_places) { &recorder->catalog, profile };
	recorder->stacks = (struct kstrobe_stacks) { &recorder->places };
	recorder->namer = (struct kstrobe_namer) { &recorder->stacks };
	recorder->ledger.profile = profile;
	recorder->ledger.tasks = (struct kstrobe_tasks) { profile };
}

void kstrobe_recorder_free_names(struct kstrobe_recorder *recorder)
{
	kstrobe_tasks_deinit(&recorder->ledger.tasks);
	kstrobe_namer_deinit(&recorder->namer);
	kstrobe_stacks_deinit(&recorder->stacks);
	kstrobe_places_deinit(&recorder->places);
}

/* After an upgrade, the old module may still be loaded. Its samples lack some of our fields. */
static bool lacks_newest_request(int device)
{
	struct kstrobe_ioc_call_stats request = { 0 };

	return kstrobe_device_call(device, KSTROBE_IOC_CALL_STATS, &request) == -ENOTTY;
}

static int create_parts(struct kstrobe_recorder *recorder, const struct kstrobe_recorder_opts *opts)
{
	struct kstrobe_ioc_info info = { 0 };
	int title, error = kstrobe_device_call(recorder->device, KSTROBE_IOC_INFO, &info);
	struct kstrobe_object_opts reading = {
		kstrobe_machine_find(info.machine), recorder->config.max_rows,
		opts->naming & KSTROBE_NAMING_NO_DWARF, recorder->tables, &recorder->device,
	};

	if (error || !reading.machine || info.table_version < KSTROBE_TABLE_VERSION ||
	    lacks_newest_request(recorder->device))
		return kstrobe_fail(-EPROTO, "the loaded kstrobe module does not suit this release; %s",
				    "unload it with rmmod kstrobe");

	recorder->buffer_size = MAX(recorder->config.max_record, READ_SIZE);
	recorder->buffer = malloc(recorder->buffer_size);
	recorder->profile = kstrobe_profile_create();
	title = recorder->profile ? kstrobe_profile_string(recorder->profile, opts->title) :
		-ENOMEM;
	if (!recorder->buffer || title < 0)
		return kstrobe_no_memory();
	recorder->profile->title = title;

	recorder->tape.limit = opts->max_capture;
	recorder->forgets = opts->naming & KSTROBE_NAMING_FORGET;
	recorder->jits = (struct kstrobe_jits) { &recorder->places };
	kstrobe_ledger_init(&recorder->ledger, &recorder->stacks, &recorder->jits);
	kstrobe_recorder_init_names(recorder, recorder->profile);
	recorder->finisher = (struct kstrobe_finisher) {
		&recorder->catalog, &recorder->ledger, kstrobe_finisher_budget(),
	};
	kstrobe_copy_walker_init(&recorder->finisher.walker, reading.machine, recorder->config.max_depth,
				 kstrobe_finisher_find_table, &recorder->finisher);
	return kstrobe_catalog_init(&recorder->catalog, recorder->device,
				    recorder->config.table_bytes, &reading);
}

static int create_epoll(struct kstrobe_recorder *recorder)
{
	struct epoll_event readable = { .events = EPOLLIN | EPOLLPRI };

	recorder->epoll = epoll_create1(EPOLL_CLOEXEC);
	recorder->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	if (recorder->epoll < 0 || recorder->timer < 0 ||
	    epoll_ctl(recorder->epoll, EPOLL_CTL_ADD, recorder->timer, &readable) ||
	    epoll_ctl(recorder->epoll, EPOLL_CTL_ADD, recorder->device, &readable) ||
	    epoll_ctl(recorder->epoll, EPOLL_CTL_ADD, recorder->catalog.loader.event, &readable))
		return kstrobe_fail(kstrobe_errno(), "cannot set up epoll: %s", strerror(errno));
	return 0;
}

int kstrobe_recorder_create(const struct kstrobe_recorder_opts *their_opts,
			    struct kstrobe_recorder **result)
{
	struct kstrobe_recorder *recorder;
	struct kstrobe_recorder_opts opts;
	int error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);

	if (error)
		return error;
	if (opts.naming & ~(KSTROBE_NAMING_NO_DWARF | KSTROBE_NAMING_FORGET))
		return kstrobe_fail(-EINVAL, "a naming flag needs a newer libkstrobe");
	error = opts.tables ? kstrobe_prepared_check_directory(opts.tables) : 0;
	if (error)
		return error;
	recorder = calloc(1, sizeof(*recorder));
	if (!recorder)
		return kstrobe_no_memory();

	recorder->epoll = -1;
	recorder->timer = -1;
	recorder->tables = opts.tables ? realpath(opts.tables, NULL) : NULL;
	recorder->device = kstrobe_device_open();
	error = MIN(recorder->device, 0) ?: configure(recorder, &opts) ?:
		create_parts(recorder, &opts) ?: create_epoll(recorder);
	if (error)
		kstrobe_recorder_destroy(recorder);
	else
		*result = recorder;
	return error;
}

void kstrobe_recorder_destroy(struct kstrobe_recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->tape.is_writing)
		kstrobe_writer_deinit(&recorder->tape.writer);
	kstrobe_finisher_deinit(&recorder->finisher);
	kstrobe_finder_deinit(&recorder->finder);
	kstrobe_ledger_deinit(&recorder->ledger);
	kstrobe_jits_deinit(&recorder->jits);
	kstrobe_recorder_free_names(recorder);
	kstrobe_catalog_deinit(&recorder->catalog);
	kstrobe_profile_destroy(recorder->profile);
	if (recorder->timer >= 0)
		close(recorder->timer);
	if (recorder->epoll >= 0)
		close(recorder->epoll);
	if (recorder->device >= 0)
		close(recorder->device);
	free(recorder->buffer);
	free(recorder->tables);
	free(recorder);
}

int kstrobe_recorder_check_unstarted(const struct kstrobe_recorder *recorder)
{
	if (recorder->spoilt)
		return kstrobe_fail(-EBADFD, "an event of this recording was added only in part");
	return recorder->started ? kstrobe_fail(-EBADFD, "the recording has started already") : 0;
}

static int need_path(struct kstrobe_recorder *recorder, const char *path)
{
	int id = kstrobe_device_file_add(recorder->device, path);

	return id > 0 && !kstrobe_catalog_need(&recorder->catalog, id, 0) ? -ENOMEM : 0;
}

/* Our samples of ourselves, as we compile tables, must not wait for one and crowd out the rest. */
static int need_own_code(struct dl_phdr_info *object, size_t size, void *recorder)
{
	const char *name = kstrobe_basename(object->dlpi_name);

	if (!*name)
		return need_path(recorder, "/proc/self/exe");
	if (kstrobe_starts_with(name, "libc.so") || kstrobe_starts_with(name, "libkstrobe.so"))
		return need_path(recorder, object->dlpi_name);
	return 0;
}

int kstrobe_recorder_add_target(struct kstrobe_recorder *recorder, uint32_t type, uint32_t id,
				uint32_t flags)
{
	struct kstrobe_ioc_target target = { .flags = flags, .type = type, .id = id };
	int error = kstrobe_device_call(recorder->device, KSTROBE_IOC_TARGET, &target);

	if (error == -ESRCH)
		return kstrobe_fail(error, "there is no %s %" PRIu32,
				    type == KSTROBE_TARGET_THREAD ? "thread" : "process", id);
	if (error)
		return kstrobe_fail(error, "cannot set the target: %s", strerror(-error));
	if (type == KSTROBE_TARGET_ALL)
		return dl_iterate_phdr(need_own_code, recorder);
	if (flags & KSTROBE_TARGET_ON_EXEC)
		return 0;
	recorder->preload_mapped = true;
	return type == KSTROBE_TARGET_CGROUP ? 0 :
	       kstrobe_finder_add_process(&recorder->finder, id);
}

int kstrobe_recorder_expect(struct kstrobe_recorder *recorder, const char *path)
{
	struct kstrobe_strings paths = { 0 };
	int error = kstrobe_recorder_check_unstarted(recorder) ?:
		    kstrobe_needed_files(path, &(struct kstrobe_needed_opts) {
			.will_run = true, .become = recorder->become }, &paths);
	size_t i;

	for (i = 0; i < paths.copies.nr && !error; i++) {
		const char *file = kstrobe_strings_get(&paths, i);

		error = need_path(recorder, file) ?:
			kstrobe_finder_add_file(&recorder->finder, file);
	}
	kstrobe_strings_deinit(&paths);
	return error;
}

/* At the least, that is the vDSO. */
static int need_mapped_files(struct kstrobe_recorder *recorder)
{
	struct kstrobe_ioc_stats stats = { .last_file_id = KSTROBE_FILE_VDSO };
	uint32_t id;

	/* All the threads that are blocked at the start are walked at once, too many to defer. */
	if (recorder->preload_mapped || recorder->off_cpu)
		kstrobe_device_call(recorder->device, KSTROBE_IOC_STATS, &stats);
	for (id = KSTROBE_FILE_VDSO; id <= stats.last_file_id; id++) {
		int state = kstrobe_device_file_path(recorder->device, id, NULL, 0);

		if (state >= 0 && state & KSTROBE_FILE_MAPPED &&
		    !kstrobe_catalog_need(&recorder->catalog, id, 0))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_recorder_start(struct kstrobe_recorder *recorder)
{
	struct kstrobe_ioc start = { 0 };
	int error = kstrobe_recorder_check_unstarted(recorder);

	if (!error && !recorder->profile->events.nr)
		error = kstrobe_recorder_add_event(recorder, "cpu-clock", NULL);
	error = error ?: need_mapped_files(recorder) ?:
		kstrobe_jits_discover(&recorder->jits, MAX_FIRST_NEWS) ?:
		kstrobe_recorder_collect(recorder, true);
	if (error)
		return error;

	kstrobe_origin_init(&recorder->profile->origin);
	recorder->profile->start = recorder->profile->origin.monotonic;
	recorder->ledger.nr_arguments = kstrobe_origin_nr_arguments(&recorder->profile->origin);
	error = kstrobe_device_call(recorder->device, KSTROBE_IOC_START, &start);
	if (error == -ENXIO)
		return kstrobe_fail(error, "the recording has no target");
	if (error)
		return kstrobe_fail(error, "cannot start the recording: %s", strerror(-error));
	recorder->started = true;
	kstrobe_tape_begin(recorder, &recorder->profile->origin);
	return 0;
}

int kstrobe_recorder_fd(const struct kstrobe_recorder *recorder)
{
	return recorder->epoll;
}

int kstrobe_recorder_stats(struct kstrobe_recorder *recorder, struct kstrobe_recorder_stats *result)
{
	struct kstrobe_ioc_stats stats = { 0 };
	int error = kstrobe_device_call(recorder->device, KSTROBE_IOC_STATS, &stats);
	struct kstrobe_recorder_stats ours = {
		.taken = stats.taken,
		.delivered = stats.delivered,
		.lost_ring = stats.lost_ring,
		.lost_nested = stats.lost_nested,
		.lost_budget = stats.lost_budget,
		.deferred = stats.deferred,
		.idle = stats.idle,
		.state = stats.state,
		.unpaired = recorder->ledger.intervals.dropped,
		.unnamed_jits = recorder->jits.unnamed,
		.capture_is_full = recorder->tape.writer.is_full,
		.probes_left = stats.nr_sources,
		.unfinished = recorder->unfinished,
		.threads_left = stats.nr_threads,
	};

	if (error)
		return kstrobe_fail(error, "cannot read the counters: %s", strerror(-error));
	return kstrobe_sized_export(result, &ours, sizeof(ours));
}

const char *kstrobe_recorder_file_without_cfi(const struct kstrobe_recorder *recorder,
					      unsigned int index)
{
	const struct kstrobe_strings *paths = &recorder->catalog.without_cfi;

	return index < paths->copies.nr ? kstrobe_strings_get(paths, index) : NULL;
}
