/* SPDX-License-Identifier: GPL-2.0-only */
/* The user who ran us through sudo. Without one, these do nothing. */
#ifndef KSTROBE_CLI_CALLER_H
#define KSTROBE_CLI_CALLER_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether @uid is that user's, or the one that we run as. */
bool caller_is(uid_t uid);
/* Gives that user a file that we have made. */
void caller_give(int fd);
/* Takes on the user's ids, groups and home, for good. Returns 0 or a negative errno. */
int caller_become(void);

#endif
