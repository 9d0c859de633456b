// SPDX-License-Identifier: GPL-2.0-only
/* Tells the reader of address spaces with generated code, and takes in their JVMs' layouts. */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "alloc.h"
#include "jit.h"
#include "ranges.h"
#include "session.h"

/* A JIT may come with any library, and may call into any. So each new file is news. */
void kstrobe_jit_notice(struct kstrobe_session *session, struct kstrobe_space *space,
			const struct kstrobe_ranges *ranges)
{
	if (!ranges->has_anonymous || READ_ONCE(space->files_noticed) == ranges->nr_in_files + 1)
		return;
	WRITE_ONCE(space->files_noticed, ranges->nr_in_files + 1);
	/* These pair with take_news(): whoever sees a flag sees what came before it. */
	smp_store_release(&space->is_news, true);
	/* Likewise. */
	smp_store_release(&session->spaces.has_news, true);
	irq_work_queue(&session->reader.wake);
}

static struct kstrobe_space *take_news(struct kstrobe_spaces *spaces)
{
	struct kstrobe_node *node, *ahead;

	if (!xchg(&spaces->has_news, false))
		return NULL;
	kstrobe_set_for_each(&spaces->set, node, ahead) {
		struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);

		if (READ_ONCE(space->is_news) && xchg(&space->is_news, false)) {
			WRITE_ONCE(spaces->has_news, true);
			return space;
		}
	}
	return NULL;
}

static struct kstrobe_space *find_live(struct kstrobe_spaces *spaces, u64 id)
{
	struct kstrobe_node *node, *ahead;

	kstrobe_set_for_each(&spaces->set, node, ahead) {
		struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);

		if (space->id == id)
			return atomic_read(&kstrobe_space_mm(space)->mm_users) ? space : NULL;
	}
	return NULL;
}

/* The oldest comes first: a child of vfork() has its parent's mm, but not for long. */
static void find_thread(struct kstrobe_session *session, const struct mm_struct *mm,
		      struct kstrobe_ioc_space *request)
{
	struct task_struct *process, *task;

	request->pid = 0;
	request->tid = 0;
	rcu_read_lock();
	for_each_process_thread(process, task) {
		if (READ_ONCE(task->mm) == mm && !(task->flags & PF_KTHREAD)) {
			request->pid = task_tgid_nr_ns(task, session->pid_ns);
			request->tid = task_pid_nr_ns(task, session->pid_ns);
			goto out;
		}
	}
out:
	rcu_read_unlock();
}

static int describe(struct kstrobe_session *session, struct kstrobe_ioc_space *request,
		    struct kstrobe_range *copy, u32 room)
{
	const struct kstrobe_ranges *ranges;
	struct kstrobe_space *space;

	lockdep_assert_held(&session->lock);
	space = request->space ? find_live(&session->spaces, request->space) :
				 take_news(&session->spaces);
	if (!space)
		return -ENOENT;

	request->space = space->id;
	find_thread(session, kstrobe_space_mm(space), request);
	/* A hook may publish a newer list, but only the lock's holder frees this one. */
	ranges = rcu_dereference_check(space->ranges, lockdep_is_held(&session->lock));
	request->nr_ranges = min(kstrobe_ranges_count(ranges), room);
	kstrobe_ranges_copy(copy, request->nr_ranges, ranges);
	return 0;
}

int kstrobe_jit_describe(struct kstrobe_session *session, struct kstrobe_ioc_space *request)
{
	u32 room = min_t(u32, request->max_ranges, KSTROBE_MAX_LISTED_RANGES);
	struct kstrobe_range *copy = NULL;
	int error;

	if (!request->space && !READ_ONCE(session->spaces.has_news))
		return -ENOENT;
	if (room) {
		copy = kstrobe_alloc(room * sizeof(*copy));
		if (!copy)
			return -ENOMEM;
	}

	error = kstrobe_session_lock(session, KSTROBE_ANY_STATE);
	if (!error) {
		error = describe(session, request, copy, room);
		mutex_unlock(&session->lock);
	}
	if (!error && copy && copy_to_user(u64_to_user_ptr(request->ranges), copy,
					   request->nr_ranges * sizeof(*copy)))
		error = -EFAULT;
	kstrobe_free(copy);
	return error;
}

/* No offset needs a check, since each only ever goes into a user address. */
int kstrobe_jit_load(struct kstrobe_session *session, const struct kstrobe_ioc_jvm *request)
{
	struct kstrobe_space *space = find_live(&session->spaces, request->space);
	struct kstrobe_jvm *jvm;

	lockdep_assert_held(&session->lock);
	if (request->layout.flags &
	    ~(KSTROBE_JVM_OFFSETS | KSTROBE_JVM_SENDER_X19 | KSTROBE_JVM_VIRTUAL_THREADS))
		return -EINVAL;
	if (!space)
		return -ENOENT;
	if (rcu_access_pointer(space->jvm))
		return -EEXIST;

	jvm = kstrobe_alloc(sizeof(*jvm));
	if (!jvm)
		return -ENOMEM;
	jvm->layout = request->layout;
	rcu_assign_pointer(space->jvm, jvm);
	return 0;
}
