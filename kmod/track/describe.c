// SPDX-License-Identifier: GPL-2.0-only
/* Describes an address space to the reader, which looks for runtimes in it. */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "lib/alloc.h"
#include "track/describe.h"

/*
 * The oldest thread comes first, which matters because a child of vfork() borrows its parent's mm.
 */
static void find_thread(const struct mm_struct *mm, struct pid_namespace *pid_ns,
			struct kstrobe_ioc_space *request)
{
	struct task_struct *process, *task;

	request->pid = 0;
	request->tid = 0;
	rcu_read_lock();
	for_each_process_thread(process, task) {
		if (READ_ONCE(task->mm) == mm && !(task->flags & PF_KTHREAD)) {
			request->pid = task_tgid_nr_ns(task, pid_ns);
			request->tid = task_pid_nr_ns(task, pid_ns);
			goto out;
		}
	}
out:
	rcu_read_unlock();
}

/* Fills in @request, and stores up to @capacity ranges in @copy. */
static int describe(struct kstrobe_spaces *spaces, struct pid_namespace *pid_ns,
		    struct kstrobe_ioc_space *request, struct kstrobe_range *copy, u32 capacity)
{
	const struct kstrobe_ranges *ranges;
	struct kstrobe_space *space;

	if (request->space)
		space = kstrobe_space_find_live(spaces, request->space);
	else
		space = kstrobe_spaces_take_pending(spaces);
	if (!space)
		return -ENOENT;

	request->space = space->id;
	find_thread(kstrobe_space_mm(space), pid_ns, request);
	ranges = kstrobe_space_list(spaces, space);
	request->nr_ranges = min(kstrobe_ranges_count(ranges), capacity);
	kstrobe_ranges_copy(copy, request->nr_ranges, ranges);
	return 0;
}

int kstrobe_space_describe(struct kstrobe_spaces *spaces, struct pid_namespace *pid_ns,
			   struct kstrobe_ioc_space *request)
{
	u32 capacity = min_t(u32, request->max_ranges, KSTROBE_MAX_LISTED_RANGES);
	struct kstrobe_range *copy = NULL;
	int error;

	if (!request->space && !READ_ONCE(spaces->has_pending))
		return -ENOENT;
	if (capacity) {
		copy = kstrobe_alloc(capacity * sizeof(*copy));
		if (!copy)
			return -ENOMEM;
	}

	error = mutex_lock_killable(spaces->lock);
	if (!error) {
		error = describe(spaces, pid_ns, request, copy, capacity);
		mutex_unlock(spaces->lock);
	}
	if (!error && copy && copy_to_user(u64_to_user_ptr(request->ranges), copy,
					   request->nr_ranges * sizeof(*copy)))
		error = -EFAULT;
	kstrobe_free(copy);
	return error;
}
