/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in tasks. */
#ifndef KSTROBE_COMPAT_SCHED_H
#define KSTROBE_COMPAT_SCHED_H

#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/mmu_context.h>
#include <linux/sched.h>
#include <uapi/linux/sched/types.h>

/* PF_USER_WORKER came with 6.4, and some 6.1 releases have it by backport. */
#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

#ifndef PF_IO_WORKER
#define PF_IO_WORKER 0
#endif

#ifndef KSTROBE_HAS_kthread_use_mm
#define kthread_use_mm use_mm
#define kthread_unuse_mm unuse_mm
#endif

#ifndef KSTROBE_HAS_sched_set_fifo_low
#define sched_set_fifo_low(task) \
	sched_setscheduler_nocheck(task, SCHED_FIFO, &(struct sched_param) { .sched_priority = 1 })
#endif

/*
 * On a kernel that lacks this, irq_work always runs in a hard interrupt, unless it is a real-time
 * one.
 */
#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) ((struct irq_work) { .func = (function) })
#endif

/* in_irq() got this name in 5.11. */
#ifndef in_hardirq
#define in_hardirq in_irq
#endif

#ifndef KSTROBE_HAS_TASK_IS_RUNNING
#define task_is_running(task) (READ_ONCE((task)->state) == TASK_RUNNING)
#endif

/* These are the last parameters of sched_switch, which gained one in 5.18. */
#ifdef KSTROBE_HAS_SCHED_SWITCH_STATE
#define KSTROBE_SCHED_SWITCH_NEXT(name) struct task_struct *name, unsigned int prev_state
#else
#define KSTROBE_SCHED_SWITCH_NEXT(name) struct task_struct *name
#endif

#endif
