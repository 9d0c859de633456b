// SPDX-License-Identifier: GPL-2.0-only
/* A recording with its command and its signals. */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cli/descendants.h"
#include "cli/record_setup.h"
#include "cli/run.h"
#include "doctor/doctor.h"
#include "sink/relay.h"

/* Ctrl-C reaches the command too, which gets this long to exit in its own way. */
#define SIGNAL_GRACE_MS 1000

int run_watch_signals(struct run *run)
{
	sigset_t mask;

	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);

	sigemptyset(&mask);
	sigaddset(&mask, SIGINT);
	sigaddset(&mask, SIGTERM);
	sigaddset(&mask, SIGCHLD);
	sigaddset(&mask, SIGUSR2);
	/* A blocked signal arrives even if it is ignored, which would defeat nohup. */
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	sigprocmask(SIG_BLOCK, &mask, NULL);
	run->signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (run->signals >= 0)
		return messages_start_relay();
	say("cannot watch for signals: %s", strerror(errno));
	return EXIT_FAILURE;
}

void run_release_signals(void)
{
	sigset_t none;

	signal(SIGPIPE, SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
}

/* The command was forked before this, and inherits none of it. */
static int prepare_process(const struct record_options *options)
{
	struct sched_param priority = { .sched_priority = (int)options->priority };
	struct rlimit files;

	/* A request to save that comes before there is anything to save must not kill us. */
	signal(SIGUSR2, SIG_IGN);
	/* Each file that has DWARF stays open until its frames are named. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	if (!options->priority || !sched_setscheduler(0, SCHED_FIFO, &priority))
		return 0;
	say("cannot run at a real-time priority: %s", strerror(errno));
	return EXIT_FAILURE;
}

int run_prepare(struct run *run)
{
	struct record_options *options = &run->options;
	const struct targets *targets = &options->targets;
	int error, status = 0;

	if (options->command)
		status = child_create(&run->child, options->command, options->child_flags);
	if (!status)
		status = prepare_process(options);
	if (status)
		return status;
	error = kstrobe_recorder_create(&options->recorder, &run->recorder);
	if (error)
		return fail(doctor_device_cure(error));
	status = record_setup(run->recorder, options, &run->child);
	/* A cgroup among the targets may well hold them. */
	if (!status && targets->processes.nr && !targets->cgroups.nr && !targets->with_children &&
	    descendants_find(&targets->processes, &run->descendants))
		return fail(NULL);
	return status;
}

static uint64_t end_of(const struct run *run)
{
	return run->options.duration ? run->start + run->options.duration : UINT64_MAX;
}

int run_start(struct run *run)
{
	int status;

	if (kstrobe_recorder_start(run->recorder))
		return fail(NULL);
	run_take_signals(run);
	if (run->stop_signal) {
		say("stopped by a signal before the recording began");
		return EXIT_SIGNAL + run->stop_signal;
	}
	run->start = kstrobe_now();
	run->next_check = run->start + RUN_CHECK_INTERVAL;
	kstrobe_relay_set_deadline(end_of(run));
	descendants_mention(&run->descendants);
	status = run->options.command ? child_release(&run->child) : 0;
	if (!status && run->announces_start)
		say("recording has started");
	return status;
}

/* A process whose first thread is a zombie lives on while it has others. */
static bool is_alive(uint32_t pid)
{
	bool zombie = false, alone = false;
	char text[128];
	FILE *status;

	if (kill((pid_t)pid, 0) && errno == ESRCH)
		return false;
	snprintf(text, sizeof(text), "/proc/%" PRIu32 "/status", pid);
	status = fopen(text, "re");
	while (status && fgets(text, sizeof(text), status)) {
		zombie |= kstrobe_starts_with(text, "State:\tZ");
		alone |= !strcmp(text, "Threads:\t1\n");
	}
	if (status)
		fclose(status);
	return !zombie || !alone;
}

static bool any_alive(const struct id_list *pids)
{
	size_t i = 0;

	while (i < pids->nr && !is_alive(pids->at[i]))
		i++;
	return i < pids->nr;
}

/* A thread that calls exec gets a new id, so only the module knows whether it lives on. */
static bool targets_have_ended(const struct run *run)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };
	const struct targets *targets = &run->options.targets;

	return (targets->processes.nr || targets->threads.nr) && !targets->cgroups.nr &&
	       !any_alive(&targets->processes) && !kstrobe_recorder_stats(run->recorder, &stats) &&
	       !stats.threads_left;
}

void run_take_signals(struct run *run)
{
	struct signalfd_siginfo info;

	while (read(run->signals, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD)
			child_has_ended(&run->child);
		else if (info.ssi_signo == SIGUSR2)
			run->wants_save = true;
		else
			run->stop_signal = (int)info.ssi_signo;
	}
	if (run->stop_signal)
		kstrobe_relay_set_deadline(kstrobe_now());
}

void run_wait(struct run *run, uint64_t deadline)
{
	struct pollfd watched[] = {
		{ .fd = kstrobe_recorder_fd(run->recorder), .events = POLLIN },
		{ .fd = run->signals, .events = POLLIN },
	};
	uint64_t now = kstrobe_now();

	deadline = MAX(MIN(MIN(deadline, run->next_check + RUN_CHECK_SLACK), end_of(run)), now);
	poll(watched, ARRAY_SIZE(watched), (int)howmany(deadline - now, NSEC_PER_MSEC));
	if (watched[1].revents)
		run_take_signals(run);
}

bool run_is_over(struct run *run)
{
	uint64_t now = kstrobe_now();

	if (run->stop_signal || now >= end_of(run) || (run->options.command && !run->child.pid))
		return true;
	if (now < run->next_check)
		return false;
	run->next_check = now + RUN_CHECK_INTERVAL;
	return targets_have_ended(run);
}

static void end_command(struct run *run)
{
	child_finish(&run->child, run->stop_signal ? SIGNAL_GRACE_MS : 0);
}

int run_stop(struct run *run, struct kstrobe_profile **profile)
{
	int status = 0;

	if (kstrobe_recorder_stop(run->recorder, profile))
		status = fail(NULL);
	if (!run->has_failed)
		end_command(run);
	return status;
}

void run_await_command(struct run *run)
{
	struct pollfd signals = { .fd = run->signals, .events = POLLIN };

	if (child_has_ended(&run->child))
		return;
	say("the recording has stopped; waiting for the command to end");
	while (!run_is_over(run)) {
		poll(&signals, 1, RUN_CHECK_INTERVAL / NSEC_PER_MSEC);
		run_take_signals(run);
	}
	end_command(run);
}

void run_deinit(struct run *run)
{
	child_destroy(&run->child);
	kstrobe_recorder_destroy(run->recorder);
	record_options_deinit(&run->options);
	free(run->descendants.at);
}
