// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notes the path of each new file, by which it can be found once nothing maps it.
 *
 * d_path() takes locks that a hook may not, so the hook takes a reference on the path, and a thread
 * names it. That reference must be gone before the target's own is, or it would keep a mount busy.
 * A module cannot add task work, so the thread is a real-time one on the same CPU: it runs before
 * the target returns from the call that made the mapping.
 */
#include <linux/cpuhotplug.h>
#include <linux/dcache.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/mount.h>
#include <linux/percpu.h>

#include "access/copy.h"
#include "access/name.h"
#include "alloc.h"

#define LOCK_TRIES 1000
/* A thread that has left a file waiting for this long is starved, or its CPU is offline. */
#define OVERDUE_JIFFIES (HZ / 2)

struct namer {
	struct llist_head files;	/* each holds one of its refs */
	unsigned long since;		/* the jiffies at which the oldest of them came */
	struct irq_work wake;
	struct task_struct *thread;	/* NULL unless the CPU is online; used only on that CPU */
};

static DEFINE_PER_CPU(struct namer, namers);
static enum cpuhp_state hotplug_state;

/* Guards the name and the unnamed path of every published entry. */
static DEFINE_MUTEX(lock);

int kstrobe_name_now(struct kstrobe_file *file, const struct path *path)
{
	char *name, *buffer = kstrobe_alloc(PATH_MAX);
	int error = 0;

	if (!buffer)
		return -ENOMEM;
	name = d_path(path, buffer, PATH_MAX);
	if (!IS_ERR(name)) {
		file->name = kstrobe_alloc(strlen(name) + 1);
		if (file->name)
			memcpy(file->name, name, strlen(name));
		else
			error = -ENOMEM;
	}
	kstrobe_free(buffer);
	return error;
}

/* dget() may wait for the dentry's lock, which is a sleeping one on a real-time kernel. */
static bool try_dget(struct dentry *dentry)
{
	int try;

	for (try = 0; try < LOCK_TRIES; try++) {
		if (spin_trylock(&dentry->d_lock)) {
			dget_dlock(dentry);
			spin_unlock(&dentry->d_lock);
			return true;
		}
		cpu_relax();
	}
	return false;
}

int kstrobe_name_soon(struct kstrobe_file *file, const struct path *path)
{
	struct namer *namer = this_cpu_ptr(&namers);

	if (!try_dget(path->dentry))
		return -ENOMEM;
	mntget(path->mnt);
	file->unnamed = *path;
	kref_get(&file->refs);
	if (llist_empty(&namer->files))
		WRITE_ONCE(namer->since, jiffies);
	llist_add(&file->to_name, &namer->files);
	irq_work_queue(&namer->wake);
	return 0;
}

/* Takes over the unnamed path, if there still is one. */
static struct path take_unnamed(struct kstrobe_file *file, bool name_it)
{
	struct path path;

	mutex_lock(&lock);
	path = file->unnamed;
	file->unnamed = (struct path) { };
	if (path.dentry && name_it)
		kstrobe_name_now(file, &path);
	mutex_unlock(&lock);
	return path;
}

const char *kstrobe_name_get(struct kstrobe_file *file)
{
	struct path path = take_unnamed(file, true);

	if (path.dentry)
		kstrobe_copy_if_fresh(file, &path);
	return file->name;
}

void kstrobe_name_cancel(struct kstrobe_file *file)
{
	struct path path = take_unnamed(file, false);

	path_put(&path);
}

static void name_files(struct namer *namer)
{
	struct llist_node *first = llist_del_all(&namer->files);
	struct kstrobe_file *file, *next;

	llist_for_each_entry_safe(file, next, first, to_name) {
		kstrobe_name_get(file);
		kstrobe_file_unref(file);
	}
}

/* Taking a file from a thread that is about to run would let the target get ahead of us. */
void kstrobe_names_flush_overdue(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct namer *namer = per_cpu_ptr(&namers, cpu);

		if (!llist_empty(&namer->files) &&
		    time_after(jiffies, READ_ONCE(namer->since) + OVERDUE_JIFFIES))
			name_files(namer);
	}
}

static int run_thread(void *data)
{
	struct namer *namer = data;

	for (;;) {
		name_files(namer);
		cond_resched();
		set_current_state(TASK_INTERRUPTIBLE);
		if (kthread_should_stop())
			break;
		if (llist_empty(&namer->files))
			schedule();
		__set_current_state(TASK_RUNNING);
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

static void wake_thread(struct irq_work *work)
{
	struct task_struct *thread = READ_ONCE(container_of(work, struct namer, wake)->thread);

	if (thread)
		wake_up_process(thread);
}

/* smpboot would keep these threads for us, but many kernels warn when it stops them. */
static int add_thread(unsigned int cpu)
{
	struct namer *namer = per_cpu_ptr(&namers, cpu);
	struct task_struct *thread = kthread_create(run_thread, namer, "kstrobe/%u", cpu);

	if (IS_ERR(thread))
		return PTR_ERR(thread);
	kthread_bind(thread, cpu);
	sched_set_fifo_low(thread);
	WRITE_ONCE(namer->thread, thread);
	wake_up_process(thread);
	return 0;
}

/* This runs on @cpu, so wake_thread() is not in progress. */
static int remove_thread(unsigned int cpu)
{
	struct namer *namer = per_cpu_ptr(&namers, cpu);

	kthread_stop(xchg(&namer->thread, NULL));
	return 0;
}

int kstrobe_naming_init(void)
{
	unsigned int cpu;
	int state;

	for_each_possible_cpu(cpu)
		per_cpu(namers, cpu).wake = IRQ_WORK_INIT_HARD(wake_thread);
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "kstrobe:online", add_thread, remove_thread);
	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void kstrobe_naming_exit(void)
{
	unsigned int cpu;

	cpuhp_remove_state(hotplug_state);
	for_each_possible_cpu(cpu) {
		irq_work_sync(&per_cpu(namers, cpu).wake);
		name_files(per_cpu_ptr(&namers, cpu));
	}
}
