/* SPDX-License-Identifier: GPL-2.0-only */
/* What the subcommands share. */
#ifndef KSTROBE_CLI_CLI_H
#define KSTROBE_CLI_CLI_H

#include "base/util.h"
#include "kstrobe/kstrobe.h"

#define EXIT_USAGE 2
/* As in a shell, a signal's number is added to this. */
#define EXIT_SIGNAL 128
/* In place of an exit status: the options are good, and there is work to do. */
#define OPTIONS_OK (-1)

struct subcommand {
	const char *name;
	const char *summary;
	/* Returns the exit status. */
	int (*run)(int argc, char **argv);
};

extern const struct subcommand record_subcommand, report_subcommand, script_subcommand,
	diff_subcommand, annotate_subcommand, top_subcommand, serve_subcommand, list_subcommand,
	stacks_subcommand, probe_check_subcommand, table_subcommand, doctor_subcommand;

/* One line on standard error, made safe for a terminal. */
void say(const char *format, ...) __printf(1, 2);
/* A line that the next one replaces. Only a terminal gets it. */
void show_status(const char *format, ...) __printf(1, 2);
void clear_status(void);
/* A kstrobe_progress_fn: a bar on a terminal, once the work has proved long. */
void show_progress_bar(const char *work, uint64_t done, uint64_t total, void *context);
/* From here on, messages never wait for their reader. Returns 0 or an exit status. */
int messages_start_relay(void);
/* Waits until the reader has them all, or is given up. */
void messages_finish(void);
/* For what getopt_long() returned as '?' or ':'. Returns EXIT_USAGE. */
int bad_option(const char *subcommand, int result, char **argv);
/* Says the library's last error, and @cure unless that is NULL. Returns EXIT_FAILURE. */
int fail(const char *cure);

#endif
