/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which tasks a session samples. */
#ifndef KSTROBE_TARGET_H
#define KSTROBE_TARGET_H

#include <linux/sched.h>

#include "pool.h"
#include "set.h"
#include "uapi/kstrobe.h"

struct kstrobe_session;

struct kstrobe_targets {
	bool any;
	bool all;
	bool threads;		/* some entry is a single thread */
	bool by_ancestry;	/* some fork may have gone unseen */
	u64 since;		/* children count if they started after this */
	struct pid *opener;
	struct kstrobe_cgroup *cgroups;
	struct kstrobe_set set;
	struct kstrobe_pool pool;
};

void kstrobe_targets_init(struct kstrobe_session *session);
void kstrobe_targets_deinit(struct kstrobe_session *session);

/* What a request names. With neither, that is every task. */
struct kstrobe_wanted {
	struct task_struct *task;
	struct kstrobe_cgroup *cgroup;
};

/* These need the session's lock. A resolved request must be added, which consumes it. */
int kstrobe_target_resolve(struct kstrobe_session *session,
			   const struct kstrobe_ioc_target *request,
			   struct kstrobe_wanted *wanted);
int kstrobe_target_add(struct kstrobe_session *session, const struct kstrobe_ioc_target *request,
		       const struct kstrobe_wanted *wanted);
void kstrobe_targets_reap(struct kstrobe_session *session);
/* The threads that requests have named, and that have not exited. */
u32 kstrobe_targets_count_threads(struct kstrobe_session *session);

/* Whether it, or one of its threads, is a target. In an RCU read section. */
bool kstrobe_target_covers(struct kstrobe_session *session, struct task_struct *process);

/* The rest is for any context, in an RCU-sched read section. */

bool kstrobe_target_sampled(struct kstrobe_session *session, struct task_struct *task);
/* Whether it is the opener's, and is to be left out. */
bool kstrobe_target_excluded(struct kstrobe_session *session, struct task_struct *task);
/* Whether the current task is a target, or will be once it execs. */
bool kstrobe_target_followed(struct kstrobe_session *session);
/* The current task is followed, and has made @child. */
void kstrobe_target_fork(struct kstrobe_session *session, struct task_struct *child);

#endif
