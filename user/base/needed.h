/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a program, and foresees which files it will map when it starts. */
#ifndef KSTROBE_BASE_NEEDED_H
#define KSTROBE_BASE_NEEDED_H

#include "base/intern.h"

/*
 * Adds the real paths of the program, its interpreter and its libraries. It follows
 * the loader's commonest rules only: a miss costs deferred samples, not stacks.
 */
int kstrobe_needed_files(const char *program, struct kstrobe_strings *paths);

/* Looks for a program in $PATH. The caller frees @path, even after an error. */
int kstrobe_find_program(const char *name, char **path);

#endif
