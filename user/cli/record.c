// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe record: runs one recording, from the options to the outputs. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/record_setup.h"
#include "cli/summary.h"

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
		return fail(device_cure(error));
	if (outputs_check(&run->options.outputs) ||
	    record_setup(run->recorder, &run->options, &run->child) || prepare_process(run))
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

static int finish(struct run *run)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };
	uint64_t elapsed = kstrobe_now() - run->start;
	struct kstrobe_profile *profile;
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
	status = outputs_write(&run->options.outputs, profile) ?: status;
	kstrobe_profile_destroy(profile);
	return status;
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
	"record", "sample or probe, with whole stacks", run_record,
};
