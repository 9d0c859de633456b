// SPDX-License-Identifier: GPL-2.0-only
/* Decides which tasks a session samples. */
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "alloc.h"
#include "cgroup.h"
#include "session.h"
#include "target.h"

#define MAX_ANCESTORS	16
#define MAX_CGROUPS	64

/* A leader's pid stands for its process too, so a thread's key has a bit set. */
#define THREAD 1UL

/* It holds its struct pid, so a reused PID number is not taken for it. */
struct target {
	struct rcu_head rcu;
	struct kstrobe_node node;
	bool waits_for_exec;
	u64 exec_id;
};

static struct pid *target_pid(const struct target *target)
{
	return (struct pid *)(target->node.key & ~THREAD);
}

static void publish(struct kstrobe_targets *targets, struct target *target, struct pid *pid,
		    bool thread)
{
	target->node.key = (unsigned long)get_pid(pid) | thread;
	if (thread)
		WRITE_ONCE(targets->threads, true);
	kstrobe_set_add(&targets->set, &target->node);
}

static void release(struct kstrobe_targets *targets, struct target *target)
{
	kstrobe_set_remove(&targets->set, &target->node);
	put_pid(target_pid(target));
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

static struct pid *find_pid_of(struct kstrobe_session *session,
			       const struct kstrobe_ioc_target *request)
{
	struct task_struct *task;
	struct pid *pid = NULL;

	rcu_read_lock();
	task = pid_task(find_pid_ns(request->id, session->pid_ns), PIDTYPE_PID);
	if (task && request->type == KSTROBE_TARGET_PROCESS)
		pid = get_pid(task_tgid(task));
	else if (task)
		pid = get_pid(task_pid(task));
	rcu_read_unlock();
	return pid;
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
		wanted->pid = find_pid_of(session, request);
		return wanted->pid ? 0 : -ESRCH;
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

static int add_task(struct kstrobe_targets *targets, const struct kstrobe_ioc_target *request,
		    struct pid *pid)
{
	bool thread = request->type == KSTROBE_TARGET_THREAD;
	struct task_struct *task;
	struct target *target;

	if (kstrobe_set_find(&targets->set, (unsigned long)pid | thread))
		return 0;
	target = kstrobe_alloc(sizeof(*target));
	if (!target)
		return -ENOMEM;

	rcu_read_lock();
	task = pid_task(pid, PIDTYPE_PID);
	target->waits_for_exec = task && request->flags & KSTROBE_TARGET_ON_EXEC;
	target->exec_id = task ? READ_ONCE(task->self_exec_id) : 0;
	rcu_read_unlock();
	publish(targets, target, pid, thread);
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

	if (wanted->pid) {
		error = add_task(targets, request, wanted->pid);
		put_pid(wanted->pid);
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
		gone = !pid_task(target_pid(target), PIDTYPE_PID);
		rcu_read_unlock();
		if (gone)
			release(&session->targets, target);
	}
}

static __always_inline struct target *find(struct kstrobe_targets *targets,
					   struct task_struct *task)
{
	struct kstrobe_node *node = kstrobe_set_find(&targets->set, (unsigned long)task_tgid(task));

	if (!node && READ_ONCE(targets->threads))
		node = kstrobe_set_find(&targets->set, (unsigned long)task_pid(task) | THREAD);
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

static bool follow(struct kstrobe_targets *targets, struct pid *pid, bool thread)
{
	struct target *target = kstrobe_pool_take(&targets->pool);

	if (target)
		publish(targets, target, pid, thread);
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
				follow(targets, task_tgid(child), false);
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
	return before_exec || !target->waits_for_exec || target->exec_id != task->self_exec_id;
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
	if (!follow(targets, task_pid(child), !thread_group_leader(child)))
		WRITE_ONCE(targets->by_ancestry, true);
}
