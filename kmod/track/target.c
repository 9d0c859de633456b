// SPDX-License-Identifier: GPL-2.0-only
/* Decides which tasks a session samples. */
#include <linux/pid.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "lib/alloc.h"
#include "track/cgroup.h"
#include "track/target.h"

#define MAX_ANCESTORS	16
#define MAX_CGROUPS	64

/*
 * A process's key is its struct pid. A thread's is its task with this bit set, since a thread that
 * calls exec takes over the pid of its leader.
 */
#define THREAD 1UL

/* Returns NULL for a process. */
static struct task_struct *target_thread(const struct kstrobe_target *target)
{
	return target->node.key & THREAD ? (struct task_struct *)(target->node.key - THREAD) : NULL;
}

static unsigned long key_of(struct task_struct *task, bool thread)
{
	return thread ? (unsigned long)task | THREAD : (unsigned long)task_tgid(task);
}

static void publish(struct kstrobe_targets *targets, struct kstrobe_target *target,
		    struct task_struct *task, bool thread)
{
	if (thread) {
		get_task_struct(task);
		target->node.key = key_of(task, true);
		WRITE_ONCE(targets->has_threads, true);
	} else {
		target->node.key = (unsigned long)get_pid(task_tgid(task));
	}
	kstrobe_set_add(&targets->set, &target->node);
}

static void release(struct kstrobe_targets *targets, struct kstrobe_target *target)
{
	kstrobe_set_remove(&targets->set, &target->node);
	if (target_thread(target))
		put_task_struct(target_thread(target));
	else
		put_pid((struct pid *)target->node.key);
	if (target->old_mm)
		mmdrop(target->old_mm);
	kstrobe_free_rcu(&target->rcu);
}

void kstrobe_targets_init(struct kstrobe_targets *targets, struct mutex *lock,
			  struct pid_namespace *pid_ns, struct irq_work *wake_worker)
{
	targets->lock = lock;
	targets->pid_ns = pid_ns;
	targets->opener = get_pid(task_tgid(current));
	kstrobe_pool_init(&targets->pool, sizeof(struct kstrobe_target), wake_worker);
}

void kstrobe_targets_deinit(struct kstrobe_targets *targets)
{
	struct kstrobe_node *node, *ahead;

	kstrobe_set_for_each(&targets->set, node, ahead)
		release(targets, container_of(node, struct kstrobe_target, node));
	while (targets->cgroups) {
		struct kstrobe_cgroup *cgroup = targets->cgroups;

		targets->cgroups = cgroup->next;
		kstrobe_free(cgroup);
	}
	kstrobe_pool_deinit(&targets->pool);
	put_pid(targets->opener);
}

void kstrobe_targets_refill(struct kstrobe_targets *targets)
{
	kstrobe_pool_refill(&targets->pool);
}

void kstrobe_targets_configure(struct kstrobe_targets *targets,
			       const struct kstrobe_ioc_config *config)
{
	targets->excludes_opener = config->flags & KSTROBE_CONFIG_EXCLUDE_SELF;
}

static unsigned int count_cgroups(const struct kstrobe_targets *targets)
{
	const struct kstrobe_cgroup *cgroup;
	unsigned int count = 0;

	for (cgroup = targets->cgroups; cgroup; cgroup = cgroup->next)
		count++;
	return count;
}

static struct task_struct *get_task(struct kstrobe_targets *targets, u32 id)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(id, targets->pid_ns), PIDTYPE_PID);
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

