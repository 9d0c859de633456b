/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the user's command, but not before the recording is ready for it. */
#ifndef KSTROBE_CLI_CHILD_H
#define KSTROBE_CLI_CHILD_H

#include <sys/types.h>

#include "base/util.h"

/* Under sudo, it would run as the caller. */
#define CHILD_KEEP_ROOT		(1U << 0)
#define CHILD_OUTPUT_TO_STDERR	(1U << 1)
#define CHILD_NO_TERMINAL	(1U << 2)

struct child {
	char *path;
	pid_t pid;		/* 0 if there is none, or once it has been reaped */
	int channel;		/* carries the word to go, and an exec's errno */
	int status;		/* as a shell would give it */
};

/* These print their own errors, and return 0 or an exit status. */
int child_create(struct child *child, char **argv, unsigned int flags);
int child_release(struct child *child);

/* Reaps it if so. */
bool child_has_ended(struct child *child);
/* Whether it ended as a shell or env(1) does when it cannot run a program. */
bool child_did_not_run(const struct child *child);
/* Ends it, gently first, unless it ends by itself within @grace milliseconds. */
void child_finish(struct child *child, int grace);
void child_destroy(struct child *child);

#endif
