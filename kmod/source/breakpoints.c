// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the uprobes of a session's return sources. */
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>

#include "arch/arch.h"
#include "compat/fs.h"
#include "lib/alloc.h"
#include "probe/abi.h"
#include "source/breakpoints.h"
#include "source/exit_wait.h"
#include "track/space.h"
#include "unwind/opcodes.h"

#define MAX_DYNAMIC	65536
/*
 * Before Linux 6.12 a handler holds its own uprobe's lock, so the workers of two sessions can each
 * wait for the other's handler. This ends that wait. Arming otherwise takes one grace period.
 */
#define ARMING_TIMEOUT	(2 * HZ)

static void prune_after_exit(void *data);

static bool is_wanted_in(struct uprobe_consumer *consumer, KSTROBE_UPROBE_MM(mm))
{
	struct kstrobe_breakpoint *breakpoint = kstrobe_breakpoint_of(consumer);
	struct kstrobe_breakpoints *set = breakpoint->set;

	if (mm == set->excluded || !kstrobe_uprobe_fits(&breakpoint->probe, mm))
		return false;
	if (breakpoint->mm)
		return mm == breakpoint->mm;
	return kstrobe_space_is_target(set->sampler->spaces, mm);
}

int kstrobe_breakpoints_init(struct kstrobe_breakpoints *set, struct kstrobe_sampler *sampler)
{
	set->queue = alloc_workqueue("kstrobe_returns", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!set->queue)
		return -ENOMEM;
	set->sampler = sampler;
	set->consumer.filter = is_wanted_in;
	mutex_init(&set->lock);
	hash_init(set->table);
	INIT_LIST_HEAD(&set->fixed);
	INIT_LIST_HEAD(&set->dynamic);
	init_rwsem(&set->pruning);
	mutex_init(&set->pruner);

	set->exit_wait = kstrobe_exit_wait_create(set->queue, prune_after_exit, set);
	if (!set->exit_wait) {
		destroy_workqueue(set->queue);
		return -ENOMEM;
	}
	return 0;
}

/* Frees breakpoints that the kernel no longer knows. */
static void destroy_list(struct list_head *list)
{
	struct kstrobe_breakpoint *breakpoint, *next;

	list_for_each_entry_safe(breakpoint, next, list, probe.link) {
		hash_del(&breakpoint->node);
		kstrobe_uprobe_deinit(&breakpoint->probe);
		if (breakpoint->mm)
			mmdrop(breakpoint->mm);
		put_pid(breakpoint->process);
		kstrobe_free(breakpoint);
	}
}

void kstrobe_breakpoints_deinit(struct kstrobe_breakpoints *set)
{
	/* From here on, no handler adds a breakpoint or queues work. */
	mutex_lock(&set->lock);
	set->closing = true;
	mutex_unlock(&set->lock);
	kstrobe_exit_wait_destroy(set->exit_wait);
	destroy_workqueue(set->queue);

	list_splice_init(&set->dynamic, &set->fixed);
	kstrobe_uprobes_unregister(&set->fixed);
	destroy_list(&set->fixed);
	if (set->excluded)
		mmdrop(set->excluded);
	mutex_destroy(&set->pruner);
	mutex_destroy(&set->lock);
}

static unsigned long hash_key(const struct mm_struct *mm, const struct inode *inode, loff_t offset)
{
	return (unsigned long)mm + (unsigned long)inode + offset;
}

/* An @mm is the current one, or NULL for a breakpoint on a source's point. */
static struct kstrobe_breakpoint *find(struct kstrobe_breakpoints *set, const struct mm_struct *mm,
				       const struct inode *inode, loff_t offset)
{
	struct kstrobe_breakpoint *breakpoint;

	hash_for_each_possible(set->table, breakpoint, node, hash_key(mm, inode, offset)) {
		if (breakpoint->mm == mm && breakpoint->probe.inode == inode &&
		    breakpoint->probe.offset == offset &&
		    (!mm || breakpoint->process == task_tgid(current)))
			return breakpoint;
	}
	return NULL;
}

