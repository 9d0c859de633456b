// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe record: runs one recording, from the options to the outputs. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/cgroup.h"
#include "cli/child.h"
#include "cli/outfile.h"
#include "cli/record_options.h"
#include "cli/summary.h"
#include "uapi/kstrobe.h"

#define CHECK_INTERVAL	(250 * NSEC_PER_MSEC)
/* Ctrl-C reaches the command too, which gets this long to exit in its own way. */
#define SIGNAL_GRACE_MS	1000

struct run {
	struct record_options options;
	struct kstrobe_recorder *recorder;
	struct child child;
	int signals;
	sigset_t old_mask;
	bool interrupted;
	uint64_t start;
};

static int fail(const char *cure)
{
	say("%s%s%s", kstrobe_last_error(), cure ? "; " : "", cure ?: "");
	return EXIT_FAILURE;
}

static const char *setup_cure(int error)
{
	switch (-error) {
	case EPERM:
		return geteuid() ? "run it with sudo" :
		       "run it as the host's root, without lockdown";
	case ENOPKG:
		return "run 'make install', or 'insmod kstrobe.ko'";
	case ENOEXEC:
		return "rebuild it against this kernel's headers";
	case EKEYREJECTED:
		return "sign it with a key that the kernel trusts";
	case ENODEV:
		return "mount devtmpfs, or mknod it from /sys/class/misc/kstrobe/dev";
	case ERANGE:
		return "a ring must hold two full stacks, and a budget fit in half of RAM";
	default:
		return NULL;
	}
}

static const char *event_cure(int error)
{
	if (error == -EOPNOTSUPP)
		return "it has no such counter, or no PMU interrupt, so use cpu-clock";
	if (error == -ERANGE)
		return "lower -F, or raise -c or --max-rate";
	return error == -EINVAL ? "try cpu-clock, cycles or page-faults" : NULL;
}

static int check_outputs(const struct record_options *options)
{
	size_t i;

	for (i = 0; i < options->outputs.nr; i++) {
		int error = outfile_check(options->outputs.at[i].path);

		if (error) {
			say("cannot write %s: %s; choose another place with -o",
			    options->outputs.at[i].path, strerror(-error));
			return EXIT_FAILURE;
		}
	}
	return 0;
}

static int add_events(struct run *run)
{
	const struct record_options *options = &run->options;
	int error = 0;
	size_t i;

	for (i = 0; i < MAX(options->events.nr, 1) && !error; i++)
		error = kstrobe_recorder_add_event(run->recorder, options->events.nr ?
						   options->events.at[i] : "cpu-clock",
						   &options->event);
	return error ? fail(event_cure(error)) : 0;
}

static int add_ids(struct run *run, uint32_t type, const struct id_list *ids)
{
	int error = 0;
	size_t i;

	for (i = 0; i < ids->nr && !error; i++)
		error = kstrobe_recorder_add_target(run->recorder, type, ids->at[i], 0);
	return error;
}

static int add_cgroups(struct run *run)
{
	int status = 0;
	size_t i;

	for (i = 0; i < run->options.cgroups.nr && !status; i++) {
		const struct record_cgroup *cgroup = &run->options.cgroups.at[i];
		int fd = cgroup->is_unit ? cgroup_open_unit(cgroup->name) :
			cgroup_open(cgroup->name);

		if (fd < 0)
			return EXIT_FAILURE;
		if (kstrobe_recorder_add_target(run->recorder, KSTROBE_TARGET_CGROUP, fd, 0))
			status = fail(NULL);
		close(fd);
	}
	return status;
}

static int add_targets(struct run *run)
{
	const struct record_options *options = &run->options;
	int error;

	if (options->all)
		error = kstrobe_recorder_add_target(run->recorder, KSTROBE_TARGET_ALL, 0, 0);
	else if (record_has_target(options))
		error = add_ids(run, KSTROBE_TARGET_PROCESS, &options->processes) ?:
			add_ids(run, KSTROBE_TARGET_THREAD, &options->threads);
	else
		error = kstrobe_recorder_add_target(run->recorder, KSTROBE_TARGET_PROCESS,
						    run->child.pid, KSTROBE_TARGET_ON_EXEC);
	if (!error && options->command && (options->all || !record_has_target(options)))
		error = kstrobe_recorder_expect(run->recorder, run->child.path);
	return error ? fail(NULL) : 0;
}

