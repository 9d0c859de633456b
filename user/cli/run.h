/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording with its command and its signals, for the subcommands that make one. */
#ifndef KSTROBE_CLI_RUN_H
#define KSTROBE_CLI_RUN_H

#include <signal.h>

#include "cli/child.h"
#include "cli/record_options.h"

#define RUN_CHECK_INTERVAL (200 * NSEC_PER_MSEC)
/* A check may be this late. Samples come four times a second, so it then needs no wake-up of its own. */
#define RUN_CHECK_SLACK (100 * NSEC_PER_MSEC)

/* Zero it, and fill in the options. */
struct run {
	struct record_options options;
	struct kstrobe_recorder *recorder;
	struct child child;
	struct id_list descendants;	/* those of the -p targets that are not recorded */
	int signals;
	int stop_signal;	/* SIGINT, SIGTERM or SIGHUP once one has come, or else 0 */
	bool announces_start;	/* a line says when samples are being taken */
	bool wants_save;	/* SIGUSR2 has come */
	bool has_failed;	/* the recording stops for a fault that is not the command's */
	uint64_t start, next_check;
};

/* These print their own errors, and return 0 or an exit status. */

/* Does all that can fail before anything is written, or run. */
int run_prepare(struct run *run);
/*
 * Blocks the signals that ask for a stop, until the process exits, so that they cannot cost the
 * recording. Pipes and terminals must be written through relays from here on.
 */
int run_watch_signals(struct run *run);
/* Call run_watch_signals() first. If a signal has come, the command is not run. */
int run_start(struct run *run);
/* Sets @profile to NULL if nothing could be saved. Ends the command, unless the run has failed. */
int run_stop(struct run *run, struct kstrobe_profile **profile);
/* After a run that has failed, lets the command go on until the run would have been over. */
void run_await_command(struct run *run);
void run_deinit(struct run *run);

/* Lets signals end the process again, once there is nothing left to lose. */
void run_release_signals(void);

/* Sleeps until there is work, or until @deadline. */
void run_wait(struct run *run, uint64_t deadline);
void run_take_signals(struct run *run);
/* Whether a signal, the duration, or the end of the command or the targets calls for a stop. */
bool run_is_over(struct run *run);

#endif
