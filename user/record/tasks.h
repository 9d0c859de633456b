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

/* @comm stands for the sample's. Returns the profile's task, or -ENOMEM. */
int kstrobe_tasks_add(struct kstrobe_tasks *tasks, const struct kstrobe_sample *sample,
		      uint32_t comm);

#endif
