/* SPDX-License-Identifier: GPL-2.0-only */
/* Does, where it may sleep, the upkeep that samples and hooks leave behind. */
#ifndef KSTROBE_WORKER_H
#define KSTROBE_WORKER_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

struct kstrobe_worker {
	struct irq_work kick;		/* queue it from any context */
	struct work_struct refill;	/* takes no lock, so no ioctl or scan delays it */
	struct work_struct copy;
	struct delayed_work tend;
	struct delayed_work tick;
};

int kstrobe_workqueue_create(void);
void kstrobe_workqueue_destroy(void);

void kstrobe_worker_init(struct kstrobe_worker *worker);
void kstrobe_worker_deinit(struct kstrobe_worker *worker);

void kstrobe_worker_start(struct kstrobe_worker *worker);
void kstrobe_worker_queue(struct work_struct *work);
/* Has a kernel thread call it, and waits. It must not take a lock that the caller holds. */
int kstrobe_worker_call(int (*function)(void *argument), void *argument);

#endif
