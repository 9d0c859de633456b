/* SPDX-License-Identifier: GPL-2.0-only */
/* Hands the rings' records to userspace. */
#ifndef KSTROBE_READER_H
#define KSTROBE_READER_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/poll.h>
#include <linux/wait.h>

struct kstrobe_session;

struct kstrobe_reader {
	wait_queue_head_t wait;
	struct irq_work wake;		/* queue it from any context */
	struct mutex lock;		/* makes its holder the reader of every ring */
	unsigned int next_cpu;
};

void kstrobe_reader_init(struct kstrobe_reader *reader);
void kstrobe_reader_deinit(struct kstrobe_reader *reader);

bool kstrobe_reader_has_records(struct kstrobe_session *session);
ssize_t kstrobe_reader_read(struct file *file, char __user *buffer, size_t size, loff_t *position);
__poll_t kstrobe_reader_poll(struct file *file, poll_table *table);

#endif
