/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives the module an interpreter's layout as soon as a target has mapped its file.
 *
 * Other files are read at their first sample. That is too late here, since a sample can get a script's
 * frames only as it is taken. These jobs have threads of their own, so they wait for no table.
 *
 * The kernel's signal trampolines for the other word size are read as early, since a deferred walk cannot
 * follow a handler back from a stack of its own.
 */
#ifndef KSTROBE_DRAIN_INTERPRETERS_H
#define KSTROBE_DRAIN_INTERPRETERS_H

#include "drain/file_cache.h"
#include "drain/loader.h"
#include "drain/workers.h"

struct kstrobe_interpreter_search {
	struct kstrobe_loader *loader;
	struct kstrobe_workers *workers;
};

int kstrobe_interpreter_search_init(struct kstrobe_interpreter_search *search, struct kstrobe_loader *loader);
void kstrobe_interpreter_search_deinit(struct kstrobe_interpreter_search *search);

/* Asks the module to report the files that have likely names. The session has no target yet. */
int kstrobe_interpreter_search_start(struct kstrobe_interpreter_search *search);
/* Starts to look at those that it has reported since the last call. */
int kstrobe_interpreter_search_extend(struct kstrobe_interpreter_search *search, struct kstrobe_file_cache *files);
/* Frees the jobs that have finished, and says whether any are left. */
enum kstrobe_workload kstrobe_interpreter_search_check(struct kstrobe_interpreter_search *search, uint64_t now);

#endif
