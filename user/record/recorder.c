// SPDX-License-Identifier: GPL-2.0-only
/* Sets up a recording. */
#include <inttypes.h>
#include <link.h>
#include <unistd.h>

#include "base/log.h"
#include "base/sized.h"
#include "device/device.h"
#include "elf/needed.h"
#include "profile/fields.h"
#include "record/recorder.h"
#include "runtime/foresee.h"
#include "table/cache.h"
#include "table/prepared.h"

/* An epoch has one stack for this many bytes of RAM at most. */
#define RAM_FOR_A_STACK 512

static int configure(struct kstrobe_recorder *recorder, const struct kstrobe_recorder_opts *opts)
{
	int error;

	recorder->config = (struct kstrobe_ioc_config) {
		.flags = opts->flags | KSTROBE_CONFIG_DEFER_JIT,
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
	if (error)
		return kstrobe_fail(error, "cannot configure the session: %s", strerror(-error));
	return 0;
}

/* After an upgrade, the old module may still be loaded. Its samples lack some of our fields. */
static int find_machine(struct kstrobe_recorder *recorder)
{
	struct kstrobe_ioc_info info = { 0 };
	int error = kstrobe_device_call(recorder->device, KSTROBE_IOC_INFO, &info);

	recorder->machine = kstrobe_machine_find(info.machine);
	recorder->features = info.features;
	if (error || !recorder->machine || info.table_version < KSTROBE_TABLE_VERSION || !(info.features & KSTROBE_FEATURE_PROGRAM))
		return kstrobe_fail(-EPROTO, "the loaded kstrobe module does not suit this release; %s",
				    "unload it with rmmod kstrobe");
	return 0;
}

static int create_profile(struct kstrobe_recorder *recorder, const char *title)
{
	uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	struct kstrobe_profile *profile = kstrobe_profile_create();
	int string;

	if (!profile)
		return kstrobe_no_memory();
	recorder->profile = profile;
	profile->max_stacks = MIN(profile->max_stacks, ram / RAM_FOR_A_STACK);
	string = kstrobe_profile_string(profile, title);
	if (string < 0)
		return string;
	profile->title = string;
	return 0;
}

static int create_drain(struct kstrobe_recorder *recorder, const struct kstrobe_recorder_opts *opts)
{
	char tables[PATH_MAX];
	struct kstrobe_object_opts reading = {
		.machine = recorder->machine,
		.max_rows = recorder->config.max_rows,
		.no_dwarf = opts->naming & KSTROBE_NAMING_NO_DWARF,
		.tables = opts->tables ? realpath(opts->tables, tables) : NULL,
	};
	int error = kstrobe_drain_create(recorder->device, &recorder->config, &reading, &recorder->drain);

	if (error || opts->naming & KSTROBE_NAMING_NO_SCRIPTS)
		return error;
	recorder->drain->loader->wants_scripts = true;
	return kstrobe_interpreter_search_start(&recorder->drain->interpreters);
}

static int init_recorder(struct kstrobe_recorder *recorder, const struct kstrobe_recorder_opts *opts)
{
	int error;

	recorder->capture.max_size = opts->max_capture;
	recorder->device = kstrobe_device_open();
	if (recorder->device < 0)
		return recorder->device;
	error = find_machine(recorder);
	if (!error)
		error = configure(recorder, opts);
	if (!error)
		error = create_profile(recorder, opts->title);
	if (!error)
		error = kstrobe_profile_choose_fields(recorder->profile, opts->by, opts->weight);
	if (!error)
		error = create_drain(recorder, opts);
	if (!error)
		error = kstrobe_resolver_init(&recorder->resolver, &recorder->drain->files, recorder->profile);
	if (opts->naming & KSTROBE_NAMING_FORGET)
		recorder->resolver.retention = KSTROBE_RETAIN_BRIEFLY;
	return error;
}

int kstrobe_recorder_create(const struct kstrobe_recorder_opts *their_opts, struct kstrobe_recorder **result)
{
	struct kstrobe_recorder *recorder;
	struct kstrobe_recorder_opts opts;
	int error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);

	if (error)
		return error;
	if (opts.naming & ~(KSTROBE_NAMING_NO_DWARF | KSTROBE_NAMING_FORGET | KSTROBE_NAMING_NO_SCRIPTS))
		return kstrobe_fail(-EINVAL, "a naming flag needs a newer libkstrobe");
	error = opts.tables ? kstrobe_prepared_check_directory(opts.tables) : 0;
	if (error)
		return error;
	recorder = calloc(1, sizeof(*recorder));
	if (!recorder)
		return kstrobe_no_memory();

	error = init_recorder(recorder, &opts);
	if (error)
		kstrobe_recorder_destroy(recorder);
	else
		*result = recorder;
	return error;
}

