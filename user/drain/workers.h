/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs jobs that may be slow, or may block for ever, without letting one hold up the others.
 *
 * One thread runs the jobs in turn for as long as they are quick. When every running job has proved
 * slow, another thread is started. A job that hangs is left behind with its thread, so it must own, or
 * hold a reference to, all that it uses.
 */
#ifndef KSTROBE_DRAIN_WORKERS_H
#define KSTROBE_DRAIN_WORKERS_H

#include "base/util.h"

/* While there are jobs, the owner calls kstrobe_workers_check() about this often. */
#define KSTROBE_WORKERS_CHECK_INTERVAL	(100 * NSEC_PER_MSEC)

struct kstrobe_job {
	void (*run)(struct kstrobe_job *job);
	/* Frees a job that its owner will never take back. Any thread may call it. */
	void (*discard)(struct kstrobe_job *job);
	/*
	 * The job is not worth waiting for, though it may yet finish. Only kstrobe_workers_check()
	 * writes this, so the owner can read it at any time.
	 */
	bool is_stalled;
	struct kstrobe_job *next;
};

struct kstrobe_workers;

/* Up to @max_busy jobs compute at once. Those that are blocked do not count. */
int kstrobe_workers_create(unsigned int max_busy, struct kstrobe_workers **workers);
/* Discards every job. It waits for those that are running, until they end or stall. */
void kstrobe_workers_destroy(struct kstrobe_workers *workers);

/* Any thread may call this. After an error, the job is still the caller's. */
int kstrobe_workers_submit(struct kstrobe_workers *workers, struct kstrobe_job *job);
/* Makes a job the next to start, or returns false if it has started already. Any thread may call this too. */
bool kstrobe_workers_hasten(struct kstrobe_workers *workers, struct kstrobe_job *job);

/* The rest is for one thread, the owner. */

/* The descriptor is readable when a job has finished. */
int kstrobe_workers_fd(const struct kstrobe_workers *workers);
/* Returns a job that has finished, or NULL. */
struct kstrobe_job *kstrobe_workers_take(struct kstrobe_workers *workers);

/* The workload of several sets of workers is the greatest of theirs. */
enum kstrobe_workload {
	KSTROBE_WORKLOAD_NONE,
	KSTROBE_WORKLOAD_STALLED,	/* every job that has yet to be taken has stalled */
	KSTROBE_WORKLOAD_BUSY,
};

/* Finds out which jobs have stalled, and starts threads for those that wait behind slow ones. */
enum kstrobe_workload kstrobe_workers_check(struct kstrobe_workers *workers, uint64_t now);

#endif
