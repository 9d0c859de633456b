/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the first stack of each thread in a profile that has just been recorded. */
#ifndef KSTROBE_CLI_THREADS_H
#define KSTROBE_CLI_THREADS_H

#include "kstrobe/kstrobe.h"

/* The profile has each sample. Returns 0 or a negative errno. */
int threads_print(const struct kstrobe_profile *profile, FILE *to);

#endif
