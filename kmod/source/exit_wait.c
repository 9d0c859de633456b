// SPDX-License-Identifier: GPL-2.0-only
/*
 * Has a worker clean up after a process, before the process's parent can see that it has exited.
 *
 * The exit tracepoint cannot sleep, and task_work_add() is not exported. So each member has a file
 * that no process can see, and the tracepoint drops the only reference to it. The kernel then
 * releases that file in the exiting task, which may sleep there, before it notifies the parent.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/hashtable.h>
#include <linux/kref.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/wait.h>

#include "lib/alloc.h"
#include "probe/tracepoint.h"
#include "source/exit_wait.h"

/* A worker that is starved or stuck holds up an exit for no longer than this. */
#define TIMEOUT (2 * HZ)

struct kstrobe_exit_wait {
	struct kref references;		/* the owner's, and one for each member's file */
	struct workqueue_struct *queue;
	struct work_struct work;
	void (*clean_up)(void *data);
	void *data;

	raw_spinlock_t members_lock;
	DECLARE_HASHTABLE(members, 8);

	struct mutex lock;		/* protects the writes of the next two, and the queueing */
	unsigned long requested;	/* the number of exits that have asked for a clean-up */
	bool closed;
	unsigned long served;		/* the number of those that have had one */
	wait_queue_head_t waiters;
};

struct member {
	struct hlist_node node;
	struct pid *process;		/* held */
	struct file *file;
	struct kstrobe_exit_wait *wait;
};

static void free_wait(struct kref *references)
{
	struct kstrobe_exit_wait *wait = container_of(references, typeof(*wait), references);

	mutex_destroy(&wait->lock);
	kstrobe_free(wait);
}

static void serve(struct work_struct *work)
{
	struct kstrobe_exit_wait *wait = container_of(work, struct kstrobe_exit_wait, work);
	unsigned long requested;

	mutex_lock(&wait->lock);
	requested = wait->requested;
	mutex_unlock(&wait->lock);

	wait->clean_up(wait->data);
	WRITE_ONCE(wait->served, requested);
	wake_up_all(&wait->waiters);
}

static void wait_for_clean_up(struct kstrobe_exit_wait *wait)
{
	unsigned long ticket;

	mutex_lock(&wait->lock);
	if (wait->closed) {
		mutex_unlock(&wait->lock);
		return;
	}
	ticket = ++wait->requested;
	queue_work(wait->queue, &wait->work);
	mutex_unlock(&wait->lock);

	wait_event_timeout(wait->waiters, (long)(READ_ONCE(wait->served) - ticket) >= 0, TIMEOUT);
}

static int release_member(struct inode *inode, struct file *file)
{
	struct member *member = file->private_data;

	wait_for_clean_up(member->wait);
	kref_put(&member->wait->references, free_wait);
	put_pid(member->process);
	kstrobe_free(member);
	return 0;
}

static const struct file_operations member_operations = {
	.owner = THIS_MODULE,
	.release = release_member,
};

static struct member *find_member(struct kstrobe_exit_wait *wait, const struct pid *process)
{
	struct member *member;

	lockdep_assert_held(&wait->members_lock);
	hash_for_each_possible(wait->members, member, node, (unsigned long)process) {
		if (member->process == process)
			return member;
	}
	return NULL;
}

static void kstrobe_hook_exit(void *data, KSTROBE_EXITING_TASK(task))
{
	struct kstrobe_exit_wait *wait = data;
	struct member *member;

	if (atomic_read(&task->signal->live))
		return;
	raw_spin_lock(&wait->members_lock);
	member = find_member(wait, task_tgid(task));
	if (member)
		hash_del(&member->node);
	raw_spin_unlock(&wait->members_lock);
	if (member)
		fput(member->file);
}

static const struct kstrobe_tracepoint tracepoints[] = {
	{ .name = "sched_process_exit", .handler = kstrobe_hook_exit },
	{ }
};

struct kstrobe_exit_wait *kstrobe_exit_wait_create(struct workqueue_struct *queue,
						   void (*clean_up)(void *data), void *data)
{
	struct kstrobe_exit_wait *wait = kstrobe_alloc(sizeof(*wait));

	if (!wait)
		return NULL;
	kref_init(&wait->references);
	wait->queue = queue;
	INIT_WORK(&wait->work, serve);
	wait->clean_up = clean_up;
	wait->data = data;
	raw_spin_lock_init(&wait->members_lock);
	hash_init(wait->members);
	mutex_init(&wait->lock);
	init_waitqueue_head(&wait->waiters);

	if (kstrobe_tracepoints_attach(tracepoints, wait)) {
		kref_put(&wait->references, free_wait);
		return NULL;
	}
	return wait;
}

void kstrobe_exit_wait_destroy(struct kstrobe_exit_wait *wait)
{
	struct hlist_node *next;
	struct member *member;
	unsigned int bucket;

	kstrobe_tracepoints_detach(tracepoints, wait);
	mutex_lock(&wait->lock);
	wait->closed = true;
	mutex_unlock(&wait->lock);
	flush_work(&wait->work);

	/* Nothing else uses the table now. A member may be freed as soon as its file is put. */
	hash_for_each_safe(wait->members, bucket, next, member, node) {
		hash_del(&member->node);
		fput(member->file);
	}
	kref_put(&wait->references, free_wait);
}

int kstrobe_exit_wait_join(struct kstrobe_exit_wait *wait)
{
	struct member *member;
	struct file *file;

	raw_spin_lock(&wait->members_lock);
	member = find_member(wait, task_tgid(current));
	raw_spin_unlock(&wait->members_lock);
	if (member)
		return 0;

	member = kstrobe_alloc(sizeof(*member));
	if (!member)
		return -ENOMEM;
	file = anon_inode_getfile("[kstrobe_exit]", &member_operations, member, O_RDONLY);
	if (IS_ERR(file)) {
		kstrobe_free(member);
		return PTR_ERR(file);
	}
	member->file = file;
	member->process = get_pid(task_tgid(current));
	member->wait = wait;
	kref_get(&wait->references);

	raw_spin_lock(&wait->members_lock);
	hash_add(wait->members, &member->node, (unsigned long)member->process);
	raw_spin_unlock(&wait->members_lock);
	return 0;
}
