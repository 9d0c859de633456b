/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives the module an interpreter's layout before its file has been sampled.
 *
 * Other files are read at their first sample. That is too late here, since a sample can get a script's
 * frames only as it is taken. These jobs have threads of their own, so they wait for no table.
 */
#ifndef KSTROBE_DRAIN_INTERPRETERS_H
#define KSTROBE_DRAIN_INTERPRETERS_H

#include "drain/loader.h"
#include "drain/workers.h"

struct kstrobe_interpreter_search {
	struct kstrobe_loader *loader;
	struct kstrobe_workers *workers;
	uint32_t last_id;	/* The files up to this one have been given to a job. */
};

int kstrobe_interpreter_search_init(struct kstrobe_interpreter_search *search, struct kstrobe_loader *loader);
void kstrobe_interpreter_search_deinit(struct kstrobe_interpreter_search *search);

/* Starts to look at the files that have got their ids since the last call. */
int kstrobe_interpreter_search_extend(struct kstrobe_interpreter_search *search);
/* Frees the jobs that have finished, and says whether any are left. */
enum kstrobe_workload kstrobe_interpreter_search_check(struct kstrobe_interpreter_search *search, uint64_t now);

#endif
