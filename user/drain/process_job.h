/* SPDX-License-Identifier: GPL-2.0-only */
/* One turn of work for a process that has generated code: attaching its runtimes, and reading its code. */
#ifndef KSTROBE_DRAIN_PROCESS_JOB_H
#define KSTROBE_DRAIN_PROCESS_JOB_H

#include "drain/batch.h"
#include "drain/loader.h"
#include "drain/workers.h"
#include "runtime/process.h"

struct kstrobe_process_job {
	struct kstrobe_job job;
	struct kstrobe_loader *loader;
	void *owner;				/* is not used by the job */
	struct kstrobe_process *process;	/* The job owns it meanwhile. */

	/* What to do. The job only reads these. */
	bool wants_update;			/* The process has mapped something. */
	bool wants_late_names;
	bool is_last;				/* The process has ended. */
	/*
	 * A deferred sample gets its sites, if it needs any. Otherwise it is only read for its names, which
	 * the process then remembers.
	 */
	struct kstrobe_buffer samples;
	struct kstrobe_buffer descriptions;	/* that came with those samples */

	/* The results */
	int error;
	struct kstrobe_batch *batch;
	struct kstrobe_buffer walkable;		/* the deferred samples, each with its sites at its end */
	struct kstrobe_mappings *mappings;	/* NULL if there was no update */
	char *problem;				/* what keeps a runtime from naming frames, or NULL */
	bool lacked_names;
};

/*
 * Takes over the empty @batch. It takes @process and the contents of @samples too, unless it returns NULL for want
 * of memory or of a batch.
 */
struct kstrobe_process_job *kstrobe_process_job_create(struct kstrobe_loader *loader, struct kstrobe_process *process,
						       struct kstrobe_buffer *samples, struct kstrobe_batch *batch);
void kstrobe_process_job_destroy(struct kstrobe_process_job *job);

#endif
