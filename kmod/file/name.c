// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notes the path of each new file, by which it can be found once nothing maps it.
 *
 * d_path() takes locks that a hook may not, and a module cannot add task work. So a real-time
 * thread on the same CPU names the file, usually before the target returns from the call that
 * mapped it. The thread reaches the file through the target's VMA, under mmap_lock, and takes no
 * reference to the path: a target that has moved to another CPU could otherwise find its mount
 * busy.
 */
#include <linux/cpuhotplug.h>
#include <linux/dcache.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/percpu.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>

#include "file/copy.h"
#include "file/name.h"
#include "file/place.h"
#include "file/special.h"
#include "lib/alloc.h"
#include "lib/vmas.h"

/* A target can hold its mmap_lock for as long as it likes, and other files are waiting. */
#define LOCK_TIMEOUT (HZ / 2)

struct namer {
	struct llist_head files;	/* each holds one of its refs */
	struct irq_work wake;
	struct task_struct *thread;	/* NULL unless the CPU is online; used only on that CPU */
};

struct lock_timeout {
	struct delayed_work work;
	struct task_struct *waiter;
};

static DEFINE_PER_CPU(struct namer, namers);
static enum cpuhp_state hotplug_state;

/* Returns NULL if memory is short. */
static char *make_name(const struct path *path)
{
	char *name, *text, *buffer = kstrobe_alloc(PATH_MAX);

	if (!buffer)
		return NULL;
	text = d_path(path, buffer, PATH_MAX);
	name = IS_ERR(text) ? text : kstrobe_alloc(strlen(text) + 1);
	if (!IS_ERR_OR_NULL(name))
		memcpy(name, text, strlen(text));
	kstrobe_free(buffer);
	return name;
}

void kstrobe_name_now(struct kstrobe_file *file, const struct path *path)
{
	char *name;

	if (kstrobe_name_get(file))
		return;
	kstrobe_version_note_head(&file->version, d_real_inode(path->dentry));
	kstrobe_place_note(file, d_real_inode(path->dentry));
	name = make_name(path);
	if (cmpxchg(&file->name, NULL, name) && !IS_ERR(name))
		kstrobe_free(name);
}

void kstrobe_name_soon(struct kstrobe_file *file, struct vm_area_struct *vma)
{
	struct namer *namer = this_cpu_ptr(&namers);

	if (kstrobe_name_get(file) || cmpxchg(&file->naming.mm, NULL, vma->vm_mm))
		return;
	mmgrab(vma->vm_mm);
	file->naming.address = vma->vm_start;
	kref_get(&file->refs);
	llist_add(&file->naming.link, &namer->files);
	irq_work_queue(&namer->wake);
}

static void interrupt_waiter(struct work_struct *work)
{
	send_sig(SIGKILL, container_of(work, struct lock_timeout, work.work)->waiter, 1);
}

/*
 * Where the kernel is preemptible, the target still has the lock. Polling for it would let the
 * target unmap the file first, so this joins the lock's queue. Only a signal can end that wait.
 */
static int lock_with_timeout(struct kstrobe_vmas_lock *lock, struct mm_struct *mm)
{
	struct lock_timeout timeout = { .waiter = current };
	int error = kstrobe_vmas_trylock(lock, mm);

	if (error != -EAGAIN)
		return error;
	INIT_DELAYED_WORK_ONSTACK(&timeout.work, interrupt_waiter);
	schedule_delayed_work(&timeout.work, LOCK_TIMEOUT);
	error = kstrobe_vmas_lock_killable(lock, mm);
	cancel_delayed_work_sync(&timeout.work);
	destroy_delayed_work_on_stack(&timeout.work);
	flush_signals(current);
	return error;
}

/* The copy is made under the lock too, so the target cannot delete the file and find it held. */
static void name_from_mapping(struct kstrobe_file *file)
{
	struct kstrobe_vmas_lock lock;
	struct vm_area_struct *vma;

	if (lock_with_timeout(&lock, file->naming.mm))
		return;
	vma = find_vma(lock.mm, file->naming.address);
	if (vma && kstrobe_is_special(file->id)) {
		kstrobe_special_copy(file, vma);
	} else if (vma && vma->vm_file && kstrobe_inode_matches(file_inode(vma->vm_file), &file->version)) {
		kstrobe_name_now(file, file_user_path(vma->vm_file));
		kstrobe_copy_if_fresh(file, file_user_path(vma->vm_file));
	}
	kstrobe_vmas_unlock(&lock);
}

static void end_request(struct kstrobe_file *file)
{
	/* A hook may queue the file again from here on. */
	mmdrop(xchg(&file->naming.mm, NULL));
	kstrobe_file_unref(file);
}

static void take_requests(struct namer *namer, bool should_name)
{
	struct llist_node *first = llist_del_all(&namer->files);
	struct kstrobe_file *file, *next;

	llist_for_each_entry_safe(file, next, first, naming.link) {
		if (should_name)
			name_from_mapping(file);
		end_request(file);
	}
}

static int run_thread(void *data)
{
	struct namer *namer = data;

	allow_signal(SIGKILL);
	for (;;) {
		flush_signals(current);
		take_requests(namer, true);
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
		take_requests(per_cpu_ptr(&namers, cpu), false);
	}
}
