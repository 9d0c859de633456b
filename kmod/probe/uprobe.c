// SPDX-License-Identifier: GPL-2.0-only
/* Registers uprobes, and holds their files. */
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/mman.h>
#include <linux/personality.h>
#include <linux/rcupdate.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/unistd.h>
#include <asm/syscall.h>

#include "arch/arch.h"
#include "compat/fs.h"
#include "lib/workqueue.h"
#include "probe/abi.h"
#include "probe/uprobe.h"

/* A batch is the probes of a list, from @first to the list's end. */
struct batch {
	struct list_head *list;
	struct kstrobe_uprobe *first;
	struct task_struct *caller;	/* the task that waits for the worker */
};

#define for_each_in_batch(probe, batch) \
	for (probe = (batch)->first; &probe->link != (batch)->list; \
	     probe = list_next_entry(probe, link))

static u64 modified_time(const struct inode *inode)
{
	return inode_get_mtime(inode).tv_sec * NSEC_PER_SEC + inode_get_mtime(inode).tv_nsec;
}

void kstrobe_uprobe_init(struct kstrobe_uprobe *probe, const struct kstrobe_probe_spec *spec,
			 struct list_head *list)
{
	list_add_tail(&probe->link, list);
	probe->path = spec->file->f_path;
	path_get(&probe->path);
	/* On overlayfs, the file that is mapped is the underlying one. */
	probe->inode = d_real_inode(probe->path.dentry);
	probe->offset = spec->offset;
	probe->semaphore = spec->semaphore;
	probe->is_32_bit = spec->is_32_bit;
	probe->size = i_size_read(probe->inode);
	probe->modified = modified_time(probe->inode);
	probe->registered = false;
	probe->is_pinned = false;
}

int kstrobe_uprobe_check(const struct kstrobe_probe_spec *spec, loff_t offset)
{
	u8 code[KSTROBE_STEP_BYTES] = { };
	ssize_t size;

	if (offset % KSTROBE_INSN_ALIGN)
		return -EILSEQ;
	size = kernel_read(spec->file, code, sizeof(code), &offset);
	if (size < 0)
		return size;
	return kstrobe_step_harms(kstrobe_abi_step(code, spec->is_32_bit)) ? -EOPNOTSUPP : 0;
}

/*
 * Only a kernel thread inserts and removes probes. With a fatal signal pending, the kernel cannot
 * reach the pages, and would leave the breakpoints in the targets for good.
 */
static struct uprobe *insert(struct kstrobe_uprobe *probe, struct uprobe_consumer *consumer)
{
	struct uprobe *handle;

	if (probe->offset % KSTROBE_INSN_ALIGN)
		return ERR_PTR(-EILSEQ);
	handle = kstrobe_uprobe_insert(probe->inode, probe->offset, probe->semaphore, consumer);
	/* ENOTSUPP is not meant for userspace. */
	return handle == ERR_PTR(-ENOTSUPP) ? ERR_PTR(-EOPNOTSUPP) : handle;
}

static int ignore_hit(struct uprobe_consumer *consumer, KSTROBE_UPROBE_REGS(regs))
{
	return 0;
}

static bool is_never_wanted(struct uprobe_consumer *consumer, KSTROBE_UPROBE_MM(mm))
{
	return false;
}

/*
 * Once no file of a process has a uprobe, the kernel takes any breakpoint for the program's own, and
 * sends SIGTRAP. That would kill a thread that hit one of ours, and was preempted before the kernel
 * looked. So one uprobe in the file outlasts the breakpoints, until all such threads have run.
 */
static int pin(struct kstrobe_uprobe *probe)
{
	if (!KSTROBE_BREAKPOINTS_ARE_PREEMPTIBLE)
		return 0;
	probe->pin.handler = ignore_hit;
	probe->pin.filter = is_never_wanted;
	probe->pin_handle = insert(probe, &probe->pin);
	probe->is_pinned = !IS_ERR(probe->pin_handle);
	return PTR_ERR_OR_ZERO(probe->pin_handle);
}

static void wait_for_preempted_hits(void)
{
	if (KSTROBE_BREAKPOINTS_ARE_PREEMPTIBLE)
		synchronize_rcu_tasks();
}

static void unpin(struct kstrobe_uprobe *probe)
{
	if (probe->is_pinned)
		kstrobe_uprobe_remove(probe->pin_handle, probe->inode, probe->offset, &probe->pin);
	probe->is_pinned = false;
}

static int unpin_and_wait(void *probe)
{
	wait_for_preempted_hits();
	unpin(probe);
	uprobe_unregister_sync();
	return 0;
}

void kstrobe_uprobe_deinit(struct kstrobe_uprobe *probe)
{
	if (probe->is_pinned)
		kstrobe_work_call(unpin_and_wait, probe);
	list_del(&probe->link);
	path_put(&probe->path);
}

int kstrobe_uprobe_arm(struct kstrobe_uprobe *probe)
{
	probe->handle = insert(probe, &probe->consumer);
	probe->registered = !IS_ERR(probe->handle);
	return PTR_ERR_OR_ZERO(probe->handle);
}

