/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's workqueue, which all sessions share. */
#ifndef KSTROBE_LIB_WORKQUEUE_H
#define KSTROBE_LIB_WORKQUEUE_H

#include <linux/workqueue.h>

int kstrobe_workqueue_create(void);
void kstrobe_workqueue_destroy(void);

void kstrobe_work_queue(struct work_struct *work);
void kstrobe_work_queue_delayed(struct delayed_work *work, unsigned long delay);
/*
 * Has a kernel thread call @function, and waits. The function must take no lock that the caller
 * holds.
 */
int kstrobe_work_call(int (*function)(void *argument), void *argument);

#endif
