/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in uprobes. */
#ifndef KSTROBE_COMPAT_UPROBES_H
#define KSTROBE_COMPAT_UPROBES_H

#include <linux/unistd.h>
#include <linux/uprobes.h>

/* A kernel that has this system call turns some probed nops into calls that lead to it. */
#ifdef __NR_uprobe
#define KSTROBE_NOPS_BECOME_CALLS 1
#else
#define KSTROBE_NOPS_BECOME_CALLS 0
#endif

/* From 6.17 on, an arm64 thread can be preempted before the kernel has looked at its breakpoint. */
#ifdef KSTROBE_HAS_do_el0_brk64
#define KSTROBE_BREAKPOINTS_ARE_PREEMPTIBLE 1
#else
#define KSTROBE_BREAKPOINTS_ARE_PREEMPTIBLE 0
#endif

/* These are the last parameters of a handler, which gained one in 6.13. */
#ifdef KSTROBE_HAS_UPROBE_COOKIE
#define KSTROBE_UPROBE_REGS(name) struct pt_regs *name, __u64 *cookie
#else
#define KSTROBE_UPROBE_REGS(name) struct pt_regs *name
#endif

/* These are the last parameters of a filter, which lost one in 6.12. */
#ifdef KSTROBE_HAS_uprobe_filter_ctx
#define KSTROBE_UPROBE_MM(name) enum uprobe_filter_ctx context, struct mm_struct *name
#else
#define KSTROBE_UPROBE_MM(name) struct mm_struct *name
#endif

/*
 * These are the parameters of the tracepoint sched_process_exit, which newer kernels have given a
 * second.
 */
#ifdef KSTROBE_HAS_EXIT_GROUP_DEAD
#define KSTROBE_EXITING_TASK(name) struct task_struct *name, bool group_dead
#else
#define KSTROBE_EXITING_TASK(name) struct task_struct *name
#endif

/* Semaphores came with 4.20. */
#if defined(KSTROBE_HAS_uprobe_unregister_sync) || defined(KSTROBE_HAS_uprobe_register_refctr)
#define KSTROBE_UPROBES_HAVE_SEMAPHORES 1
#else
#define KSTROBE_UPROBES_HAVE_SEMAPHORES 0
#define uprobe_register_refctr(inode, offset, semaphore, consumer) uprobe_register(inode, offset, consumer)
#endif

/* Before 6.12, a probe had no handle, and was named by its inode and offset each time. */
#ifdef KSTROBE_HAS_uprobe_unregister_sync
#define kstrobe_uprobe_insert uprobe_register
#define kstrobe_uprobe_remove(handle, inode, offset, consumer) \
	uprobe_unregister_nosync(handle, consumer)
#else
#define kstrobe_uprobe_insert(inode, offset, semaphore, consumer) \
	ERR_PTR(uprobe_register_refctr(inode, offset, semaphore, consumer))
#define kstrobe_uprobe_remove(handle, inode, offset, consumer) \
	uprobe_unregister(inode, offset, consumer)
#define uprobe_unregister_sync() do { } while (0)
#endif

#endif
