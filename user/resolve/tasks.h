/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the labels of each sample: its thread's ids and name, its process's name, and its cgroup. */
#ifndef KSTROBE_RESOLVE_TASKS_H
#define KSTROBE_RESOLVE_TASKS_H

#include "profile/profile.h"
#include "resolve/cgroups.h"
#include "uapi/kstrobe_record.h"

/* All that a sample says of its thread. */
struct kstrobe_task_key {
	uint32_t pid, tid;
	uint64_t cgroup;
	char comm[16];
};

struct kstrobe_tasks {
	struct kstrobe_profile *profile;
	struct kstrobe_cgroups cgroups;
	struct kstrobe_pairs comms;
	struct kstrobe_tally known;	/* the profile's task, by a sample's ids, cgroup and comm */
	struct kstrobe_tally paths;	/* the string of a cgroup's path, or zero, by its id */
	struct kstrobe_tally processes;	/* the string of a process's name, by its pid and address space */

	/* The last sample's thread, which is mostly the next one's too */
	bool has_last;
	struct kstrobe_task_key last_key;
	uint32_t last_task, last_name;
};

void kstrobe_tasks_init(struct kstrobe_tasks *tasks, struct kstrobe_profile *profile);
void kstrobe_tasks_deinit(struct kstrobe_tasks *tasks);

int kstrobe_tasks_switch_to(struct kstrobe_tasks *tasks, const struct kstrobe_sample *sample);

/* Sets the task of @labelled, and the comm of its bucket. Returns 0 or -ENOMEM. */
static inline int kstrobe_tasks_label(struct kstrobe_tasks *tasks, const struct kstrobe_sample *sample,
				      struct kstrobe_profile_sample *labelled)
{
	const struct kstrobe_task_key *last = &tasks->last_key;
	bool is_same = tasks->has_last && sample->tid == last->tid && sample->pid == last->pid &&
		       sample->cgroup == last->cgroup && !memcmp(sample->comm, last->comm, sizeof(last->comm));

	if (!is_same && kstrobe_tasks_switch_to(tasks, sample))
		return -ENOMEM;
	labelled->task = tasks->last_task;
	labelled->bucket.comm = tasks->last_name;
	return 0;
}

#endif
