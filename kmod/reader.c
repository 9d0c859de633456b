// SPDX-License-Identifier: GPL-2.0-only
/* Hands the rings' records to userspace. */
#include <linux/fs.h>

#include "cpu.h"
#include "reader.h"
#include "session.h"

static void wake(struct irq_work *work)
{
	wake_up_interruptible_all(&container_of(work, struct kstrobe_reader, wake)->wait);
}

void kstrobe_reader_init(struct kstrobe_reader *reader)
{
	init_waitqueue_head(&reader->wait);
	init_irq_work(&reader->wake, wake);
	mutex_init(&reader->lock);
}

void kstrobe_reader_deinit(struct kstrobe_reader *reader)
{
	irq_work_sync(&reader->wake);
	mutex_destroy(&reader->lock);
}

static bool stopped(struct kstrobe_session *session)
{
	/* Pairs with set_state() in session.c. */
	return smp_load_acquire(&session->state) == KSTROBE_STOPPED;
}

bool kstrobe_reader_has_records(struct kstrobe_session *session)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		const struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, number);

		if (cpu && !kstrobe_ring_empty(&cpu->ring))
			return true;
	}
	return false;
}

/* A ring that fills the buffer goes last next time, so that it starves no other. */
static ssize_t read_rings(struct kstrobe_session *session, char __user *buffer, size_t size)
{
	struct kstrobe_reader *reader = &session->reader;
	unsigned int turn;
	size_t total = 0;

	for (turn = 0; turn < nr_cpu_ids; turn++) {
		struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, reader->next_cpu);
		ssize_t got = cpu ? kstrobe_ring_read(&cpu->ring, buffer + total, size - total) : 0;

		if (got < 0)
			return total ?: got;
		total += got;
		reader->next_cpu = (reader->next_cpu + 1) % nr_cpu_ids;
		if (got && size - total < session->config.max_record)
			break;
	}
	return total;
}

ssize_t kstrobe_reader_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct kstrobe_session *session = file->private_data;
	struct kstrobe_reader *reader = &session->reader;

	while (size) {
		bool last = stopped(session);
		ssize_t got;

		if (mutex_lock_interruptible(&reader->lock))
			return -ERESTARTSYS;
		got = read_rings(session, buffer, size);
		mutex_unlock(&reader->lock);

		if (got || last)
			return got;
		if (file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (wait_event_interruptible(reader->wait, kstrobe_reader_has_records(session) ||
					     stopped(session)))
			return -ERESTARTSYS;
	}
	return 0;
}

__poll_t kstrobe_reader_poll(struct file *file, poll_table *table)
{
	struct kstrobe_session *session = file->private_data;
	__poll_t news;

	poll_wait(file, &session->reader.wait, table);
	news = READ_ONCE(session->spaces.has_news) ? EPOLLPRI : 0;
	if (stopped(session))
		return news | EPOLLIN | EPOLLRDNORM | EPOLLHUP;
	return kstrobe_reader_has_records(session) ? news | EPOLLIN | EPOLLRDNORM : news;
}