void kstrobe_uprobes_disarm(struct list_head *list)
{
	struct kstrobe_uprobe *probe;

	list_for_each_entry(probe, list, link) {
		if (probe->registered)
			kstrobe_uprobe_remove(probe->handle, probe->inode, probe->offset,
					      &probe->consumer);
		probe->registered = false;
		cond_resched();
	}
}

static int arm_one(void *probe)
{
	return kstrobe_uprobe_arm(probe);
}

int kstrobe_uprobe_register(struct kstrobe_uprobe *probe)
{
	return kstrobe_work_call(arm_one, probe);
}

static int arm_batch(void *argument)
{
	const struct batch *batch = argument;
	struct kstrobe_uprobe *probe;
	int error;

	for_each_in_batch(probe, batch) {
		if (fatal_signal_pending(batch->caller))
			return -EINTR;
		error = kstrobe_uprobe_arm(probe);
		if (error)
			return error;
		cond_resched();
	}
	return 0;
}

int kstrobe_uprobes_register(struct list_head *list)
{
	struct batch batch = {
		.list = list,
		.first = list_first_entry(list, struct kstrobe_uprobe, link),
		.caller = current,
	};

	return kstrobe_work_call(arm_batch, &batch);
}

static int disarm_and_wait(void *argument)
{
	struct list_head *list = argument;
	struct kstrobe_uprobe *probe;

	kstrobe_uprobes_disarm(list);
	wait_for_preempted_hits();
	list_for_each_entry(probe, list, link) {
		unpin(probe);
		cond_resched();
	}
	uprobe_unregister_sync();
	return 0;
}

void kstrobe_uprobes_unregister(struct list_head *list)
{
	if (!list_empty(list))
		kstrobe_work_call(disarm_and_wait, list);
}

static bool is_trial_mm(struct uprobe_consumer *consumer, KSTROBE_UPROBE_MM(mm))
{
	return mm == container_of(consumer, struct kstrobe_uprobe, trial)->trial_mm;
}

static int try_batch(void *argument)
{
	const struct batch *batch = argument;
	struct kstrobe_uprobe *probe;
	int error = pin(batch->first);

	if (error)
		return error;
	for_each_in_batch(probe, batch) {
		struct uprobe *handle = insert(probe, &probe->trial);

		if (IS_ERR(handle)) {
			/* The caller is about to free the probes that were tried before. */
			uprobe_unregister_sync();
			return PTR_ERR(handle);
		}
		kstrobe_uprobe_remove(handle, probe->inode, probe->offset, &probe->trial);
		cond_resched();
	}
	return 0;
}

/*
 * The kernel looks at an instruction only once the file is mapped, and if that is later, it
 * drops its verdict and the probe stays silent. So the caller maps the code for a moment.
 * The kernel decodes it as that process's own, so there is no verdict on code of the other width.
 */
int kstrobe_uprobes_try(struct list_head *list, struct kstrobe_uprobe *first, struct file *file)
{
	struct batch batch = { .list = list, .first = first };
	loff_t start = first->offset, end = first->offset;
	struct kstrobe_uprobe *probe;
	unsigned long address;
	int error;

	for_each_in_batch(probe, &batch) {
		probe->trial.handler = ignore_hit;
		probe->trial.filter = is_trial_mm;
		probe->trial_mm = probe->is_32_bit == kstrobe_mm_is_32_bit(current->mm) ? current->mm : NULL;
		start = min(start, probe->offset);
		end = max(end, probe->offset);
	}
	start = round_down(start, PAGE_SIZE);
	address = vm_mmap(file, 0, end + 1 - start, PROT_READ, MAP_PRIVATE, start);
	if (IS_ERR_VALUE(address))
		return address;
	error = kstrobe_work_call(try_batch, &batch);
	vm_munmap(address, end + 1 - start);
	return error;
}

bool kstrobe_uprobe_is_stale(const struct kstrobe_uprobe *probe)
{
	return probe->size != i_size_read(probe->inode) ||
	       probe->modified != modified_time(probe->inode);
}

/*
 * The kernel also puts breakpoints into a private mapping that is only readable. A linker or a
 * backup tool that reads the file through one would copy them into its output.
 */
static bool is_mapping_data(void)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct kstrobe_arguments arguments;

	if (syscall_get_nr(current, regs) != (kstrobe_arch_is_32_bit(regs) ? KSTROBE_NR_32_MMAP2 : __NR_mmap) ||
	    current->personality & READ_IMPLIES_EXEC)
		return false;
	kstrobe_arch_arguments(regs, &arguments);
	return !(arguments.reg[2] & PROT_EXEC);
}

bool kstrobe_uprobe_fits(const struct kstrobe_uprobe *probe, struct mm_struct *mm)
{
	if (kstrobe_uprobe_is_stale(probe) || probe->is_32_bit != kstrobe_mm_is_32_bit(mm))
		return false;
	return mm != current->mm || !is_mapping_data();
}
