// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notes the path of each new file, by which it can be found once nothing maps it.
 *
 * d_path() takes locks that a hook may not, so the hook takes a reference on the path, and a thread
 * names it. That reference must be gone before the target's own is, or it would keep a mount busy.
 * A module cannot add task work, so the thread is a real-time one on the same CPU: it runs before
 * the target returns from the call that made the mapping.
 */
#include <linux/dcache.h>
#include <linux/irq_work.h>
#include <linux/mount.h>
#include <linux/percpu.h>
#include <linux/smpboot.h>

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
};

static DEFINE_PER_CPU(struct namer, namers);
static DEFINE_PER_CPU(struct task_struct *, threads);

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

static void name_files(unsigned int cpu)
{
	struct llist_node *first = llist_del_all(&per_cpu(namers, cpu).files);
	struct kstrobe_file *file, *next;

	llist_for_each_entry_safe(file, next, first, to_name) {
		kstrobe_name_get(file);
		kstrobe_file_unref(file);
	}
}

static int has_files(unsigned int cpu)
{
	return !llist_empty(&per_cpu(namers, cpu).files);
}

/* Taking a file from a thread that is about to run would let the target get ahead of us. */
void kstrobe_names_flush_overdue(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (has_files(cpu) &&
		    time_after(jiffies, READ_ONCE(per_cpu(namers, cpu).since) + OVERDUE_JIFFIES))
			name_files(cpu);
	}
}

static void wake_thread(struct irq_work *work)
{
	wake_up_process(__this_cpu_read(threads));
}

static void set_up_thread(unsigned int cpu)
{
	sched_set_fifo_low(current);
}

static struct smp_hotplug_thread naming_threads = {
	.store = &threads,
	.setup = set_up_thread,
	.thread_should_run = has_files,
	.thread_fn = name_files,
	.thread_comm = "kstrobe/%u",
};

int kstrobe_naming_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(namers, cpu).wake = IRQ_WORK_INIT_HARD(wake_thread);
	return smpboot_register_percpu_thread(&naming_threads);
}

void kstrobe_naming_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(namers, cpu).wake);
	smpboot_unregister_percpu_thread(&naming_threads);
	for_each_possible_cpu(cpu)
		name_files(cpu);
}
