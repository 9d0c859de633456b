/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The uprobes of a session's return sources, with one for each instruction however many sources
 * need it. Those on the sources' points are made before the start, and last until the stop.
 *
 * Those on return addresses are made as calls need them. A process can forge a return address that
 * lies inside an instruction, so each goes only into the address space that asked for it. It lasts
 * while that process lives and the file is mapped.
 */
#ifndef KSTROBE_SOURCE_BREAKPOINTS_H
#define KSTROBE_SOURCE_BREAKPOINTS_H

#include <linux/completion.h>
#include <linux/hashtable.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/workqueue.h>

#include "probe/uprobe.h"
#include "sample/sampler.h"

struct kstrobe_breakpoint {
	struct kstrobe_uprobe probe;
	struct kstrobe_breakpoints *set;
	struct hlist_node node;
	bool is_return_address;		/* some call has been watched here */
	bool is_go;			/* goroutines may come here */

	/* returns.c sets these, and they are constant from the start on. */
	unsigned int kinds;		/* a bit for each enum kstrobe_point_kind */
	struct list_head points;	/* its points that are not foreign */
	loff_t function;		/* for an entry, the offset of the function's start */
	loff_t target;			/* for a tail call, the offset that it jumps to */
	unsigned int reg;		/* the register that holds the return address */

	/* A breakpoint on a return address is armed by a worker, for which the handlers wait. */
	struct mm_struct *mm;		/* held by mmgrab(); NULL for one on a source's point */
	struct pid *process;		/* held; the process that asked, since vfork() shares an mm */
	struct work_struct arming;
	struct file *file;		/* held until the worker has read the code */
	bool has_shadow_stack;		/* the task that asked has one */
	struct completion armed;
	unsigned long deadline;		/* of the wait, in jiffies */
	atomic_t waiters;
};

struct kstrobe_breakpoints {
	struct kstrobe_sampler *sampler;
	struct uprobe_consumer consumer;	/* each breakpoint gets a copy */
	struct mm_struct *excluded;		/* the reader's, held by mmgrab(), or NULL */
	struct workqueue_struct *queue;
	struct kstrobe_exit_wait *exit_wait;	/* prunes as a process exits */

	/*
	 * The lock protects what follows. Its holder waits for no uprobe, so handlers may take it.
	 */
	struct mutex lock;
	DECLARE_HASHTABLE(table, 12);
	struct list_head fixed;			/* on the sources' points */
	struct list_head dynamic;		/* on return addresses */
	unsigned int nr_dynamic;
	bool closing;

	/*
	 * The kernel keeps one copy of an instruction for all its probes. So an old probe must be
	 * gone before a new one is armed in a file that may have been rewritten.
	 */
	struct rw_semaphore pruning;
	/*
	 * A prune holds this until its files are let go, so the next one can vouch for those too.
	 */
	struct mutex pruner;
};

/* The caller then sets @set->consumer.handler. */
int kstrobe_breakpoints_init(struct kstrobe_breakpoints *set, struct kstrobe_sampler *sampler);
/* Runs the work that is left in @set->queue, and removes them all. No handler runs afterwards. */
void kstrobe_breakpoints_deinit(struct kstrobe_breakpoints *set);

/* The next three need the session's lock. This makes a breakpoint for each point, or for none. */
int kstrobe_breakpoints_add(struct kstrobe_breakpoints *set, const struct kstrobe_probe_spec *spec,
			    const struct inode *inode);
/* Returns the breakpoint on a source's point, or NULL. */
struct kstrobe_breakpoint *kstrobe_breakpoint_find(struct kstrobe_breakpoints *set,
						   const struct inode *inode, loff_t offset);
int kstrobe_breakpoints_start(struct kstrobe_breakpoints *set);

/*
 * For a handler: has a breakpoint put on a return address of the current process. Returns false
 * if there can be none. Sets @waited to the nanoseconds for which it waited for the worker.
 */
bool kstrobe_breakpoints_watch(struct kstrobe_breakpoints *set, unsigned long address, bool is_go,
			       u64 *waited);
/* For a work item of @set->queue: removes those on return addresses that nothing can reach. */
void kstrobe_breakpoints_prune(struct kstrobe_breakpoints *set);

static inline struct kstrobe_breakpoint *kstrobe_breakpoint_of(struct uprobe_consumer *consumer)
{
	return container_of(consumer, struct kstrobe_breakpoint, probe.consumer);
}

#endif
