/* SPDX-License-Identifier: GPL-2.0-only */
/* Before 4.20, RCU and RCU-sched each had their own grace periods. */
#ifndef KSTROBE_COMPAT_RCU_H
#define KSTROBE_COMPAT_RCU_H

#include <linux/rcupdate.h>
#include <linux/tracepoint.h>

#if defined(KSTROBE_HAS_call_rcu_sched) && defined(CONFIG_PREEMPT_RCU)
/* Our own objects are read with preemption or interrupts off. */
#define call_rcu	call_rcu_sched
#define rcu_barrier	rcu_barrier_sched
#define synchronize_rcu	synchronize_sched

/* The kernel's objects, such as tasks and cgroups, need the other kind where interrupts are on. */
#define rcu_read_lock_sched()	do { rcu_read_lock_sched(); rcu_read_lock(); } while (0)
#define rcu_read_unlock_sched()	do { rcu_read_unlock(); rcu_read_unlock_sched(); } while (0)
#endif

#endif
