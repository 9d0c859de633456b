// SPDX-License-Identifier: GPL-2.0-only
/* Follows the address spaces of a session's targets. */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "alloc.h"
#include "jit.h"
#include "ranges.h"
#include "session.h"
#include "space.h"
#include "vmas.h"

/* A list with more layers than this is worth a scan at once. */
#define TIDY_LAYERS	32
/* A scan blocks the target's mmap calls, so it may take a tenth of the time at most. */
#define SCAN_REST	9
#define SEED_TRIES	20

static struct kstrobe_space *find(struct kstrobe_spaces *spaces, struct mm_struct *mm)
{
	struct kstrobe_node *node = kstrobe_set_find(&spaces->set, (unsigned long)mm);

	return node ? container_of(node, struct kstrobe_space, node) : NULL;
}

/* Returns @space, or the entry that beat it. The caller keeps @mm from losing its users. */
static struct kstrobe_space *publish(struct kstrobe_spaces *spaces, struct kstrobe_space *space,
				     struct mm_struct *mm)
{
	struct kstrobe_node *node;

	space->id = atomic64_inc_return(&spaces->last_id);
	space->node.key = (unsigned long)mm;
	node = kstrobe_set_add_unique(&spaces->set, &space->node);
	if (node == &space->node) {
		mmgrab(mm);
		atomic_inc(&spaces->count);
	} else {
		kstrobe_pool_discard(&spaces->pool, space);
	}
	return container_of(node, struct kstrobe_space, node);
}

/* Makes an entry from @space, which may be NULL, for an mm of which nothing is known. */
static struct kstrobe_space *publish_unknown(struct kstrobe_spaces *spaces,
					     struct kstrobe_space *space, struct mm_struct *mm)
{
	if (!space)
		return NULL;
	space->stale = true;
	return publish(spaces, space, mm);
}

static void release(struct kstrobe_session *session, struct kstrobe_space *space)
{
	struct kstrobe_jvm *jvm = rcu_dereference_protected(space->jvm,
							    lockdep_is_held(&session->lock));

	kstrobe_set_remove(&session->spaces.set, &space->node);
	atomic_dec(&session->spaces.count);
	kstrobe_ranges_put(rcu_dereference_protected(space->ranges,
						     lockdep_is_held(&session->lock)));
	mmdrop(kstrobe_space_mm(space));
	if (jvm)
		kstrobe_free_rcu(&jvm->rcu);
	kstrobe_free_rcu(&space->rcu);
}

void kstrobe_spaces_init(struct kstrobe_session *session)
{
	struct irq_work *kick = &session->worker.kick;

	kstrobe_pool_init(&session->spaces.pool, sizeof(struct kstrobe_space), kick);
	kstrobe_pool_init(&session->spaces.range_pool, KSTROBE_LAYER_SIZE, kick);
}

void kstrobe_spaces_deinit(struct kstrobe_session *session)
{
	struct kstrobe_node *node, *ahead;

	kstrobe_set_for_each(&session->spaces.set, node, ahead) {
		release(session, container_of(node, struct kstrobe_space, node));
		cond_resched();
	}
	kstrobe_pool_deinit(&session->spaces.range_pool);
	kstrobe_pool_deinit(&session->spaces.pool);
}

static void request_scan(struct kstrobe_session *session, struct kstrobe_space *space)
{
	if (space && !READ_ONCE(space->wants_scan)) {
		WRITE_ONCE(space->wants_scan, true);
		irq_work_queue(&session->worker.kick);
	}
}

static void mark_stale(struct kstrobe_session *session, struct kstrobe_space *space)
{
	WRITE_ONCE(space->stale, true);
	request_scan(session, space);
}

static bool trusted(const struct kstrobe_space *space)
{
	/* Pairs with scan(): whoever trusts the space sees the list that earned it. */
	if (smp_load_acquire(&space->stale))
		return false;
	/* Likewise, and with the hook. */
	return READ_ONCE(kstrobe_space_mm(space)->exec_vm) <= smp_load_acquire(&space->exec_limit);
}

/* Scans */

/* The caller holds mmap_lock. */
static int scan(struct kstrobe_session *session, struct kstrobe_space *space)
{
	struct mm_struct *mm = kstrobe_space_mm(space);
	struct kstrobe_ranges *ranges, *old;
	u64 start = ktime_get_ns(), end;

	ranges = kstrobe_ranges_scan(session, mm);
	if (!ranges)
		return -ENOMEM;
	old = rcu_dereference_protected(space->ranges, lockdep_is_held(&session->lock));
	rcu_assign_pointer(space->ranges, ranges);
	/* Pairs with trusted(). */
	smp_store_release(&space->exec_limit, mm->exec_vm);
	/* Likewise. */
	smp_store_release(&space->stale, false);
	WRITE_ONCE(space->wants_scan, false);
	space->exec_scanned = mm->exec_vm;
	kstrobe_ranges_put(old);
	kstrobe_jit_notice(session, space, ranges);

	end = ktime_get_ns();
	space->next_scan = end + SCAN_REST * (end - start);
	return 0;
}