/* The command was forked before this, and inherits none of it. */
static int prepare_process(struct run *run)
{
	struct rlimit files;
	sigset_t mask;

	/* Each file that has DWARF stays open until its frames are named. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);

	sigemptyset(&mask);
	sigaddset(&mask, SIGINT);
	sigaddset(&mask, SIGTERM);
	sigaddset(&mask, SIGCHLD);
	/* A blocked signal arrives even if it is ignored, which would defeat nohup. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	sigprocmask(SIG_BLOCK, &mask, &run->old_mask);
	run->signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (run->signals >= 0)
		return 0;
	say("cannot watch for signals: %s", strerror(errno));
	return EXIT_FAILURE;
}

static int start(struct run *run)
{
	int error = kstrobe_recorder_create(&run->options.recorder, &run->recorder);

	if (error)
		return fail(setup_cure(error));
	if (check_outputs(&run->options) || add_events(run) || add_cgroups(run) ||
	    add_targets(run) ||
	    prepare_process(run))
		return EXIT_FAILURE;
	if (kstrobe_recorder_start(run->recorder))
		return fail(NULL);
	run->start = kstrobe_now();
	return run->options.command ? child_release(&run->child) : 0;
}

/* A process whose first thread is a zombie lives on while it has others. */
static bool is_alive(uint32_t id, bool is_thread)
{
	bool zombie = false, alone = is_thread;
	char text[128];
	FILE *status;

	if (kill((pid_t)id, 0) && errno == ESRCH)
		return false;
	snprintf(text, sizeof(text), "/proc/%" PRIu32 "/status", id);
	status = fopen(text, "re");
	while (status && fgets(text, sizeof(text), status)) {
		zombie |= kstrobe_starts_with(text, "State:\tZ");
		alone |= !strcmp(text, "Threads:\t1\n");
	}
	if (status)
		fclose(status);
	return !zombie || !alone;
}

static bool any_alive(const struct id_list *ids, bool are_threads)
{
	size_t i = 0;

	while (i < ids->nr && !is_alive(ids->at[i], are_threads))
		i++;
	return i < ids->nr;
}

static bool targets_have_ended(const struct record_options *options)
{
	return (options->processes.nr || options->threads.nr) && !options->cgroups.nr &&
	       !any_alive(&options->processes, false) && !any_alive(&options->threads, true);
}

/* Returns true if one of them ends the recording. */
static bool take_signals(struct run *run)
{
	struct signalfd_siginfo info;

	while (read(run->signals, &info, sizeof(info)) == sizeof(info))
		run->interrupted |= info.ssi_signo != SIGCHLD;
	return run->interrupted || (run->options.command && child_has_ended(&run->child));
}

static void show_progress(struct run *run, uint64_t now)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };

	if (!kstrobe_recorder_stats(run->recorder, &stats))
		show_status("kstrobe: %" PRIu64 " samples in %.0f s, %" PRIu64 " lost",
			    stats.delivered, (double)(now - run->start) / NSEC_PER_SEC,
			    stats.lost_ring + stats.lost_nested + stats.lost_budget);
}

static int record_until_done(struct run *run)
{
	struct pollfd watched[] = {
		{ kstrobe_recorder_fd(run->recorder), POLLIN }, { run->signals, POLLIN },
	};
	uint64_t end = run->options.duration ? run->start + run->options.duration : UINT64_MAX;
	uint64_t now, next_check = run->start + CHECK_INTERVAL;
	bool on_terminal = isatty(STDERR_FILENO);

	while ((now = kstrobe_now()) < end) {
		if (now >= next_check) {
			if (targets_have_ended(&run->options))
				break;
			if (on_terminal)
				show_progress(run, now);
			next_check = now + CHECK_INTERVAL;
		}
		poll(watched, ARRAY_SIZE(watched),
		     (int)howmany(MIN(next_check, end) - now, NSEC_PER_MSEC));
		if (watched[1].revents && take_signals(run))
			break;
		if (kstrobe_recorder_work(run->recorder))
			return fail("stopping early");
	}
	return 0;
}

static int write_output(const struct run *run, const struct kstrobe_profile *profile,
			const struct record_output *output)
{
	struct outfile file;
	int error = outfile_open(&file, output->path);

	if (!error) {
		error = kstrobe_profile_write(profile, output->format, &run->options.write,
					      file.stream);
		error = outfile_close(&file, !error) ?: error;
	}
	if (error)
		say("cannot write %s: %s", output->path, strerror(-error));
	else if (strcmp(output->path, "-") != 0)
		say("wrote %s", output->path);
	return error;
}

/* A recording may be hard to repeat, so it goes to any place that will have it. */
static void rescue(const struct run *run, const struct kstrobe_profile *profile)
{
	const char *const directories[] = { getenv("TMPDIR") ?: "/tmp", "/var/tmp", "/dev/shm" };
	char path[PATH_MAX];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(directories); i++) {
		int fd;

		snprintf(path, sizeof(path), "%s/kstrobe-XXXXXX.folded", directories[i]);
		fd = mkstemps(path, strlen(".folded"));
		if (fd < 0)
			continue;
		close(fd);
		if (!write_output(run, profile, &(struct record_output) { path, "folded" }))
			return;
		unlink(path);
	}
}

static int finish(struct run *run)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };
	uint64_t elapsed = kstrobe_now() - run->start;
	struct kstrobe_profile *profile;
	size_t i, failures = 0;
	int status = 0;

	/* From here, a second Ctrl-C gives up, in case some file system hangs. */
	take_signals(run);
	sigprocmask(SIG_SETMASK, &run->old_mask, NULL);
	if (kstrobe_recorder_stop(run->recorder, &profile))
		status = fail(NULL);
	child_finish(&run->child, run->interrupted ? SIGNAL_GRACE_MS : 0);
	if (!profile)
		return status;

	if (!kstrobe_recorder_stats(run->recorder, &stats))
		print_summary(profile, &stats, elapsed);
	for (i = 0; i < run->options.outputs.nr; i++)
		failures += !!write_output(run, profile, &run->options.outputs.at[i]);
	if (failures == run->options.outputs.nr)
		rescue(run, profile);
	kstrobe_profile_destroy(profile);
	return failures ? EXIT_FAILURE : status;
}

static int record(struct run *run)
{
	int status = run->options.command ? child_create(&run->child, run->options.command) : 0;

	status = status ?: start(run);
	if (status)
		return status;
	status = record_until_done(run);
	return finish(run) ?: status ?: run->child.status;
}

static int run_record(int argc, char **argv)
{
	struct run run = { 0 };
	int status = record_options_init(&run.options, argc, argv);

	if (status == OPTIONS_OK)
		status = record(&run);
	child_destroy(&run.child);
	kstrobe_recorder_destroy(run.recorder);
	record_options_deinit(&run.options);
	return status;
}

const struct subcommand record_subcommand = {
	"record", "sample whole stacks, into a flame graph or folded stacks", run_record,
};
