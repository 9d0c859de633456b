// SPDX-License-Identifier: GPL-2.0-only
/* Serves read() and poll() on the device. */
#include <linux/fs.h>

#include "reader.h"
#include "session.h"

void kstrobe_reader_wake(struct kstrobe_reader *reader)
{
	wake_up_interruptible_all(&reader->wait);
}

static void on_wake(struct irq_work *work)
{
	kstrobe_reader_wake(container_of(work, struct kstrobe_reader, wake));
}

void kstrobe_reader_init(struct kstrobe_reader *reader)
{
	init_waitqueue_head(&reader->wait);
	init_irq_work(&reader->wake, on_wake);
}

void kstrobe_reader_deinit(struct kstrobe_reader *reader)
{
	irq_work_sync(&reader->wake);
}

static bool is_readable(struct kstrobe_session *session)
{
	return kstrobe_buffers_have_records(&session->buffers) ||
	       kstrobe_session_has_stopped(session);
}

ssize_t kstrobe_reader_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct kstrobe_session *session = file->private_data;

	while (size) {
		/* The state is read first, so that an empty read after a stop means the end. */
		bool has_stopped = kstrobe_session_has_stopped(session);
		ssize_t got = kstrobe_buffers_read(&session->buffers, buffer, size);

		if (got || has_stopped)
			return got;
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(session->reader.wait, is_readable(session)))
			return -ERESTARTSYS;
	}
	return 0;
}

__poll_t kstrobe_reader_poll(struct file *file, poll_table *table)
{
	struct kstrobe_session *session = file->private_data;
	__poll_t events = 0;

	poll_wait(file, &session->reader.wait, table);
	if (READ_ONCE(session->spaces.has_pending) || READ_ONCE(session->files.has_pending))
		events |= EPOLLPRI;
	if (kstrobe_session_has_stopped(session))
		events |= EPOLLIN | EPOLLRDNORM | EPOLLHUP;
	else if (kstrobe_buffers_have_records(&session->buffers))
		events |= EPOLLIN | EPOLLRDNORM;
	return events;
}
