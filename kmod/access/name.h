/* SPDX-License-Identifier: GPL-2.0-only */
/* Notes the path of each new file, by which it can be found once nothing maps it. */
#ifndef KSTROBE_ACCESS_NAME_H
#define KSTROBE_ACCESS_NAME_H

#include "file.h"

/* For the module's start and end. */
int kstrobe_naming_init(void);
void kstrobe_naming_exit(void);

/* Each of these two is for an entry that has not been published, and returns 0 or -ENOMEM. */
int kstrobe_name_now(struct kstrobe_file *file, const struct path *path);
/* For a hook. It holds @path until this CPU's thread has named it. */
int kstrobe_name_soon(struct kstrobe_file *file, const struct path *path);

/* The rest may sleep. */

/* Returns NULL if the path was too long, or there was no memory for it. */
const char *kstrobe_name_get(struct kstrobe_file *file);
/* Lets go of a path that has not been named yet. Even an exiting task may call this. */
void kstrobe_name_cancel(struct kstrobe_file *file);
/* Does the work of any thread that cannot run, as on a CPU that has gone offline. */
void kstrobe_names_flush_overdue(void);

#endif