struct kstrobe_breakpoint *kstrobe_breakpoint_find(struct kstrobe_breakpoints *set,
						   const struct inode *inode, loff_t offset)
{
	return find(set, NULL, inode, offset);
}

static struct kstrobe_breakpoint *create(struct kstrobe_breakpoints *set, struct mm_struct *mm,
					 struct file *file, loff_t offset, bool is_32_bit, struct list_head *list)
{
	struct kstrobe_breakpoint *breakpoint = kstrobe_alloc(sizeof(*breakpoint));
	const struct kstrobe_probe_spec spec = { .file = file, .offset = offset, .is_32_bit = is_32_bit };

	if (!breakpoint)
		return NULL;
	breakpoint->set = set;
	breakpoint->mm = mm;
	if (mm) {
		mmgrab(mm);
		breakpoint->process = get_pid(task_tgid(current));
	}
	breakpoint->reg = KSTROBE_LINK_REGISTER;
	INIT_LIST_HEAD(&breakpoint->points);
	init_completion(&breakpoint->armed);
	breakpoint->probe.consumer = set->consumer;
	kstrobe_uprobe_init(&breakpoint->probe, &spec, list);
	hash_add(set->table, &breakpoint->node, hash_key(mm, breakpoint->probe.inode, offset));
	return breakpoint;
}

/* Points */

static int create_missing(struct kstrobe_breakpoints *set, const struct kstrobe_probe_spec *spec,
			  const struct inode *inode, struct list_head *list)
{
	struct kstrobe_breakpoint *breakpoint;
	const struct kstrobe_point *point;
	int error;

	for (point = spec->points; point < spec->points + spec->nr_points; point++) {
		if (kstrobe_breakpoint_find(set, inode, point->offset))
			continue;
		error = kstrobe_uprobe_check(spec, point->offset);
		if (error)
			return error;
		breakpoint = create(set, NULL, spec->file, point->offset, spec->is_32_bit, list);
		if (!breakpoint)
			return -ENOMEM;
		/* overlayfs may have copied the file up meanwhile. */
		if (breakpoint->probe.inode != inode)
			return -ESTALE;
	}
	return 0;
}

int kstrobe_breakpoints_add(struct kstrobe_breakpoints *set, const struct kstrobe_probe_spec *spec,
			    const struct inode *inode)
{
	LIST_HEAD(added);
	int error = create_missing(set, spec, inode, &added);

	if (!error && !list_empty(&added))
		error = kstrobe_uprobes_try(&added,
					    list_first_entry(&added, struct kstrobe_uprobe, link),
					    spec->file);
	if (error)
		destroy_list(&added);
	else
		list_splice_tail(&added, &set->fixed);
	return error;
}

int kstrobe_breakpoints_start(struct kstrobe_breakpoints *set)
{
	if (kstrobe_target_excluded(set->sampler->targets, current)) {
		set->excluded = current->mm;
		mmgrab(set->excluded);
	}
	return kstrobe_uprobes_register(&set->fixed);
}

/* Return addresses */

/*
 * An instruction is sure to start after a call. Other return addresses are made up, such as those
 * of a signal handler and of a coroutine. The file is read, since memory may hold breakpoints.
 */
static bool can_be_probed(const struct kstrobe_breakpoint *breakpoint)
{
	struct {
		u64 before;
		u8 here[KSTROBE_STEP_BYTES];
	} __packed code = { };
	loff_t position = breakpoint->probe.offset - sizeof(code.before);
	enum kstrobe_step step;

	if (position < 0 ||
	    kernel_read(breakpoint->file, &code, sizeof(code), &position) <= (ssize_t)sizeof(code.before))
		return false;
	if (breakpoint->has_shadow_stack && kstrobe_abi_upsets_shadow_stack(code.here))
		return false;
	if (!kstrobe_ends_in_call(KSTROBE_MACHINE, code.before))
		return false;

	/* A compiler often pads with such a nop after a call, to align a loop. */
	step = kstrobe_abi_step(code.here, breakpoint->probe.is_32_bit);
	if (step == KSTROBE_STEP_BECOMES_CALL)
		return !KSTROBE_NOPS_BECOME_CALLS;
	return step == KSTROBE_STEP_SAFE;
}

