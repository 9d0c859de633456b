// SPDX-License-Identifier: GPL-2.0-only
/* Decides which tasks a session samples. */
#include <linux/pid.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "alloc.h"
#include "cgroup.h"
#include "session.h"
#include "target.h"

#define MAX_ANCESTORS	16
#define MAX_CGROUPS	64

/*
 * A process's key is its struct pid. A thread's is its task with this bit set, since a thread that
 * calls exec takes over the pid of its leader.
 */
#define THREAD 1UL

/* It holds its key, so a reused PID number or address is not taken for it. */
struct target {
	struct rcu_head rcu;
	struct kstrobe_node node;
	bool is_named;			/* by a request, and not only followed as a child */
	struct mm_struct *old_mm;	/* held, if it is to be sampled only once it has another */
	char old_name[TASK_COMM_LEN];	/* that it had with that mm */
};

/* Returns NULL for a process. */
static struct task_struct *target_thread(const struct target *target)
{
	return target->node.key & THREAD ? (struct task_struct *)(target->node.key - THREAD) : NULL;
}

static unsigned long key_of(struct task_struct *task, bool thread)
{
	return thread ? (unsigned long)task | THREAD : (unsigned long)task_tgid(task);
}

static void publish(struct kstrobe_targets *targets, struct target *target, struct task_struct *task,
		    bool thread)
{
	if (thread) {
		get_task_struct(task);
		target->node.key = key_of(task, true);
		WRITE_ONCE(targets->threads, true);
	} else {
		target->node.key = (unsigned long)get_pid(task_tgid(task));
	}
	kstrobe_set_add(&targets->set, &target->node);
}

static void release(struct kstrobe_targets *targets, struct target *target)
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

void kstrobe_targets_init(struct kstrobe_session *session)
{
	session->targets.opener = get_pid(task_tgid(current));
	kstrobe_pool_init(&session->targets.pool, sizeof(struct target), &session->worker.kick);
}

void kstrobe_targets_deinit(struct kstrobe_session *session)
{
	struct kstrobe_targets *targets = &session->targets;
	struct kstrobe_node *node, *ahead;

	kstrobe_set_for_each(&targets->set, node, ahead)
		release(targets, container_of(node, struct target, node));
	while (targets->cgroups) {
		struct kstrobe_cgroup *cgroup = targets->cgroups;

		targets->cgroups = cgroup->next;
		kstrobe_free(cgroup);
	}
	kstrobe_pool_deinit(&targets->pool);
	put_pid(targets->opener);
}

static unsigned int count_cgroups(const struct kstrobe_targets *targets)
{
	const struct kstrobe_cgroup *cgroup;
	unsigned int count = 0;

	for (cgroup = targets->cgroups; cgroup; cgroup = cgroup->next)
		count++;
	return count;
}

static struct task_struct *get_task(struct kstrobe_session *session, u32 id)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_pid_ns(id, session->pid_ns), PIDTYPE_PID);
	if (task)
		get_task_struct(task);
	rcu_read_unlock();
	return task;
}

