/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes the thread of each sample: its ids, its name, its process's name, and its cgroup. */
#ifndef KSTROBE_RECORD_TASKS_H
#define KSTROBE_RECORD_TASKS_H

#include "profile/profile.h"
#include "record/cgroups.h"
#include "uapi/kstrobe_record.h"

/* Set the first field, and zero the rest. */
struct kstrobe_tasks {
	struct kstrobe_profile *profile;
	struct kstrobe_cgroups cgroups;
	struct kstrobe_tally known;	/* what a sample says, with its task */
	struct kstrobe_tally paths;	/* a cgroup's id, with its string, or zero */
	struct kstrobe_tally processes;	/* a pid and an address space, with its name's string */
};

void kstrobe_tasks_deinit(struct kstrobe_tasks *tasks);

/* These return the profile's task, or -ENOMEM. */

int kstrobe_tasks_describe(struct kstrobe_tasks *tasks, const struct kstrobe_sample *sample);

/* Describes each only once. @comm stands for the sample's. */
static inline int kstrobe_tasks_add(struct kstrobe_tasks *tasks,
				    const struct kstrobe_sample *sample, uint32_t comm)
{
	uint64_t ids = (uint64_t)sample->pid << 32 | sample->tid;
	uint64_t rest = sample->cgroup << 32 | comm;
	int task = kstrobe_tally_recall(&tasks->known, ids, rest);

	if (task >= 0)
		return task;
	return kstrobe_tally_remember(&tasks->known, ids, rest, kstrobe_tasks_describe(tasks, sample));
}

#endif