/* A breakpoint that cannot be armed stays in the table, so that it is not tried again. */
static void arm(struct work_struct *work)
{
	struct kstrobe_breakpoint *breakpoint = container_of(work, typeof(*breakpoint), arming);

	if (can_be_probed(breakpoint)) {
		down_read(&breakpoint->set->pruning);
		kstrobe_uprobe_arm(&breakpoint->probe);
		up_read(&breakpoint->set->pruning);
	}
	fput(breakpoint->file);
	complete_all(&breakpoint->armed);
}

/* Returns a reference to the file whose code is at @address, if the kernel can probe that. */
static struct file *find_code(unsigned long address, loff_t *offset)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	struct file *file = NULL;

	if (mmap_read_lock_killable(mm))
		return NULL;
	vma = find_vma(mm, address);
	if (vma && vma->vm_start <= address && vma->vm_file &&
	    (vma->vm_flags & (VM_EXEC | VM_WRITE | VM_MAYSHARE | VM_HUGETLB)) == VM_EXEC &&
	    S_ISREG(file_inode(vma->vm_file)->i_mode)) {
		file = get_file(vma->vm_file);
		*offset = ((loff_t)vma->vm_pgoff << PAGE_SHIFT) + (address - vma->vm_start);
	}
	mmap_read_unlock(mm);
	return file;
}

/* The kernel would step its copy of the instruction that was there before the file changed. */
static bool has_stale_twin(struct kstrobe_breakpoints *set, const struct inode *inode,
			   loff_t offset)
{
	const struct kstrobe_uprobe *probe;

	list_for_each_entry(probe, &set->dynamic, link) {
		if (probe->inode == inode && probe->offset == offset && kstrobe_uprobe_is_stale(probe))
			return true;
	}
	return false;
}

static struct kstrobe_breakpoint *find_or_arm(struct kstrobe_breakpoints *set, struct file *file,
					      loff_t offset)
{
	struct kstrobe_breakpoint *breakpoint;

	lockdep_assert_held(&set->lock);
	if (set->closing)
		return NULL;
	breakpoint = kstrobe_breakpoint_find(set, file_inode(file), offset);
	if (!breakpoint)
		breakpoint = find(set, current->mm, file_inode(file), offset);
	if (breakpoint)
		return breakpoint;

	if (set->nr_dynamic == MAX_DYNAMIC || has_stale_twin(set, file_inode(file), offset))
		return NULL;
	/* After a copy-up on overlayfs, the path leads to another file than the one mapped. */
	if (d_real_inode(file->f_path.dentry) != file_inode(file))
		return NULL;
	if (kstrobe_exit_wait_join(set->exit_wait))
		return NULL;
	breakpoint = create(set, current->mm, file, offset, kstrobe_mm_is_32_bit(current->mm), &set->dynamic);
	if (!breakpoint)
		return NULL;
	set->nr_dynamic++;
	breakpoint->file = get_file(file);
	breakpoint->has_shadow_stack = kstrobe_abi_has_shadow_stack();
	breakpoint->deadline = jiffies + ARMING_TIMEOUT;
	INIT_WORK(&breakpoint->arming, arm);
	queue_work(set->queue, &breakpoint->arming);
	return breakpoint;
}

