/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the address spaces of a session's targets. */
#ifndef KSTROBE_TRACK_SPACE_H
#define KSTROBE_TRACK_SPACE_H

#include <linux/mm_types.h>

#include "lib/pool.h"
#include "lib/set.h"
#include "track/ranges.h"
#include "track/target.h"
#include "unwind/runtime/layouts.h"

/*
 * A space holds its mm by mmgrab(), is never a user of it, and is reaped once the mm has no users.
 * mmap_lock orders the writers of @ranges and @exec_limit: a hook runs under the write lock, and a
 * scan under the read lock and the session's.
 */
struct kstrobe_space {
	struct rcu_head rcu;
	struct kstrobe_node node;	/* keyed by the mm */
	u64 id;				/* never zero, never reused */
	struct kstrobe_ranges __rcu *ranges;
	unsigned long exec_limit;	/* an mm->exec_vm above this means missed code */
	bool is_stale;			/* @ranges may name the wrong file */
	bool is_loading;		/* exec has not yet set the registers */
	bool is_bystander;		/* it is followed, but is no target's */
	bool wants_scan;
	bool was_sampled;		/* since the last review; noted only without the hooks */
	unsigned long exec_scanned;	/* mm->exec_vm at the last scan */
	u64 next_scan;			/* no scan starts before this time */
	u32 is_pending;			/* the reader has yet to be told of its code */
	/* This is one more than the number of ranges in files when the space last became pending. */
	u32 files_announced;
	struct kstrobe_runtime_layouts layouts;	/* each is set once, under the session's lock */
};

static inline struct mm_struct *kstrobe_space_mm(const struct kstrobe_space *space)
{
	return (struct mm_struct *)space->node.key;
}

static __always_inline bool kstrobe_space_is_trusted(const struct kstrobe_space *space)
{
	/*
	 * Pairs with the release in scan(): whoever trusts the space sees the list that the scan
	 * made.
	 */
	if (smp_load_acquire(&space->is_stale))
		return false;
	/*
	 * Pairs with the releases in scan() and kstrobe_space_mapped(): the list comes before its
	 * limit.
	 */
	return READ_ONCE(kstrobe_space_mm(space)->exec_vm) <= smp_load_acquire(&space->exec_limit);
}

struct kstrobe_spaces {
	bool lacks_map_hooks;		/* the hooks that report mappings are not running */
	bool has_lacked_map_hooks;	/* that has been so at some time */
	bool has_exec_hook;
	bool follows_all;		/* any process may be sampled, as the waker of a target */
	u32 has_pending;		/* some space may be pending */
	atomic_t count;
	atomic64_t last_id;

	struct mutex *lock;		/* the session's; it serializes scans and removals */
	struct kstrobe_targets *targets;
	struct irq_work *wake_worker, *wake_reader;

	struct kstrobe_set set;
	struct kstrobe_pool pool;
	struct kstrobe_range_lists lists;
};

/* The spaces share the lock, the limits, the worker and the reader of @files. */
void kstrobe_spaces_init(struct kstrobe_spaces *spaces, struct kstrobe_files *files,
			 struct kstrobe_targets *targets);
void kstrobe_spaces_deinit(struct kstrobe_spaces *spaces);
/* Refills the pools from which hooks and samples take objects. */
void kstrobe_spaces_refill(struct kstrobe_spaces *spaces);

/* Returns whether @mm is a target's, or is about to be. This is for a uprobe's filter. */
bool kstrobe_space_is_target(struct kstrobe_spaces *spaces, struct mm_struct *mm);

/* The functions of this group need the lock. */

/*
 * Returns the list, or NULL. A hook may publish a newer one, but only the lock's holder frees this
 * one.
 */
const struct kstrobe_ranges *kstrobe_space_list(struct kstrobe_spaces *spaces,
						struct kstrobe_space *space);
/* Returns the space with @id, or NULL if it has gone. */
struct kstrobe_space *kstrobe_space_find_live(struct kstrobe_spaces *spaces, u64 id);
/* Returns a space that was pending and no longer is, or NULL. */
struct kstrobe_space *kstrobe_spaces_take_pending(struct kstrobe_spaces *spaces);
/* Gives the space with @id a copy of a runtime's @layout, which has @size bytes. */
int kstrobe_space_add_runtime(struct kstrobe_spaces *spaces, u64 id,
			      enum kstrobe_unwind_runtime runtime, const void *layout, size_t size);
/* Scans the targets that are not yet followed. */
void kstrobe_spaces_seed(struct kstrobe_spaces *spaces);
/* Follows every process from now on. Those that are no targets still get no uprobes. */
void kstrobe_spaces_follow_all(struct kstrobe_spaces *spaces);
/* Makes sure that the current task's list is up to date, whether or not it is a target. */
int kstrobe_space_scan_own(struct kstrobe_spaces *spaces);
/* Scans the spaces that have asked for it. Returns false if some scan has to be tried again. */
bool kstrobe_spaces_scan_wanted(struct kstrobe_spaces *spaces);
/* Reaps the spaces whose processes have gone, and returns true if some list needs a scan. */
bool kstrobe_spaces_review(struct kstrobe_spaces *spaces);
/* Notes whether the hooks that report mappings are running, and whether they have missed any. */
void kstrobe_spaces_set_map_hooks(struct kstrobe_spaces *spaces, bool are_running,
				  bool have_missed);

/* Returns the id of the current task's space, or zero. Any context may call this. */
u64 kstrobe_space_own_id(struct kstrobe_spaces *spaces);

/* Notes that kstrobe_space_exec() will be called at the end of each exec. */
static inline void kstrobe_spaces_expect_exec_hook(struct kstrobe_spaces *spaces)
{
	WRITE_ONCE(spaces->has_exec_hook, true);
}

/* The rest runs in an RCU-sched read section, and obeys the rules of NMI context. */

/* The hooks call these, for any task. */
void kstrobe_space_mapped(struct kstrobe_spaces *spaces, struct kstrobe_placement placement);
void kstrobe_space_growing(struct kstrobe_spaces *spaces, unsigned long address);
void kstrobe_space_fork(struct kstrobe_spaces *spaces, struct task_struct *child);
void kstrobe_space_exec(struct kstrobe_spaces *spaces);

/* Asks for a scan of the current task, which runs code that its list lacks. */
void kstrobe_space_request_scan(struct kstrobe_spaces *spaces);
int __kstrobe_space_ranges(struct kstrobe_spaces *spaces, const struct task_struct *task,
			   const struct kstrobe_space **found, const struct kstrobe_ranges **ranges);

/*
 * Finds the space and the ranges of a task that has the current mm. Returns 0, or the enum
 * kstrobe_end that says why there can be no walk. The function above does the same, and takes the rare cases.
 */
static __always_inline int kstrobe_space_ranges(struct kstrobe_spaces *spaces, const struct task_struct *task,
						const struct kstrobe_space **found, const struct kstrobe_ranges **ranges)
{
	struct kstrobe_node *node = kstrobe_set_find(&spaces->set, (unsigned long)current->mm);

	if (likely(node && !task->in_execve && !READ_ONCE(spaces->lacks_map_hooks))) {
		const struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);
		const struct kstrobe_ranges *list = kstrobe_space_is_trusted(space) ? rcu_dereference_sched(space->ranges) : NULL;

		if (likely(list)) {
			*found = space;
			*ranges = list;
			return 0;
		}
	}
	return __kstrobe_space_ranges(spaces, task, found, ranges);
}

#endif
