/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Adds up a profile's samples for each stack of each task, within a fixed bound of memory. The sums come in the
 * order of their processes, and within a process by the names of their events.
 *
 * A pool of threads multiplies its stacks by its size, and pprof needs several KB for each sum. So where there would be
 * more than 2^18 sums, the threads of each pool are added up, with a notice.
 */
#ifndef KSTROBE_OUTPUT_TASK_SUMS_H
#define KSTROBE_OUTPUT_TASK_SUMS_H

#include "output/view.h"
#include "profile/readers.h"

struct kstrobe_task_sum {
	struct kstrobe_sum sum;
	/* This is NULL unless the profile has kept its samples one by one. */
	const struct kstrobe_task *task;
	bool is_of_pool;	/* The task stands for all the threads of its process that have its name. */
	/* A sample that has named fields is added to no other. For every other sum, @nr_values is zero. */
	uint32_t nr_values, unreadable;
	uint64_t values[KSTROBE_MAX_SAMPLE_VALUES];
};

struct kstrobe_task_sums {
	struct kstrobe_task_sum current;
	bool has_current;

	const struct kstrobe_profile *profile;
	struct kstrobe_sorter sorter;
	bool has_next;		/* The sorter is at the first item of the next sum. */
};

/* These return 0 or a negative errno. */

/*
 * Moves to the first sum. With @event_name, which is one of the profile's strings, only the events of that name
 * count. Call kstrobe_task_sums_deinit() even after an error.
 */
int kstrobe_task_sums_init(struct kstrobe_task_sums *sums, const struct kstrobe_profile *profile, const uint32_t *event_name);
void kstrobe_task_sums_deinit(struct kstrobe_task_sums *sums);
int kstrobe_task_sums_next(struct kstrobe_task_sums *sums);

#endif
