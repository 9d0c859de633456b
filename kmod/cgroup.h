/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cgroup as a target. It is known by its hierarchy and its path, and holds no
 * reference, so it still matches when a service's restart makes the cgroup anew.
 */
#ifndef KSTROBE_CGROUP_H
#define KSTROBE_CGROUP_H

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

/* For kstrobe_free(). */
struct kstrobe_cgroup *kstrobe_cgroup_create(int fd);
/* Whether @task is in it or below it. Any context, in an RCU read section. */
bool kstrobe_cgroup_holds(const struct kstrobe_cgroup *wanted, struct task_struct *task);

/* In the unified hierarchy. Any context, in an RCU read section. */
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

static inline bool kstrobe_cgroup_holds(const struct kstrobe_cgroup *wanted,
					struct task_struct *task)
{
	return false;
}
#endif

#endif
