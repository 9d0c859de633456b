/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the address spaces of a session's targets. */
#ifndef KSTROBE_SPACE_H
#define KSTROBE_SPACE_H

#include <linux/mm_types.h>

#include "pool.h"
#include "set.h"

struct kstrobe_session;

/*
 * It holds mmgrab(), never a user, and is reaped once the mm has no users.
 * mmap_lock orders the writers of @ranges and @exec_limit: a hook runs under the
 * write lock, and a scan under the read lock and the session's.
 */
struct kstrobe_space {
	struct rcu_head rcu;
	struct kstrobe_node node;	/* keyed by the mm */
	u64 id;				/* never zero, never reused */
	struct kstrobe_ranges __rcu *ranges;
	struct kstrobe_jvm __rcu *jvm;	/* set once, under the session's lock */
	unsigned long exec_limit;	/* an mm->exec_vm above this means code that we missed */
	bool stale;			/* @ranges may name the wrong file */
	bool loading;			/* exec has not yet set the registers */
	bool wants_scan;
	bool sampled;			/* since the last review */
	unsigned long exec_scanned;
	u64 next_scan;
	u32 is_news;			/* for the reader: see jit.c */
	u32 files_noticed;		/* plus one, when it last became so */
};

static inline struct mm_struct *kstrobe_space_mm(const struct kstrobe_space *space)
{
	return (struct mm_struct *)space->node.key;
}

struct kstrobe_spaces {
	bool blind;			/* the mapping hooks are not running */
	bool was_blind;
	u32 has_news;			/* some space may be news */
	atomic_t count;
	atomic64_t last_id;
	atomic64_t last_list_id;
	struct kstrobe_set set;
	struct kstrobe_pool pool;
	struct kstrobe_pool range_pool;
};

void kstrobe_spaces_init(struct kstrobe_session *session);
void kstrobe_spaces_deinit(struct kstrobe_session *session);

/* These need the session's lock. */

/* May be NULL. A hook may publish a newer list, but only the lock's holder frees this one. */
const struct kstrobe_ranges *kstrobe_space_list(struct kstrobe_session *session,
						struct kstrobe_space *space);
/* Scans the targets that are not yet followed. */
void kstrobe_spaces_seed(struct kstrobe_session *session);
int kstrobe_space_scan_own(struct kstrobe_session *session);
/* Returns false if some scan has to be tried again. */
bool kstrobe_spaces_scan_wanted(struct kstrobe_session *session);
/* Reaps the dead, and returns true if some list needs a scan. */
bool kstrobe_spaces_review(struct kstrobe_session *session);
/* A hook may have been missed in any process. */
void kstrobe_spaces_distrust(struct kstrobe_session *session);

/* The rest runs in an RCU-sched read section, and obeys the rules of NMI context. */

void kstrobe_space_mapped(struct kstrobe_session *session, struct vm_area_struct *vma);
void kstrobe_space_moved(struct kstrobe_session *session, struct vm_area_struct *vma);
void kstrobe_space_resizing(struct kstrobe_session *session, unsigned long address);
void kstrobe_space_fork(struct kstrobe_session *session, struct task_struct *child);
void kstrobe_space_exec(struct kstrobe_session *session);

/* The current task runs code that its list lacks, such as a mapping that grew in place. */
void kstrobe_space_doubt(struct kstrobe_session *session);
bool kstrobe_space_followed(struct kstrobe_session *session, struct mm_struct *mm);
/*
 * Finds the space and the ranges of a task that has the current mm, or says why not, as an
 * enum kstrobe_end.
 */
int kstrobe_space_ranges(struct kstrobe_session *session, const struct task_struct *task,
			 const struct kstrobe_space **found, const struct kstrobe_ranges **ranges);

#endif
