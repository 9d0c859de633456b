/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cgroup that is a target is known by its hierarchy and its path. The target holds no
 * reference, so it still matches when a service's restart makes the cgroup anew.
 */
#ifndef KSTROBE_TRACK_CGROUP_H
#define KSTROBE_TRACK_CGROUP_H

#include <linux/err.h>
#include <linux/sched.h>

struct kstrobe_cgroup {
	struct kstrobe_cgroup *next;
	int hierarchy;
	int controller;		/* one of a v1 hierarchy's, or -1 */
	int level;
	size_t length;
	char path[];
};

#ifdef CONFIG_CGROUPS
#include "compat/cgroup.h"

/* Returns the cgroup whose directory is open as @fd, for kstrobe_free(), or an error. */
struct kstrobe_cgroup *kstrobe_cgroup_create(int fd);

/* Any context may call the rest, in an RCU read section. */

/* Returns whether @task is in @target, or in a cgroup below it. */
bool kstrobe_cgroup_holds(const struct kstrobe_cgroup *target, struct task_struct *task);

/* Returns the id of the task's cgroup in the unified hierarchy. */
static inline u64 kstrobe_cgroup_id(struct task_struct *task)
{
	return cgroup_id(rcu_dereference_raw(task->cgroups)->dfl_cgrp);
}
#else
static inline u64 kstrobe_cgroup_id(struct task_struct *task)
{
	return 0;
}

static inline struct kstrobe_cgroup *kstrobe_cgroup_create(int fd)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static inline bool kstrobe_cgroup_holds(const struct kstrobe_cgroup *target,
					struct task_struct *task)
{
	return false;
}
#endif

#endif
