/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the user how good a recording is, and what would make it better. */
#ifndef KSTROBE_CLI_SUMMARY_H
#define KSTROBE_CLI_SUMMARY_H

#include "cli/run.h"

void print_summary(const struct run *run, const struct kstrobe_profile *profile,
		   const struct kstrobe_recorder_stats *stats, uint64_t nanoseconds);
void print_files_without_cfi(const struct kstrobe_recorder *recorder);

#endif
