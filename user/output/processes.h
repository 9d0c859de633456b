/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a table of each process's start, end and CPU time, in plain text. */
#ifndef KSTROBE_OUTPUT_PROCESSES_H
#define KSTROBE_OUTPUT_PROCESSES_H

#include "output/view.h"

/* The profile must have each sample. Returns 0 or a negative errno. */
int kstrobe_processes_write(const struct kstrobe_view *view, FILE *to);

#endif
