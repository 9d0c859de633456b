// SPDX-License-Identifier: GPL-2.0-only
/* Joins a session's parts together, and takes it from open to close. */
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>

#include "config.h"
#include "lib/alloc.h"
#include "sample/sample.h"
#include "session.h"

static s64 own_clock_offset(void)
{
	struct timespec64 offset = { };

	timens_add_monotonic(&offset);
	return timespec64_to_ns(&offset);
}

/* Tells the parts of a new configuration. */
static void apply_config(struct kstrobe_session *session, u32 first_ring_size)
{
	kstrobe_sampler_configure(&session->sampler, &session->config);
	kstrobe_buffers_configure(&session->buffers, first_ring_size);
	kstrobe_targets_configure(&session->targets, &session->config);
}

/* Frees what is left of a closed session, once no proxy needs it. */
static void release(struct kref *refs)
{
	struct kstrobe_session *session = container_of(refs, struct kstrobe_session, access.refs);

	mutex_lock(&session->lock);
	kstrobe_spaces_deinit(&session->spaces);
	kstrobe_files_deinit(&session->files);
	mutex_unlock(&session->lock);

	put_pid_ns(session->pid_ns);
	mutex_destroy(&session->lock);
	free_cpumask_var(session->cpu_mask);
	kstrobe_free(session);
}

/* Initializes the parts that cannot fail. */
static void init_parts(struct kstrobe_session *session)
{
	struct irq_work *wake_worker = &session->worker.wake, *wake_reader = &session->reader.wake;

	session->sampler = (struct kstrobe_sampler) {
		.clock_offset = own_clock_offset(),
		.pid_ns = session->pid_ns,
		.cpu_mask = session->cpu_mask,
		.cpus = session->buffers.cpus,
		.targets = &session->targets,
		.spaces = &session->spaces,
		.files = &session->files,
		.wake_reader = wake_reader,
		.wake_worker = wake_worker,
	};
	kstrobe_reader_init(&session->reader);
	kstrobe_worker_init(&session->worker);
	kstrobe_checks_init(&session->checks);
	kstrobe_targets_init(&session->targets, &session->lock, session->pid_ns, wake_worker);
	kstrobe_spaces_init(&session->spaces, &session->files, &session->targets);
	kstrobe_hooks_init(&session->hooks, &session->spaces, &session->targets);
	kstrobe_access_init(&session->access, &session->files, &session->spaces, release);
	kstrobe_sources_init(&session->sources, &session->config, &session->sampler,
			     &session->buffers);
}

struct kstrobe_session *kstrobe_session_create(void)
{
	struct kstrobe_session *session = kstrobe_alloc(sizeof(*session));

	if (!session)
		return NULL;
	if (!alloc_cpumask_var(&session->cpu_mask, GFP_KERNEL))
		goto free_session;
	if (kstrobe_buffers_init(&session->buffers, &session->lock, &session->config,
				 &session->sampler))
		goto free_mask;
	if (kstrobe_files_init(&session->files, &session->lock, &session->config,
			       &session->worker.wake, &session->reader.wake))
		goto deinit_buffers;

	mutex_init(&session->lock);
	session->state = KSTROBE_NEW;
	session->pid_ns = get_pid_ns(task_active_pid_ns(current));
	init_parts(session);

	cpumask_copy(session->cpu_mask, cpu_possible_mask);
	kstrobe_config_defaults(&session->config);
	apply_config(session, kstrobe_config_first_ring(&session->config));
	return session;

deinit_buffers:
	kstrobe_buffers_deinit(&session->buffers);
free_mask:
	free_cpumask_var(session->cpu_mask);
free_session:
	kstrobe_free(session);
	return NULL;
}