/* It never waits for mmap_lock, which a target can hold for as long as it likes. */
static bool try_scan(struct kstrobe_session *session, struct kstrobe_space *space)
{
	struct kstrobe_vmas_lock lock;
	int error;

	if (ktime_get_ns() < space->next_scan)
		return false;
	error = kstrobe_vmas_trylock(&lock, kstrobe_space_mm(space));
	if (error)
		return error == -ESRCH;
	error = scan(session, space);
	kstrobe_vmas_unlock(&lock);
	return !error;
}

bool kstrobe_spaces_scan_wanted(struct kstrobe_session *session)
{
	struct kstrobe_node *node, *ahead;
	bool done = true;

	lockdep_assert_held(&session->lock);
	kstrobe_set_for_each(&session->spaces.set, node, ahead) {
		struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);

		if (READ_ONCE(space->wants_scan)) {
			done &= try_scan(session, space);
			cond_resched();
		}
	}
	return done;
}

/* A process that is missed for want of memory is found by its first sample. */
static void seed_process(struct kstrobe_spaces *spaces, struct task_struct *process)
{
	struct task_struct *thread;
	bool found = false;

	for_each_thread(process, thread) {
		struct kstrobe_space *space;

		task_lock(thread);
		found = thread->mm && !(thread->flags & PF_KTHREAD);
		if (found && !find(spaces, thread->mm)) {
			space = kstrobe_alloc_atomic(sizeof(*space));
			space = publish_unknown(spaces, space, thread->mm);
			if (space)
				WRITE_ONCE(space->wants_scan, true);
		}
		task_unlock(thread);
		if (found)
			break;
	}
}

void kstrobe_spaces_seed(struct kstrobe_session *session)
{
	struct task_struct *task;
	int try;

	rcu_read_lock();
	for_each_process(task) {
		if (kstrobe_target_covers(session, task))
			seed_process(&session->spaces, task);
	}
	rcu_read_unlock();

	/* What is still busy after this is left to the worker. */
	for (try = 0; try < SEED_TRIES && !kstrobe_spaces_scan_wanted(session); try++)
		usleep_range(500, 1000);
}

int kstrobe_space_scan_own(struct kstrobe_session *session)
{
	struct kstrobe_spaces *spaces = &session->spaces;
	struct mm_struct *mm = current->mm;
	struct kstrobe_space *space = find(spaces, mm);
	int error;

	if (!space)
		space = publish_unknown(spaces, kstrobe_alloc(sizeof(*space)), mm);
	if (!space)
		return -ENOMEM;
	if (trusted(space) && !spaces->blind)
		return 0;

	if (mmap_read_lock_killable(mm))
		return -EINTR;
	error = scan(session, space);
	mmap_read_unlock(mm);
	return error;
}

const struct kstrobe_ranges *kstrobe_space_list(struct kstrobe_session *session,
						struct kstrobe_space *space)
{
	return rcu_dereference_check(space->ranges, lockdep_is_held(&session->lock));
}

static bool has_layers(struct kstrobe_session *session, struct kstrobe_space *space)
{
	const struct kstrobe_ranges *ranges = kstrobe_space_list(session, space);

	return ranges && ranges->layers;
}

/* munmap has no hook. It shows in exec_vm, and the scan lets go of the file. */
bool kstrobe_spaces_review(struct kstrobe_session *session)
{
	struct kstrobe_node *node, *ahead;
	bool wanted = false;

	lockdep_assert_held(&session->lock);
	kstrobe_set_for_each(&session->spaces.set, node, ahead) {
		struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);
		struct mm_struct *mm = kstrobe_space_mm(space);

		if (!atomic_read(&mm->mm_users)) {
			release(session, space);
		} else if (READ_ONCE(space->stale) || READ_ONCE(space->wants_scan) ||
			   READ_ONCE(mm->exec_vm) != space->exec_scanned ||
			   has_layers(session, space) ||
			   (session->spaces.blind && READ_ONCE(space->sampled))) {
			WRITE_ONCE(space->wants_scan, true);
			WRITE_ONCE(space->sampled, false);
			wanted = true;
		}
		cond_resched();
	}
	return wanted;
}

void kstrobe_spaces_distrust(struct kstrobe_session *session)
{
	struct kstrobe_node *node, *ahead;

	lockdep_assert_held(&session->lock);
	kstrobe_set_for_each(&session->spaces.set, node, ahead)
		WRITE_ONCE(container_of(node, struct kstrobe_space, node)->stale, true);
}

/* Hooks */

/* An mm that exec has just made has no code, so an empty list is the whole truth. */
static struct kstrobe_space *first_mapping(struct kstrobe_session *session, struct mm_struct *mm)
{
	struct kstrobe_space *space;