int kstrobe_target_resolve(struct kstrobe_targets *targets,
			   const struct kstrobe_ioc_target *request,
			   struct kstrobe_target_spec *spec)
{
	*spec = (struct kstrobe_target_spec) { };
	switch (request->type) {
	case KSTROBE_TARGET_ALL:
		return request->id || request->flags ? -EINVAL : 0;
	case KSTROBE_TARGET_PROCESS:
	case KSTROBE_TARGET_THREAD:
		spec->task = get_task(targets, request->id);
		return spec->task ? 0 : -ESRCH;
	case KSTROBE_TARGET_CGROUP:
		if (request->flags)
			return -EINVAL;
		if (count_cgroups(targets) == MAX_CGROUPS)
			return -ENOSPC;
		spec->cgroup = kstrobe_cgroup_create(request->id);
		return PTR_ERR_OR_ZERO(spec->cgroup);
	default:
		return -EINVAL;
	}
}

static struct mm_struct *grab_mm(struct task_struct *task)
{
	struct mm_struct *mm;

	task_lock(task);
	mm = task->mm;
	if (mm)
		mmgrab(mm);
	task_unlock(task);
	return mm;
}

static int add_task(struct kstrobe_targets *targets, const struct kstrobe_ioc_target *request,
		    struct task_struct *task)
{
	bool thread = request->type == KSTROBE_TARGET_THREAD;
	struct kstrobe_target *target = kstrobe_alloc(sizeof(*target));
	struct kstrobe_node *known;

	if (!target)
		return -ENOMEM;
	/* RCU keeps the pid of a task that is still alive here. */
	rcu_read_lock();
	known = pid_alive(task) ? kstrobe_set_find(&targets->set, key_of(task, thread)) : NULL;
	if (known) {
		container_of(known, struct kstrobe_target, node)->is_named = true;
	} else if (pid_alive(task)) {
		target->is_named = true;
		target->old_mm = request->flags & KSTROBE_TARGET_ON_EXEC ? grab_mm(task) : NULL;
		memcpy(target->old_name, task->comm, sizeof(target->old_name));
		publish(targets, target, task, thread);
		target = NULL;
	}
	rcu_read_unlock();
	kstrobe_free(target);
	return 0;
}

int kstrobe_target_add(struct kstrobe_targets *targets, const struct kstrobe_ioc_target *request,
		       const struct kstrobe_target_spec *spec)
{
	int error = 0;

	lockdep_assert_held(targets->lock);
	if (!targets->has_any)
		WRITE_ONCE(targets->since, ktime_get_ns());

	if (spec->task) {
		error = add_task(targets, request, spec->task);
		put_task_struct(spec->task);
	} else if (spec->cgroup) {
		spec->cgroup->next = targets->cgroups;
		/* Pairs with the acquire in in_cgroups(). The list only grows. */
		smp_store_release(&targets->cgroups, spec->cgroup);
	} else {
		WRITE_ONCE(targets->is_all, true);
	}
	targets->has_any |= !error;
	return error;
}

void kstrobe_targets_reap(struct kstrobe_targets *targets)
{
	struct kstrobe_node *node, *ahead;

	lockdep_assert_held(targets->lock);
	kstrobe_set_for_each(&targets->set, node, ahead) {
		struct kstrobe_target *target = container_of(node, struct kstrobe_target, node);
		bool gone;

		/* A leader that exits first stays until its last thread has gone. */
		rcu_read_lock();
		gone = target_thread(target) ? !pid_alive(target_thread(target)) :
		       !pid_task((struct pid *)target->node.key, PIDTYPE_PID);
		rcu_read_unlock();
		if (gone)
			release(targets, target);
	}
}

u32 kstrobe_targets_count_threads(struct kstrobe_targets *targets)
{
	struct kstrobe_node *node, *ahead;
	u32 count = 0;

	lockdep_assert_held(targets->lock);
	if (!READ_ONCE(targets->has_threads))
		return 0;
	kstrobe_set_for_each(&targets->set, node, ahead) {
		struct kstrobe_target *target = container_of(node, struct kstrobe_target, node);

		count += target->is_named && target_thread(target) &&
			 !READ_ONCE(target_thread(target)->exit_state);
	}
	return count;
}

static __always_inline struct kstrobe_target *find(struct kstrobe_targets *targets,
					   struct task_struct *task)
{
	struct kstrobe_node *node = kstrobe_set_find(&targets->set, key_of(task, false));

