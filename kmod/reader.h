/* SPDX-License-Identifier: GPL-2.0-only */
/* Serves read() and poll() on the device. */
#ifndef KSTROBE_READER_H
#define KSTROBE_READER_H

#include <linux/irq_work.h>
#include <linux/poll.h>
#include <linux/wait.h>

struct kstrobe_reader {
	wait_queue_head_t wait;
	struct irq_work wake;		/* any context may queue this to wake the reader */
};

void kstrobe_reader_init(struct kstrobe_reader *reader);
void kstrobe_reader_deinit(struct kstrobe_reader *reader);
/* Wakes the reader at once, from a context that may take a lock. */
void kstrobe_reader_wake(struct kstrobe_reader *reader);

ssize_t kstrobe_reader_read(struct file *file, char __user *buffer, size_t size, loff_t *position);
__poll_t kstrobe_reader_poll(struct file *file, poll_table *table);

#endif
