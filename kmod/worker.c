// SPDX-License-Identifier: GPL-2.0-only
/* Does, where it may sleep, the upkeep that samples and hooks leave behind. */
#include "access/preserve.h"
#include "buffer/resize.h"
#include "lib/workqueue.h"
#include "session.h"
#include "worker.h"

#define TICK (HZ / 4)

static void on_wake(struct irq_work *work)
{
	struct kstrobe_worker *worker = container_of(work, struct kstrobe_worker, wake);

	kstrobe_work_queue(&worker->refill);
	kstrobe_work_queue(&worker->preserve);
	kstrobe_work_queue_delayed(&worker->serve, 0);
}

static void refill(struct work_struct *work)
{
	struct kstrobe_session *session = container_of(work, struct kstrobe_session, worker.refill);

	kstrobe_spaces_refill(&session->spaces);
	kstrobe_files_refill(&session->files);
	kstrobe_targets_refill(&session->targets);
}

static void preserve(struct work_struct *work)
{
	struct kstrobe_worker *worker = container_of(work, struct kstrobe_worker, preserve);

	kstrobe_preserve_sampled(&container_of(worker, struct kstrobe_session, worker)->access);
}

/*
 * Arming or removing many probes under the lock takes minutes on a swamped machine. The wait is
 * interruptible so that it is not reported as a hung task. A holder that does hang is still
 * reported.
 */
static bool lock_or_requeue(struct kstrobe_session *session, struct delayed_work *work)
{
	if (!mutex_lock_interruptible(&session->lock))
		return true;
	kstrobe_work_queue_delayed(work, 1);
	return false;
}

static void serve(struct work_struct *work)
{
	struct kstrobe_session *session = container_of(work, struct kstrobe_session,
						       worker.serve.work);
	bool is_done = true;

	if (!lock_or_requeue(session, &session->worker.serve))
		return;
	if (session->state == KSTROBE_RUNNING)
		is_done = kstrobe_buffers_grow_wanted(&session->buffers);
	if (session->state != KSTROBE_STOPPED)
		is_done &= kstrobe_spaces_scan_wanted(&session->spaces);
	if (!is_done)
		kstrobe_work_queue_delayed(&session->worker.serve, 1);
	mutex_unlock(&session->lock);
}

static void tick(struct work_struct *work)
{
	struct kstrobe_session *session = container_of(work, struct kstrobe_session,
						       worker.tick.work);

	/* At a low rate, records would otherwise wait long for the ring to reach wakeup_bytes. */
	if (kstrobe_buffers_have_records(&session->buffers))
		kstrobe_reader_wake(&session->reader);

	if (!lock_or_requeue(session, &session->worker.tick))
		return;
	kstrobe_targets_reap(&session->targets);
	if (session->state != KSTROBE_STOPPED) {
		kstrobe_hooks_check(&session->hooks);
		kstrobe_work_queue_delayed(&session->worker.tick, TICK);
	}
	if (kstrobe_spaces_review(&session->spaces))
		kstrobe_work_queue_delayed(&session->worker.serve, 0);
	if (session->state == KSTROBE_RUNNING && session->sources.count) {
		/* A CPU may have been plugged in. */
		kstrobe_buffers_create(&session->buffers, session->cpu_mask);
		kstrobe_sources_maintain(&session->sources);
		kstrobe_buffers_follow_load(&session->buffers);
	}
	mutex_unlock(&session->lock);
}

void kstrobe_worker_init(struct kstrobe_worker *worker)
{
	init_irq_work(&worker->wake, on_wake);
	INIT_WORK(&worker->refill, refill);
	INIT_WORK(&worker->preserve, preserve);
	INIT_DELAYED_WORK(&worker->serve, serve);
	INIT_DELAYED_WORK(&worker->tick, tick);
}

void kstrobe_worker_deinit(struct kstrobe_worker *worker)
{
	irq_work_sync(&worker->wake);
	/* The tick can queue @worker->serve, so it goes first. */
	cancel_delayed_work_sync(&worker->tick);
	cancel_delayed_work_sync(&worker->serve);
	cancel_work_sync(&worker->refill);
	cancel_work_sync(&worker->preserve);
}

void kstrobe_worker_start(struct kstrobe_worker *worker)
{
	kstrobe_work_queue(&worker->refill);
	flush_work(&worker->refill);
	kstrobe_work_queue_delayed(&worker->tick, TICK);
}