static u64 wait_until_armed(struct kstrobe_breakpoint *breakpoint)
{
	long timeout = breakpoint->deadline - jiffies;
	u64 start;

	/* A breakpoint that is on a source's point has been armed since the start. */
	if (!breakpoint->mm || completion_done(&breakpoint->armed) || timeout <= 0)
		return 0;
	start = ktime_get_ns();
	wait_for_completion_killable_timeout(&breakpoint->armed, timeout);
	return ktime_get_ns() - start;
}

bool kstrobe_breakpoints_watch(struct kstrobe_breakpoints *set, unsigned long address, bool is_go,
			       u64 *waited)
{
	struct kstrobe_breakpoint *breakpoint;
	struct file *file;
	loff_t offset;
	bool is_armed;

	*waited = 0;
	file = find_code(address, &offset);
	if (!file)
		return false;

	mutex_lock(&set->lock);
	breakpoint = find_or_arm(set, file, offset);
	if (breakpoint) {
		WRITE_ONCE(breakpoint->is_return_address, true);
		if (is_go)
			WRITE_ONCE(breakpoint->is_go, true);
		atomic_inc(&breakpoint->waiters);
	}
	mutex_unlock(&set->lock);
	fput(file);
	if (!breakpoint)
		return false;

	*waited = wait_until_armed(breakpoint);
	/* The process may also have a breakpoint that is another tool's, or its parent's. */
	is_armed = !breakpoint->mm ||
		   (completion_done(&breakpoint->armed) && breakpoint->probe.registered);
	/* Pairs with the acquire in is_unused(): the breakpoint may be freed from here on. */
	smp_mb__before_atomic();
	atomic_dec(&breakpoint->waiters);
	return is_armed && kstrobe_abi_has_breakpoint(address);
}

static bool has_exited(struct pid *process)
{
	struct task_struct *leader;
	bool exited;

	rcu_read_lock();
	leader = pid_task(process, PIDTYPE_PID);
	exited = !leader || !atomic_read(&leader->signal->live);
	rcu_read_unlock();
	return exited;
}

static bool is_unused(struct kstrobe_breakpoint *breakpoint)
{
	const struct kstrobe_uprobe *probe = &breakpoint->probe;

	if (!has_exited(breakpoint->process) && atomic_read(&breakpoint->mm->mm_users) &&
	    mapping_mapped(probe->inode->i_mapping) && !kstrobe_uprobe_is_stale(probe))
		return false;
	/* Pairs with the barrier in kstrobe_breakpoints_watch(). */
	return completion_done(&breakpoint->armed) && !atomic_read_acquire(&breakpoint->waiters);
}

/* The caller has taken @set->pruning for writing, and this releases it. */
static void prune_and_unlock(struct kstrobe_breakpoints *set)
{
	struct kstrobe_breakpoint *breakpoint, *next;
	LIST_HEAD(unused);

	lockdep_assert_held(&set->pruner);
	mutex_lock(&set->lock);
	list_for_each_entry_safe(breakpoint, next, &set->dynamic, probe.link) {
		if (!is_unused(breakpoint))
			continue;
		hash_del(&breakpoint->node);
		list_move(&breakpoint->probe.link, &unused);
		set->nr_dynamic--;
	}
	mutex_unlock(&set->lock);
	kstrobe_uprobes_disarm(&unused);
	up_write(&set->pruning);

	if (list_empty(&unused))
		return;
	list_for_each_entry(breakpoint, &unused, probe.link)
		flush_work(&breakpoint->arming);
	uprobe_unregister_sync();
	destroy_list(&unused);
}

static void prune_after_exit(void *data)
{
	struct kstrobe_breakpoints *set = data;

	mutex_lock(&set->pruner);
	down_write(&set->pruning);
	prune_and_unlock(set);
	mutex_unlock(&set->pruner);
}

void kstrobe_breakpoints_prune(struct kstrobe_breakpoints *set)
{
	mutex_lock(&set->pruner);
	/* Waiting for one slow arming would hold up all that come after it. */
	if (down_write_trylock(&set->pruning))
		prune_and_unlock(set);
	mutex_unlock(&set->pruner);
}