void kstrobe_recorder_destroy(struct kstrobe_recorder *recorder)
{
	struct kstrobe_ioc stop = { 0 };

	if (!recorder)
		return;
	/* A job that hangs keeps the session open, so closing the device may not stop it. */
	if (recorder->state == KSTROBE_RECORDER_RUNNING)
		kstrobe_device_call(recorder->device, KSTROBE_IOC_STOP, &stop);
	kstrobe_capture_stream_deinit(&recorder->capture);
	kstrobe_finder_deinit(&recorder->finder);
	kstrobe_resolver_deinit(&recorder->resolver);
	kstrobe_drain_destroy(recorder->drain);
	kstrobe_profile_destroy(recorder->profile);
	if (recorder->device >= 0)
		close(recorder->device);
	free(recorder);
	kstrobe_deliver_messages();
}

int kstrobe_recorder_check_new(const struct kstrobe_recorder *recorder)
{
	if (recorder->state == KSTROBE_RECORDER_BROKEN)
		return kstrobe_fail(-EBADFD, "an event of this recording was added only in part");
	if (recorder->state != KSTROBE_RECORDER_NEW)
		return kstrobe_fail(-EBADFD, "the recording has started already");
	return 0;
}

int kstrobe_recorder_cache_tables(struct kstrobe_recorder *recorder, const char *directory)
{
	int error = kstrobe_table_cache_check(directory);

	if (error)
		return kstrobe_fail(error, "cannot keep tables in %s: %s", directory, kstrobe_last_error());
	recorder->drain->loader->opts.table_cache = directory;
	return 0;
}

void kstrobe_recorder_skip_own_dwarf(struct kstrobe_recorder *recorder)
{
	int id = kstrobe_device_file_add(recorder->device, "/proc/self/exe");

	if (id > 0)
		recorder->drain->loader->id_without_dwarf = id;
}

/* A file that cannot be opened is left to be found when it is mapped. */
static int preload_path(struct kstrobe_recorder *recorder, const char *path)
{
	int id = kstrobe_device_file_add(recorder->device, path);

	return id > 0 ? kstrobe_file_cache_preload(&recorder->drain->files, id, 0) : 0;
}

/* Our samples of ourselves, as we compile tables, must not wait for one and crowd out the rest. */
static int preload_own_code(struct dl_phdr_info *object, size_t size, void *recorder)
{
	const char *name = kstrobe_basename(object->dlpi_name);

	if (!*name)
		return preload_path(recorder, "/proc/self/exe");
	if (kstrobe_starts_with(name, "libc.so") || kstrobe_starts_with(name, "libkstrobe.so"))
		return preload_path(recorder, object->dlpi_name);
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
		return dl_iterate_phdr(preload_own_code, recorder);
	if (flags & KSTROBE_TARGET_ON_EXEC)
		return 0;
	recorder->has_running_target = true;
	if (type == KSTROBE_TARGET_CGROUP)
		return 0;
	return kstrobe_finder_add_process(&recorder->finder, id);
}

/* A program that may not run is not trusted, and a probe's function is not looked for in it. */
static int prepare_for(struct kstrobe_recorder *recorder, const char *path, bool will_run)
{
	const struct kstrobe_needed_opts opts = {
		.will_run = will_run, .become = recorder->become, .find_launcher = kstrobe_runtime_launcher,
	};
	struct kstrobe_strings paths = { 0 };
	int error = kstrobe_recorder_check_new(recorder);
	size_t i;

	if (!error)
		error = kstrobe_needed_files(path, &opts, &paths);
	for (i = 0; i < paths.copies.nr && !error; i++) {
		const char *file = kstrobe_strings_get(&paths, i);

		error = preload_path(recorder, file);
		if (!error && will_run)
			error = kstrobe_finder_add_file(&recorder->finder, file);
	}
	kstrobe_strings_deinit(&paths);
	return error;
}

int kstrobe_recorder_expect(struct kstrobe_recorder *recorder, const char *path)
{
	return prepare_for(recorder, path, true);
}

int kstrobe_recorder_expect_command(struct kstrobe_recorder *recorder, const char *path, char *const argv[])
{
	char *launcher = kstrobe_foresee_launcher(path, argv);
	int error = prepare_for(recorder, path, true);

	if (!error && launcher)
		error = prepare_for(recorder, launcher, false);
	free(launcher);
	return error;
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
		.unpaired = recorder->resolver.off_cpu.intervals.dropped,
		.unnamed_jits = recorder->drain_status.nr_unnamed_processes,
		.capture_is_full = recorder->capture.writer.is_full,
		.probes_left = stats.nr_sources,
		.unfinished = recorder->nr_unfinished_calls,
		.threads_left = stats.nr_threads,
	};

	if (error)
		return kstrobe_fail(error, "cannot read the counters: %s", strerror(-error));
	return kstrobe_sized_export(result, &ours, sizeof(ours));
}

const char *kstrobe_recorder_file_without_cfi(const struct kstrobe_recorder *recorder,
					      unsigned int index)
{
	const struct kstrobe_strings *paths = &recorder->resolver.symbolizer.files.without_cfi;

	return index < paths->copies.nr ? kstrobe_strings_get(paths, index) : NULL;
}
