/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds processes in /proc: those of a name, and those that a target had started before the recording. */
#ifndef KSTROBE_CLI_DESCENDANTS_H
#define KSTROBE_CLI_DESCENDANTS_H

#include "cli/parse.h"

/*
 * Appends to @found the live descendants of @targets that are no targets themselves. kstrobe and the
 * processes that started it are left out. Returns 0 or -ENOMEM.
 */
int descendants_find(const struct id_list *targets, struct id_list *found);
/* Likewise, the live processes whose name or program's base name matches a glob. */
int processes_find_named(const char *name, struct id_list *found);

/* Tells the user how to record @descendants too, if there are any. */
void descendants_mention(const struct id_list *descendants);

#endif
