/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which tasks a session samples. */
#ifndef KSTROBE_TRACK_TARGET_H
#define KSTROBE_TRACK_TARGET_H

#include <linux/mutex.h>
#include <linux/sched/signal.h>

#include "lib/pool.h"
#include "lib/set.h"
#include "uapi/kstrobe.h"

/*
 * A target holds a reference to its key, so that a reused PID number or address is not taken for
 * it.
 */
struct kstrobe_target {
	struct rcu_head rcu;
	struct kstrobe_node node;
	bool is_named;			/* a request has named it; it is not just a child */
	struct mm_struct *old_mm;	/* held if sampling waits for an exec, and otherwise NULL */
	char old_name[TASK_COMM_LEN];	/* the task's name before that exec */
};

struct kstrobe_targets {
	bool has_any;
	bool is_all;			/* every task is a target */
	bool has_threads;		/* some entry is a single thread */
	bool needs_ancestry;		/* some fork may have gone unseen */
	bool excludes_opener;
	struct pid *opener;
	struct kstrobe_cgroup *cgroups;
	u64 since;			/* a child counts by its ancestry if it started after this */
	struct mutex *lock;		/* the session's; it serializes requests and removals */
	struct pid_namespace *pid_ns;	/* the one in which requests name tasks */
	struct kstrobe_set set;
	struct kstrobe_pool pool;
};

/* The current process is the opener. */
void kstrobe_targets_init(struct kstrobe_targets *targets, struct mutex *lock,
			  struct pid_namespace *pid_ns, struct irq_work *wake_worker);
void kstrobe_targets_deinit(struct kstrobe_targets *targets);
/* Refills the pool from which hooks take entries. */
void kstrobe_targets_refill(struct kstrobe_targets *targets);

/* What a request names. If it has neither a task nor a cgroup, that is every task. */
struct kstrobe_target_spec {
	struct task_struct *task;
	struct kstrobe_cgroup *cgroup;
};

/* The functions of this group need the lock. */

void kstrobe_targets_configure(struct kstrobe_targets *targets,
			       const struct kstrobe_ioc_config *config);
/* A request that has been resolved must be added, which consumes @spec. */
int kstrobe_target_resolve(struct kstrobe_targets *targets,
			   const struct kstrobe_ioc_target *request,
			   struct kstrobe_target_spec *spec);
int kstrobe_target_add(struct kstrobe_targets *targets, const struct kstrobe_ioc_target *request,
		       const struct kstrobe_target_spec *spec);
/* Forgets the targets that have exited. */
void kstrobe_targets_reap(struct kstrobe_targets *targets);
/* Counts the threads that requests have named, and that have not exited. */
u32 kstrobe_targets_count_threads(struct kstrobe_targets *targets);

/*
 * Returns whether @process, or one of its threads, is a target. The caller is in an RCU read
 * section.
 */
bool kstrobe_target_covers(struct kstrobe_targets *targets, struct task_struct *process);

/* Any context may call the rest, in an RCU-sched read section. */

/* Returns whether @task is the opener's, and is to be left out. */
static __always_inline bool kstrobe_target_excluded(struct kstrobe_targets *targets, struct task_struct *task)
{
	return targets->excludes_opener && task_tgid(task) == targets->opener;
}

bool __kstrobe_target_sampled(struct kstrobe_targets *targets, struct task_struct *task);

/* This takes the commonest case, a listed process that is past any exec, and leaves the rest to the function above. */
static __always_inline bool kstrobe_target_sampled(struct kstrobe_targets *targets, struct task_struct *task)
{
	struct kstrobe_node *node;
	struct mm_struct *mm;

	if (kstrobe_target_excluded(targets, task))
		return false;
	if (READ_ONCE(targets->is_all))
		return true;
	node = kstrobe_set_find(&targets->set, (unsigned long)task_tgid(task));
	mm = READ_ONCE(task->mm);
	if (likely(node && mm && mm != container_of(node, struct kstrobe_target, node)->old_mm && !task->in_execve))
		return true;
	return __kstrobe_target_sampled(targets, task);
}

/* Returns whether the current task is a target, or will be once it calls exec. */
bool kstrobe_target_followed(struct kstrobe_targets *targets);
/* Notes that the current task, which is followed, has made @child. */
void kstrobe_target_fork(struct kstrobe_targets *targets, struct task_struct *child);

/* Notes that a fork may go unseen, so that children have to be found through their ancestors. */
static inline void kstrobe_targets_miss_forks(struct kstrobe_targets *targets)
{
	WRITE_ONCE(targets->needs_ancestry, true);
}

#endif
