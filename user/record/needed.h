/* SPDX-License-Identifier: GPL-2.0-only */
/* Foresees which files a program will map when it starts. */
#ifndef KSTROBE_RECORD_NEEDED_H
#define KSTROBE_RECORD_NEEDED_H

#include "base/intern.h"

/*
 * Adds the real paths of the program, its interpreter and its libraries. It follows
 * the loader's commonest rules only: a miss costs deferred samples, not stacks.
 */
int kstrobe_needed_files(const char *program, struct kstrobe_strings *paths);

#endif
