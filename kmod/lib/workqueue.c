// SPDX-License-Identifier: GPL-2.0-only
/* The module's workqueue, which all sessions share. */
#include "lib/workqueue.h"

struct call {
	struct work_struct work;
	int (*function)(void *argument);
	void *argument;
	int result;
};

static struct workqueue_struct *queue;

/* The queue has high priority, because stacks are cut when a pool runs dry. */
int kstrobe_workqueue_create(void)
{
	queue = alloc_workqueue("kstrobe", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return queue ? 0 : -ENOMEM;
}

void kstrobe_workqueue_destroy(void)
{
	destroy_workqueue(queue);
}

void kstrobe_work_queue(struct work_struct *work)
{
	queue_work(queue, work);
}

void kstrobe_work_queue_delayed(struct delayed_work *work, unsigned long delay)
{
	queue_delayed_work(queue, work, delay);
}

static void run_call(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);

	call->result = call->function(call->argument);
}

int kstrobe_work_call(int (*function)(void *argument), void *argument)
{
	struct call call = { .function = function, .argument = argument };

	INIT_WORK_ONSTACK(&call.work, run_call);
	queue_work(queue, &call.work);
	flush_work(&call.work);
	destroy_work_on_stack(&call.work);
	return call.result;
}
