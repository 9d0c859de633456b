// SPDX-License-Identifier: GPL-2.0-only
/* A session's life, from open to close. */
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>

#include "alloc.h"
#include "config.h"
#include "cpu.h"
#include "sample.h"
#include "session.h"

static s64 own_clock_offset(void)
{
	struct timespec64 offset = { };

	timens_add_monotonic(&offset);
	return timespec64_to_ns(&offset);
}

struct kstrobe_session *kstrobe_session_create(struct file *device)
{
	struct kstrobe_session *session = kstrobe_alloc(sizeof(*session));

	if (!session)
		return NULL;
	session->cpus = kstrobe_alloc(nr_cpu_ids * sizeof(*session->cpus));
	if (!session->cpus)
		goto free_session;
	if (!alloc_cpumask_var(&session->cpu_mask, GFP_KERNEL))
		goto free_cpus;
	if (kstrobe_files_init(session))
		goto free_mask;

	cpumask_copy(session->cpu_mask, cpu_possible_mask);
	kstrobe_config_defaults(&session->config);
	session->first_ring_size = kstrobe_config_first_ring(&session->config);
	session->clock_offset = own_clock_offset();
	session->device = device;
	session->pid_ns = get_pid_ns(task_active_pid_ns(current));
	session->state = KSTROBE_NEW;
	mutex_init(&session->lock);
	kstrobe_sources_init(&session->sources);
	kstrobe_checks_init(&session->checks);
	kstrobe_reader_init(&session->reader);
	kstrobe_worker_init(&session->worker);
	kstrobe_targets_init(session);
	kstrobe_spaces_init(session);
	return session;

free_mask:
	free_cpumask_var(session->cpu_mask);
free_cpus:
	kstrobe_free(session->cpus);
free_session:
	kstrobe_free(session);
	return NULL;
}

/* Each step ends what could otherwise start the next thing again. */
void kstrobe_session_destroy(struct kstrobe_session *session)
{
	mutex_lock(&session->lock);
	if (session->state != KSTROBE_STOPPED)
		kstrobe_session_stop(session, true);
	mutex_unlock(&session->lock);

	kstrobe_sources_finish_removal(&session->sources);
	kstrobe_worker_deinit(&session->worker);
	kstrobe_reader_deinit(&session->reader);

	mutex_lock(&session->lock);
	kstrobe_checks_deinit(&session->checks);
	kstrobe_sources_deinit(&session->sources);
	kstrobe_spaces_deinit(session);
	kstrobe_targets_deinit(session);
	kstrobe_files_deinit(session);
	mutex_unlock(&session->lock);

	kstrobe_cpus_destroy(session);
	put_pid_ns(session->pid_ns);
	mutex_destroy(&session->lock);
	free_cpumask_var(session->cpu_mask);
	kstrobe_free(session->cpus);
	kstrobe_free(session);
}

int kstrobe_session_lock(struct kstrobe_session *session, unsigned int states)
{
	if (mutex_lock_killable(&session->lock))
		return -EINTR;
	if (session->state & states)
		return 0;
	mutex_unlock(&session->lock);
	return -EBADFD;
}

static void set_state(struct kstrobe_session *session, enum kstrobe_state state)
{
	lockdep_assert_held(&session->lock);
	if (state <= session->state)
		return;
	/* Pairs with stopped() in reader.c: the last records precede the state. */
	smp_store_release(&session->state, state);
}

/* The hooks come before any scan, so that no change falls between the two. */
static void start_following(struct kstrobe_session *session)
{
	if (session->hooks.armed)
		return;
	set_state(session, KSTROBE_SETUP);
	kstrobe_worker_start(&session->worker);
	kstrobe_hooks_arm(session);
}

int kstrobe_session_add_target(struct kstrobe_session *session,
			       const struct kstrobe_ioc_target *request)
{
	struct kstrobe_wanted wanted;
	int error = kstrobe_target_resolve(session, request, &wanted);

	if (error)
		return error;
	start_following(session);
	error = kstrobe_target_add(session, request, &wanted);
	kstrobe_spaces_seed(session);
	return error;
}

int kstrobe_session_add_source(struct kstrobe_session *session, struct kstrobe_ioc_source *request,
			       const struct kstrobe_spot *spot)
{
	int error = kstrobe_source_add(session, request, spot);

	if (!error)
		set_state(session, KSTROBE_SETUP);
	return error;
}

int kstrobe_session_start(struct kstrobe_session *session)
{
	int error;

	if (session->sources.count && !session->targets.any)
		return -ENXIO;
	/* A probe fires on a CPU from the moment that it comes online. */
	if (session->sources.count && kstrobe_cpus_create(session, session->cpu_mask))
		return -ENOMEM;

	start_following(session);
	set_state(session, KSTROBE_RUNNING);
	error = kstrobe_sources_start(session);
	if (error)
		kstrobe_session_stop(session, true);
	return error;
}

void kstrobe_session_stop(struct kstrobe_session *session, bool wait)
{
	kstrobe_sources_stop(session);
	if (session->hooks.armed) {
		kstrobe_hooks_disarm(session);
		/* Every handler runs with preemption off, so this waits for the last. */
		synchronize_rcu();
	}
	kstrobe_cpus_finish(session);
	set_state(session, KSTROBE_STOPPED);
	wake_up_interruptible_all(&session->reader.wait);

	if (wait)
		kstrobe_sources_remove(&session->sources);
	else
		kstrobe_worker_queue(&session->sources.removal);
}

int kstrobe_session_sample_now(struct kstrobe_session *session)
{
	struct kstrobe_hit hit = {
		.task = current,
		.regs = task_pt_regs(current),
		.period = 1,
		.source = KSTROBE_SOURCE_NOW,
	};
	int cpu, error;

	error = kstrobe_space_scan_own(session);
	while (!error) {
		cpu = get_cpu();
		if (session->cpus[cpu]) {
			kstrobe_sample_take(session, &hit);
			put_cpu();
			wake_up_interruptible_all(&session->reader.wait);
			break;
		}
		put_cpu();
		error = kstrobe_cpu_create(session, cpu);
	}
	return error;
}

void kstrobe_session_stats(struct kstrobe_session *session, struct kstrobe_ioc_stats *stats)
{
	*stats = (struct kstrobe_ioc_stats) {
		.size = stats->size,
		.table_bytes = session->table_bytes,
		.nr_files = atomic_read(&session->files.count),
		.last_file_id = atomic_read(&session->files.last_id),
		.nr_spaces = atomic_read(&session->spaces.count),
		.nr_sources = atomic_read(&session->sources.nr_present),
		.nr_threads = kstrobe_targets_count_threads(session),
	};
	kstrobe_cpus_count(session, stats);
	if (session->spaces.was_blind)
		stats->state |= KSTROBE_STATE_NO_MAP_HOOKS;
	if (READ_ONCE(session->targets.by_ancestry))
		stats->state |= KSTROBE_STATE_NO_TASK_HOOKS;
}