int kstrobe_target_resolve(struct kstrobe_session *session,
			   const struct kstrobe_ioc_target *request,
			   struct kstrobe_wanted *wanted)
{
	*wanted = (struct kstrobe_wanted) { NULL, NULL };
	switch (request->type) {
	case KSTROBE_TARGET_ALL:
		return request->id || request->flags ? -EINVAL : 0;
	case KSTROBE_TARGET_PROCESS:
	case KSTROBE_TARGET_THREAD:
		wanted->task = get_task(session, request->id);
		return wanted->task ? 0 : -ESRCH;
	case KSTROBE_TARGET_CGROUP:
		if (request->flags)
			return -EINVAL;
		if (count_cgroups(&session->targets) == MAX_CGROUPS)
			return -ENOSPC;
		wanted->cgroup = kstrobe_cgroup_create(request->id);
		return PTR_ERR_OR_ZERO(wanted->cgroup);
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
	struct target *target = kstrobe_alloc(sizeof(*target));
	struct kstrobe_node *known;

	if (!target)
		return -ENOMEM;
	/* RCU keeps the pid of a task that is still alive here. */
	rcu_read_lock();
	known = pid_alive(task) ? kstrobe_set_find(&targets->set, key_of(task, thread)) : NULL;
	if (known) {
		container_of(known, struct target, node)->is_named = true;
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

int kstrobe_target_add(struct kstrobe_session *session, const struct kstrobe_ioc_target *request,
		       const struct kstrobe_wanted *wanted)
{
	struct kstrobe_targets *targets = &session->targets;
	int error = 0;

	lockdep_assert_held(&session->lock);
	if (!targets->any)
		WRITE_ONCE(targets->since, ktime_get_ns());

	if (wanted->task) {
		error = add_task(targets, request, wanted->task);
		put_task_struct(wanted->task);
	} else if (wanted->cgroup) {
		wanted->cgroup->next = targets->cgroups;
		/* Pairs with in_cgroups(). The list only grows. */
		smp_store_release(&targets->cgroups, wanted->cgroup);
	} else {
		WRITE_ONCE(targets->all, true);
	}
	targets->any |= !error;
	return error;
}

void kstrobe_targets_reap(struct kstrobe_session *session)
{
	struct kstrobe_node *node, *ahead;

	lockdep_assert_held(&session->lock);
	kstrobe_set_for_each(&session->targets.set, node, ahead) {
		struct target *target = container_of(node, struct target, node);
		bool gone;

		/* A leader that exits first stays until its last thread has gone. */
		rcu_read_lock();
		gone = target_thread(target) ? !pid_alive(target_thread(target)) :
		       !pid_task((struct pid *)target->node.key, PIDTYPE_PID);
		rcu_read_unlock();
		if (gone)
			release(&session->targets, target);
	}
}

u32 kstrobe_targets_count_threads(struct kstrobe_session *session)
{
	struct kstrobe_node *node, *ahead;
	u32 count = 0;

	lockdep_assert_held(&session->lock);
	if (!READ_ONCE(session->targets.threads))
		return 0;
	kstrobe_set_for_each(&session->targets.set, node, ahead) {
		struct target *target = container_of(node, struct target, node);

		count += target->is_named && target_thread(target) &&
			 !READ_ONCE(target_thread(target)->exit_state);
	}
	return count;
}

static __always_inline struct target *find(struct kstrobe_targets *targets,
					   struct task_struct *task)
{
	struct kstrobe_node *node = kstrobe_set_find(&targets->set, key_of(task, false));

	if (!node && READ_ONCE(targets->threads))
		node = kstrobe_set_find(&targets->set, key_of(task, true));
	return node ? container_of(node, struct target, node) : NULL;
}

static bool in_cgroups(struct kstrobe_targets *targets, struct task_struct *task)
{
	/* Pairs with kstrobe_target_add(). */
	const struct kstrobe_cgroup *cgroup = smp_load_acquire(&targets->cgroups);

	while (cgroup && !kstrobe_cgroup_holds(cgroup, task))
		cgroup = cgroup->next;
	return cgroup;
}

bool kstrobe_target_covers(struct kstrobe_session *session, struct task_struct *process)
{
	struct kstrobe_targets *targets = &session->targets;
	struct task_struct *thread;

	for_each_thread(process, thread) {
		if (targets->all || find(targets, thread) || in_cgroups(targets, thread))
			return true;
	}
	return false;
}

static bool follow(struct kstrobe_targets *targets, struct task_struct *task, bool thread)
{
	struct target *target = kstrobe_pool_take(&targets->pool);

	if (target)
		publish(targets, target, task, thread);
	return target;
}

/* A descendant is followed from now on, so that it may lose its parent. */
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

static __always_inline bool excluded(struct kstrobe_session *session, struct task_struct *task)
{
	return session->config.flags & KSTROBE_CONFIG_EXCLUDE_SELF &&
	       task_tgid(task) == session->targets.opener;
}

bool kstrobe_target_excluded(struct kstrobe_session *session, struct task_struct *task)
{
	return excluded(session, task);
}

/* The sample path calls no library function, on which there could be a probe. */
static __always_inline bool has_old_name(const struct target *target, struct task_struct *task)
{
	size_t i = 0;

	while (i < sizeof(target->old_name) && READ_ONCE(task->comm[i]) == target->old_name[i])
		i++;
	return i == sizeof(target->old_name);
}

static __always_inline bool has_called_exec(const struct target *target, struct task_struct *task)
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

static __always_inline bool match(struct kstrobe_session *session, struct task_struct *task,
				  bool before_exec)
{
	struct kstrobe_targets *targets = &session->targets;
	const struct target *target;

	if (excluded(session, task))
		return false;
	if (READ_ONCE(targets->all))
		return true;

	target = find(targets, task);
	if (!target)
		return in_cgroups(targets, task) ||
		       (READ_ONCE(targets->by_ancestry) && descends(targets, task));
	return before_exec || has_called_exec(target, task);
}

bool kstrobe_target_followed(struct kstrobe_session *session)
{
	return match(session, current, true);
}

bool kstrobe_target_sampled(struct kstrobe_session *session, struct task_struct *task)
{
	return match(session, task, false);
}

void kstrobe_target_fork(struct kstrobe_session *session, struct task_struct *child)
{
	struct kstrobe_targets *targets = &session->targets;

	/* A cgroup's child is a target by where it is, and not by its birth. */
	if (!find(targets, current) || find(targets, child))
		return;
	if (!follow(targets, child, !thread_group_leader(child)))
		WRITE_ONCE(targets->by_ancestry, true);
}
