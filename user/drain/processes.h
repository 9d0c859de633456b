/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows the processes that have generated code, and has their frames named while they live. Reading
 * a process can block, so each is served by jobs, one at a time. Only the drain's thread uses this.
 */
#ifndef KSTROBE_DRAIN_PROCESSES_H
#define KSTROBE_DRAIN_PROCESSES_H

#include "drain/deferred.h"
#include "drain/process_job.h"
#include "drain/queue.h"

struct kstrobe_process_slot {
	uint64_t space;
	struct kstrobe_followed *followed;
};

struct kstrobe_processes {
	struct kstrobe_file_cache *files;
	struct kstrobe_queue *queue;
	struct kstrobe_deferred_walks *walks;
	struct kstrobe_workers *workers;

	DECLARE_ARRAY(struct kstrobe_process_slot, all);	/* by space */
	struct kstrobe_followed *first_due;	/* Those that have work for a job are in a list. */
	size_t bytes;				/* of the samples that have yet to be named */
	struct kstrobe_buffer spare;		/* It has held samples, so its pages are in memory. */
	uint64_t next_script_look;
	struct kstrobe_strings warned;
	uint64_t nr_unnamed;			/* processes that gave no names at all */
};

int kstrobe_processes_init(struct kstrobe_processes *processes, struct kstrobe_file_cache *files,
			   struct kstrobe_queue *queue, struct kstrobe_deferred_walks *walks);
void kstrobe_processes_deinit(struct kstrobe_processes *processes);

/* These return 0 or a negative errno. */

/* Takes note of up to @limit of the processes that the module reports as new or changed. */
int kstrobe_processes_discover(struct kstrobe_processes *processes, size_t limit);
/* Moves the descriptions out of @sample, which is to be added next. */
int kstrobe_processes_take_descriptions(struct kstrobe_processes *processes, struct kstrobe_sample *sample);
/* Takes a copy of a sample that has generated frames. If it needs sites, it goes to @walks once it has them. */
int kstrobe_processes_add_sample(struct kstrobe_processes *processes, const struct kstrobe_sample *sample);
/* Takes a copy of @size bytes of samples that are later than the one just added, and otherwise like it. None is deferred. */
int kstrobe_processes_add_more(struct kstrobe_processes *processes, uint64_t space, const uint8_t *samples, size_t size);
/* Starts the jobs that the calls above have made due. */
int kstrobe_processes_submit(struct kstrobe_processes *processes);
/* Queues the samples that jobs have named. */
int kstrobe_processes_collect(struct kstrobe_processes *processes);
/* Queues the samples of stalled processes without their names. */
int kstrobe_processes_check(struct kstrobe_processes *processes, uint64_t now, enum kstrobe_workload *workload);

/* Looks for late names, and lets go of the processes that were found gone before @horizon. */
void kstrobe_processes_reap(struct kstrobe_processes *processes, uint64_t horizon, uint64_t now);
/* Lets go of every process. */
void kstrobe_processes_end(struct kstrobe_processes *processes);

/* Returns the time of the oldest sample that has yet to be queued, or UINT64_MAX. */
uint64_t kstrobe_processes_oldest(const struct kstrobe_processes *processes);

#endif
