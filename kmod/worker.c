// SPDX-License-Identifier: GPL-2.0-only
/* Does, where it may sleep, the upkeep that samples and hooks leave behind. */
#include "access/copy.h"
#include "cpu.h"
#include "room.h"
#include "session.h"
#include "worker.h"

#define TICK (HZ / 4)

static struct workqueue_struct *queue;

/* High priority, because a pool that runs dry costs the user stacks. */
int kstrobe_workqueue_create(void)
{
	queue = alloc_workqueue("kstrobe", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return queue ? 0 : -ENOMEM;
}

void kstrobe_workqueue_destroy(void)
{
	destroy_workqueue(queue);
}

static void kick(struct irq_work *work)
{
	struct kstrobe_worker *worker = container_of(work, struct kstrobe_worker, kick);

	queue_work(queue, &worker->refill);
	queue_work(queue, &worker->copy);
	queue_delayed_work(queue, &worker->tend, 0);
}

static void refill(struct work_struct *work)
{
	struct kstrobe_session *session = container_of(work, struct kstrobe_session, worker.refill);

	kstrobe_pool_refill(&session->spaces.range_pool);
	kstrobe_pool_refill(&session->spaces.pool);
	kstrobe_pool_refill(&session->files.pool);
	kstrobe_pool_refill(&session->targets.pool);
}

static void copy(struct work_struct *work)
{
	kstrobe_copies_make(container_of(work, struct kstrobe_session, worker.copy));
}

/*
 * Arming or removing many probes under the lock takes minutes on a swamped machine. Upkeep can
 * wait for that long without being hung. A holder that does hang is still reported.
 */
static bool lock_or_requeue(struct kstrobe_session *session, struct delayed_work *work)
{
	if (!mutex_lock_interruptible(&session->lock))
		return true;
	queue_delayed_work(queue, work, 1);
	return false;
}

static void tend(struct work_struct *work)
{
	struct kstrobe_session *session =
		container_of(work, struct kstrobe_session, worker.tend.work);
	bool is_done = true;

	if (!lock_or_requeue(session, &session->worker.tend))
		return;
	if (session->state == KSTROBE_RUNNING)
		is_done = kstrobe_room_grow_wanted(session);
	if (session->state != KSTROBE_STOPPED)
		is_done &= kstrobe_spaces_scan_wanted(session);
	if (!is_done)
		queue_delayed_work(queue, &session->worker.tend, 1);
	mutex_unlock(&session->lock);
}

static void tick(struct work_struct *work)
{
	struct kstrobe_session *session =
		container_of(work, struct kstrobe_session, worker.tick.work);

	/* At a low rate, records would otherwise wait long for the watermark. */
	if (kstrobe_reader_has_records(session))
		wake_up_interruptible_all(&session->reader.wait);

	if (!lock_or_requeue(session, &session->worker.tick))
		return;
	kstrobe_targets_reap(session);
	if (session->state != KSTROBE_STOPPED) {
		kstrobe_hooks_check(session);
		queue_delayed_work(queue, &session->worker.tick, TICK);
	}
	if (kstrobe_spaces_review(session))
		queue_delayed_work(queue, &session->worker.tend, 0);
	if (session->state == KSTROBE_RUNNING && session->sources.count) {
		kstrobe_cpus_create(session, session->cpu_mask);
		kstrobe_sources_tend(session);
		kstrobe_room_shrink_quiet(session);
	}
	mutex_unlock(&session->lock);
}

void kstrobe_worker_init(struct kstrobe_worker *worker)
{
	init_irq_work(&worker->kick, kick);
	INIT_WORK(&worker->refill, refill);
	INIT_WORK(&worker->copy, copy);
	INIT_DELAYED_WORK(&worker->tend, tend);
	INIT_DELAYED_WORK(&worker->tick, tick);
}

/* The hooks and the sources are gone. The tick can queue the tend, so it goes first. */
void kstrobe_worker_deinit(struct kstrobe_worker *worker)
{
	irq_work_sync(&worker->kick);
	cancel_delayed_work_sync(&worker->tick);
	cancel_delayed_work_sync(&worker->tend);
	cancel_work_sync(&worker->refill);
	cancel_work_sync(&worker->copy);
}

void kstrobe_worker_queue(struct work_struct *work)
{
	queue_work(queue, work);
}

struct call {
	struct work_struct work;
	int (*function)(void *argument);
	void *argument;
	int result;
};

static void run_call(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);

	call->result = call->function(call->argument);
}

int kstrobe_worker_call(int (*function)(void *argument), void *argument)
{
	struct call call = { .function = function, .argument = argument };

	INIT_WORK_ONSTACK(&call.work, run_call);
	queue_work(queue, &call.work);
	flush_work(&call.work);
	destroy_work_on_stack(&call.work);
	return call.result;
}

/* Returns with the pools full. */
void kstrobe_worker_start(struct kstrobe_worker *worker)
{
	queue_work(queue, &worker->refill);
	flush_work(&worker->refill);
	queue_delayed_work(queue, &worker->tick, TICK);
}