/* Each step ends what could otherwise start the next thing again. */
void kstrobe_session_close(struct kstrobe_session *session)
{
	mutex_lock(&session->lock);
	if (session->state != KSTROBE_STOPPED)
		kstrobe_session_stop(session, true);
	mutex_unlock(&session->lock);

	kstrobe_sources_finish_removal(&session->sources);
	kstrobe_worker_deinit(&session->worker);
	kstrobe_reader_deinit(&session->reader);
	kstrobe_checks_deinit(&session->checks);

	mutex_lock(&session->lock);
	kstrobe_sources_deinit(&session->sources);
	kstrobe_targets_deinit(&session->targets);
	mutex_unlock(&session->lock);

	kstrobe_buffers_deinit(&session->buffers);
	kstrobe_access_put(&session->access);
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

/* Moves the session on to @state, unless it is there or further already. */
static void advance(struct kstrobe_session *session, enum kstrobe_state state)
{
	lockdep_assert_held(&session->lock);
	if (state <= session->state)
		return;
	/*
	 * Pairs with the acquire in kstrobe_session_has_stopped(): the last records precede the
	 * state.
	 */
	smp_store_release(&session->state, state);
}

bool kstrobe_session_has_stopped(struct kstrobe_session *session)
{
	/* Pairs with the release in advance(). */
	return smp_load_acquire(&session->state) == KSTROBE_STOPPED;
}

int kstrobe_session_configure(struct kstrobe_session *session, struct kstrobe_ioc_config *config)
{
	bool has_default_rings = !config->ring_size;
	cpumask_var_t mask;
	int error;

	error = kstrobe_config_check(config);
	if (error)
		return error;
	if (!zalloc_cpumask_var(&mask, GFP_KERNEL))
		return -ENOMEM;
	error = kstrobe_config_read_cpus(config, mask);
	if (error)
		goto free_mask;
	error = kstrobe_session_lock(session, KSTROBE_NEW);
	if (error)
		goto free_mask;

	session->config = *config;
	cpumask_copy(session->cpu_mask, mask);
	apply_config(session,
		     has_default_rings ? kstrobe_config_first_ring(config) : config->ring_size);
	mutex_unlock(&session->lock);
free_mask:
	free_cpumask_var(mask);
	return error;
}

/* The hooks come before any scan, so that no change falls between the two. */
static void start_following(struct kstrobe_session *session)
{
	if (session->hooks.is_armed)
		return;
	advance(session, KSTROBE_SETUP);
	kstrobe_worker_start(&session->worker);
	kstrobe_hooks_arm(&session->hooks);
}

int kstrobe_session_add_target(struct kstrobe_session *session,
			       const struct kstrobe_ioc_target *request)
{
	struct kstrobe_target_spec spec;
	int error = kstrobe_target_resolve(&session->targets, request, &spec);

	if (error)
		return error;
	start_following(session);
	error = kstrobe_target_add(&session->targets, request, &spec);
	kstrobe_spaces_seed(&session->spaces);
	return error;
}

int kstrobe_session_add_source(struct kstrobe_session *session, struct kstrobe_ioc_source *request)
{
	struct kstrobe_probe_spec spec;
	int error;

	error = kstrobe_probe_spec_init_source(&spec, request);
	if (error)
		return error;
	error = kstrobe_session_lock(session, KSTROBE_UNSTARTED);
	if (error)
		goto deinit_spec;

	error = kstrobe_source_add(&session->sources, request, &spec);
	if (!error)
		advance(session, KSTROBE_SETUP);
	mutex_unlock(&session->lock);
deinit_spec:
	kstrobe_probe_spec_deinit(&spec);
	return error;
}

int kstrobe_session_start(struct kstrobe_session *session)
{
	int error;

	if (session->sources.count) {
		if (!session->targets.has_any)
			return -ENXIO;
		/*
		 * An offline CPU gets a buffer too, since a probe fires there as soon as it is
		 * online.
		 */
		error = kstrobe_buffers_create(&session->buffers, session->cpu_mask);
		if (error)
			return error;
	}

	start_following(session);
	advance(session, KSTROBE_RUNNING);
	error = kstrobe_sources_start(&session->sources);
	if (error)
		kstrobe_session_stop(session, true);
	return error;
}

void kstrobe_session_stop(struct kstrobe_session *session, bool wait)
{
	kstrobe_sources_stop(&session->sources);
	if (session->hooks.is_armed) {
		kstrobe_hooks_disarm(&session->hooks);
		/* Every handler runs with preemption off, so this waits for the last. */
		synchronize_rcu();
	}
	kstrobe_buffers_finish(&session->buffers);
	advance(session, KSTROBE_STOPPED);
	kstrobe_reader_wake(&session->reader);

	if (wait)
		kstrobe_sources_remove(&session->sources);
	else
		kstrobe_sources_remove_later(&session->sources);
}

int kstrobe_session_sample_now(struct kstrobe_session *session)
{
	struct kstrobe_hit hit = {
		.task = current,
		.regs = task_pt_regs(current),
		.period = 1,
		.source = KSTROBE_SOURCE_NOW,
	};
	int cpu, error = kstrobe_space_scan_own(&session->spaces);

	if (error)
		return error;
	/* The task may move to another CPU while it makes a buffer for this one. */
	for (cpu = get_cpu(); !kstrobe_cpu_get(&session->sampler, cpu); cpu = get_cpu()) {
		put_cpu();
		error = kstrobe_buffer_create(&session->buffers, cpu);
		if (error)
			return error;
	}
	kstrobe_sample_take(&session->sampler, &hit);
	put_cpu();
	kstrobe_reader_wake(&session->reader);
	return 0;
}

void kstrobe_session_stats(struct kstrobe_session *session, struct kstrobe_ioc_stats *stats)
{
	*stats = (struct kstrobe_ioc_stats) {
		.size = stats->size,
		.table_bytes = session->files.table_bytes,
		.nr_files = atomic_read(&session->files.count),
		.last_file_id = atomic_read(&session->files.last_id),
		.nr_spaces = atomic_read(&session->spaces.count),
		.nr_sources = atomic_read(&session->sources.nr_present),
		.nr_threads = kstrobe_targets_count_threads(&session->targets),
	};
	kstrobe_buffers_count(&session->buffers, stats);
	if (session->spaces.has_lacked_map_hooks)
		stats->state |= KSTROBE_STATE_NO_MAP_HOOKS;
	if (READ_ONCE(session->targets.needs_ancestry))
		stats->state |= KSTROBE_STATE_NO_TASK_HOOKS;
}