	if (mm != current->mm || !kstrobe_target_followed(session))
		return NULL;
	space = kstrobe_pool_take(&session->spaces.pool);
	if (!space)
		return NULL;
	space->stale = !current->in_execve || mm->exec_vm;
	space->loading = current->in_execve && READ_ONCE(session->hooks.tasks);
	return publish(&session->spaces, space, mm);
}

void kstrobe_space_mapped(struct kstrobe_session *session, struct vm_area_struct *vma)
{
	struct mm_struct *mm = vma->vm_mm;
	struct kstrobe_space *space = find(&session->spaces, mm) ?: first_mapping(session, mm);
	struct kstrobe_ranges *ranges = NULL;

	if (!space)
		return;
	/* Some callers count the VMA in exec_vm before this, and some after. */
	if (!READ_ONCE(space->stale) && mm->exec_vm <= space->exec_limit + vma_pages(vma))
		ranges = kstrobe_ranges_extend(session, rcu_dereference_sched(space->ranges), vma);
	if (!ranges) {
		mark_stale(session, space);
		return;
	}

	rcu_assign_pointer(space->ranges, ranges);
	/* Pairs with trusted(). */
	smp_store_release(&space->exec_limit, mm->exec_vm + vma_pages(vma));
	kstrobe_jit_notice(session, space, ranges);
	if (ranges->layers > TIDY_LAYERS)
		request_scan(session, space);
}

void kstrobe_space_moved(struct kstrobe_session *session, struct vm_area_struct *vma)
{
	struct kstrobe_space *space = find(&session->spaces, vma->vm_mm);

	if (space)
		mark_stale(session, space);
}

/* Code that grows could cover a library that has just been unmapped, and is still on the list. */
void kstrobe_space_resizing(struct kstrobe_session *session, unsigned long address)
{
	struct kstrobe_space *space = find(&session->spaces, current->mm);

	if (space && kstrobe_ranges_find(rcu_dereference_sched(space->ranges), address, address + 1))
		mark_stale(session, space);
}

/* A tracepoint, in task context. The child has not run yet. */
void kstrobe_space_fork(struct kstrobe_session *session, struct task_struct *child)
{
	struct kstrobe_spaces *spaces = &session->spaces;
	struct kstrobe_space *parent, *space;
	struct kstrobe_ranges *ranges = NULL;

	if (!child->mm || !current->mm || child->mm == current->mm)
		return;
	space = kstrobe_pool_take(&spaces->pool);
	if (!space)
		return;

	parent = find(spaces, current->mm);
	/* Another thread may have changed the parent's mappings since they were copied. */
	if (parent && trusted(parent) && atomic_read(&current->mm->mm_users) == 1)
		ranges = rcu_dereference_sched(parent->ranges);
	if (ranges && !atomic_inc_not_zero(&ranges->refs))
		ranges = NULL;
	RCU_INIT_POINTER(space->ranges, ranges);
	space->stale = !ranges;
	space->exec_limit = child->mm->exec_vm;
	space->exec_scanned = child->mm->exec_vm;

	if (publish(spaces, space, child->mm) != space)
		kstrobe_ranges_put(ranges);
	else if (ranges)
		kstrobe_jit_notice(session, space, ranges);
	else
		request_scan(session, space);
}

void kstrobe_space_exec(struct kstrobe_session *session)
{
	struct kstrobe_space *space = find(&session->spaces, current->mm);

	if (space)
		WRITE_ONCE(space->loading, false);
}

/* Samples */

void kstrobe_space_doubt(struct kstrobe_session *session)
{
	request_scan(session, find(&session->spaces, current->mm));
}

bool kstrobe_space_followed(struct kstrobe_session *session, struct mm_struct *mm)
{
	return find(&session->spaces, mm);
}

int kstrobe_space_ranges(struct kstrobe_session *session, const struct task_struct *task,
			 const struct kstrobe_space **found, const struct kstrobe_ranges **ranges)
{
	struct kstrobe_spaces *spaces = &session->spaces;
	struct mm_struct *mm = current->mm;
	struct kstrobe_space *space = find(spaces, mm);

	/* The old program's registers mean nothing in the new one's memory. */
	if (unlikely(task->in_execve) && (!mm->end_code || (space && READ_ONCE(space->loading))))
		return KSTROBE_END_NO_USER_STACK;

	if (unlikely(!space))
		space = publish_unknown(spaces, kstrobe_pool_take(&spaces->pool), mm);
	*ranges = space && trusted(space) ? rcu_dereference_sched(space->ranges) : NULL;
	if (unlikely(!*ranges)) {
		request_scan(session, space);
		return KSTROBE_END_MAPPINGS;
	}
	if (unlikely(READ_ONCE(spaces->blind)))
		WRITE_ONCE(space->sampled, true);
	*found = space;
	return 0;
}