	if (!node && READ_ONCE(targets->has_threads))
		node = kstrobe_set_find(&targets->set, key_of(task, true));
	return node ? container_of(node, struct kstrobe_target, node) : NULL;
}

static bool in_cgroups(struct kstrobe_targets *targets, struct task_struct *task)
{
	/* Pairs with the release in kstrobe_target_add(). */
	const struct kstrobe_cgroup *cgroup = smp_load_acquire(&targets->cgroups);

	while (cgroup && !kstrobe_cgroup_holds(cgroup, task))
		cgroup = cgroup->next;
	return cgroup;
}

bool kstrobe_target_covers(struct kstrobe_targets *targets, struct task_struct *process)
{
	struct task_struct *thread;

	for_each_thread(process, thread) {
		if (targets->is_all || find(targets, thread) || in_cgroups(targets, thread))
			return true;
	}
	return false;
}

static bool follow(struct kstrobe_targets *targets, struct task_struct *task, bool thread)
{
	struct kstrobe_target *target = kstrobe_pool_take(&targets->pool);

	if (target)
		publish(targets, target, task, thread);
	return target;
}

/*
 * Returns whether @child descends from a target. If so, it gets an entry of its own, since it may
 * later lose its parent.
 */
static bool descends(struct kstrobe_targets *targets, struct task_struct *child)
{
	struct task_struct *task = child;
	int depth;

	/* A task that has been released may point at a freed parent. */
	for (depth = 0; depth < MAX_ANCESTORS && pid_alive(task); depth++) {
		if (task->group_leader->start_time < READ_ONCE(targets->since))
			break;
		task = rcu_dereference_sched(task->real_parent);
		if (find(targets, task)) {
			if (!(child->flags & PF_EXITING))
				follow(targets, child, false);
			return true;
		}
	}
	return false;
}

/* This avoids memcmp(), on which there could be a probe. */
static __always_inline bool has_old_name(const struct kstrobe_target *target, struct task_struct *task)
{
	size_t i = 0;

	while (i < sizeof(target->old_name) && READ_ONCE(task->comm[i]) == target->old_name[i])
		i++;
	return i == sizeof(target->old_name);
}

static __always_inline bool has_called_exec(const struct kstrobe_target *target, struct task_struct *task)
{
	struct mm_struct *mm = READ_ONCE(task->mm);

	if (!target->old_mm)
		return true;
	/* An exiting task has no mm to tell by, but a fork's child has a flag until its exec. */
	if (unlikely(!mm))
		return !(task->group_leader->flags & PF_FORKNOEXEC);
	if (mm == target->old_mm)
		return false;
	/* exec tears the old program down after it has changed the mm, and before the name. */
	return !task->in_execve || !has_old_name(target, task);
}

static __always_inline bool match(struct kstrobe_targets *targets, struct task_struct *task,
				  bool before_exec)
{
	const struct kstrobe_target *target;

	if (kstrobe_target_excluded(targets, task))
		return false;
	if (READ_ONCE(targets->is_all))
		return true;

	target = find(targets, task);
	if (!target)
		return in_cgroups(targets, task) ||
		       (READ_ONCE(targets->needs_ancestry) && descends(targets, task));
	return before_exec || has_called_exec(target, task);
}

bool kstrobe_target_followed(struct kstrobe_targets *targets)
{
	return match(targets, current, true);
}

bool __kstrobe_target_sampled(struct kstrobe_targets *targets, struct task_struct *task)
{
	return match(targets, task, false);
}

void kstrobe_target_fork(struct kstrobe_targets *targets, struct task_struct *child)
{
	/* A cgroup's child is a target by where it is, and not by its birth. */
	if (!find(targets, current) || find(targets, child))
		return;
	if (!follow(targets, child, !thread_group_leader(child)))
		kstrobe_targets_miss_forks(targets);
}
