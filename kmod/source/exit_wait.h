/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Has a worker clean up after a process, before the process's parent can see that it has exited.
 * Without this, a script that runs a program and then unmounts its disk could find the disk busy.
 */
#ifndef KSTROBE_SOURCE_EXIT_WAIT_H
#define KSTROBE_SOURCE_EXIT_WAIT_H

#include <linux/workqueue.h>

struct kstrobe_exit_wait;

/* @clean_up runs on @queue after each exit of a process that has joined. Returns NULL on failure. */
struct kstrobe_exit_wait *kstrobe_exit_wait_create(struct workqueue_struct *queue,
						   void (*clean_up)(void *data), void *data);
/* Nothing may join any longer. Afterwards, @clean_up is not running and @queue is not used. */
void kstrobe_exit_wait_destroy(struct kstrobe_exit_wait *wait);

/* Adds the current process, unless it has joined already. The caller serializes these calls. */
int kstrobe_exit_wait_join(struct kstrobe_exit_wait *wait);

#endif
