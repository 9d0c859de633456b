/* SPDX-License-Identifier: GPL-2.0-only */
/* The user for whom files are written, as kstrobe_set_file_owner() has named. */
#ifndef KSTROBE_SINK_OWNER_H
#define KSTROBE_SINK_OWNER_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether @uid is that user's, or the one that we run as. */
bool kstrobe_owner_is(uid_t uid);
/* Gives that user, if there is one, a file that we have made. */
void kstrobe_owner_give(int fd);

#endif
