// SPDX-License-Identifier: GPL-2.0-only
/* Follows the address spaces of a session's targets. */
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "lib/alloc.h"
#include "lib/vmas.h"
#include "track/ranges.h"
#include "track/space.h"

/* A list with more layers than this is worth a scan at once. */
#define TIDY_LAYERS	32
/* A scan blocks the target's mmap calls, so it may take a tenth of the time at most. */
#define SCAN_REST	9
#define SEED_TRIES	20

/* A runtime's layout, which belongs to one space and never changes. */
struct layout {
	struct rcu_head rcu;
	u64 data[];
};

static struct kstrobe_space *find(struct kstrobe_spaces *spaces, struct mm_struct *mm)
{
	struct kstrobe_node *node = kstrobe_set_find(&spaces->set, (unsigned long)mm);

	return node ? container_of(node, struct kstrobe_space, node) : NULL;
}

/*
 * Returns @space, or an entry that another CPU added first. The caller keeps @mm from losing its
 * users.
 */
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
					     struct kstrobe_space *space, struct mm_struct *mm, bool is_bystander)
{
	if (!space)
		return NULL;
	space->is_bystander = is_bystander;
	space->is_stale = true;
	return publish(spaces, space, mm);
}

static void release(struct kstrobe_spaces *spaces, struct kstrobe_space *space)
{
	int runtime;

	kstrobe_set_remove(&spaces->set, &space->node);
	atomic_dec(&spaces->count);
	kstrobe_ranges_put(rcu_dereference_protected(space->ranges, lockdep_is_held(spaces->lock)));
	mmdrop(kstrobe_space_mm(space));
	for (runtime = 0; runtime < KSTROBE_UNWIND_NR_RUNTIMES; runtime++) {
		void *data = (void *)space->layouts.of[runtime];

		if (data)
			kstrobe_free_rcu(data - offsetof(struct layout, data));
	}
	kstrobe_free_rcu(&space->rcu);
}

void kstrobe_spaces_init(struct kstrobe_spaces *spaces, struct kstrobe_files *files,
			 struct kstrobe_targets *targets)
{
	spaces->lock = files->lock;
	spaces->targets = targets;
	spaces->wake_worker = files->wake_worker;
	spaces->wake_reader = files->wake_reader;
	kstrobe_pool_init(&spaces->pool, sizeof(struct kstrobe_space), spaces->wake_worker);
	kstrobe_range_lists_init(&spaces->lists, files, files->config, spaces->wake_worker);
}

void kstrobe_spaces_deinit(struct kstrobe_spaces *spaces)
{
	struct kstrobe_node *node, *ahead;

	kstrobe_set_for_each(&spaces->set, node, ahead) {
		release(spaces, container_of(node, struct kstrobe_space, node));
		cond_resched();
	}
	kstrobe_range_lists_deinit(&spaces->lists);
	kstrobe_pool_deinit(&spaces->pool);
}

void kstrobe_spaces_refill(struct kstrobe_spaces *spaces)
{
	kstrobe_range_lists_refill(&spaces->lists);
	kstrobe_pool_refill(&spaces->pool);
}

bool kstrobe_space_is_target(struct kstrobe_spaces *spaces, struct mm_struct *mm)
{
	const struct kstrobe_space *space;
	bool is_target;

	rcu_read_lock_sched();
	space = find(spaces, mm);
	is_target = READ_ONCE(spaces->targets->is_all) || (space && !READ_ONCE(space->is_bystander)) ||
		    (mm == current->mm && kstrobe_target_followed(spaces->targets));
	rcu_read_unlock_sched();
	return is_target;
}

u64 kstrobe_space_own_id(struct kstrobe_spaces *spaces)
{
	const struct kstrobe_space *space;
	u64 id;

	rcu_read_lock_sched_notrace();
	space = find(spaces, current->mm);
	id = space ? space->id : 0;
	rcu_read_unlock_sched_notrace();
	return id;
}

static void request_scan(struct kstrobe_spaces *spaces, struct kstrobe_space *space)
{
	if (space && !READ_ONCE(space->wants_scan)) {
		WRITE_ONCE(space->wants_scan, true);
		irq_work_queue(spaces->wake_worker);
	}
}

static void mark_stale(struct kstrobe_spaces *spaces, struct kstrobe_space *space)
{
	WRITE_ONCE(space->is_stale, true);
	request_scan(spaces, space);
}

/* Runtimes */

/*
 * Tells the reader that @space may have a runtime, now that it has @ranges. A JIT may come with any
 * library, and may call into any, so a space with anonymous code is announced again for each new
 * file.
 */
static void announce(struct kstrobe_spaces *spaces, struct kstrobe_space *space,
		     const struct kstrobe_ranges *ranges)
{
	if (!ranges->has_anonymous || READ_ONCE(space->files_announced) == ranges->nr_in_files + 1)
		return;
	WRITE_ONCE(space->files_announced, ranges->nr_in_files + 1);
	/*
	 * Pairs with the second xchg() in kstrobe_spaces_take_pending(), which must see the new
	 * list.
	 */
	smp_store_release(&space->is_pending, true);
	/* Pairs with the first xchg() in kstrobe_spaces_take_pending(), which must see the cause. */
	smp_store_release(&spaces->has_pending, true);
	irq_work_queue(spaces->wake_reader);
}

struct kstrobe_space *kstrobe_spaces_take_pending(struct kstrobe_spaces *spaces)
{
	struct kstrobe_node *node, *ahead;

	lockdep_assert_held(spaces->lock);
	if (!xchg(&spaces->has_pending, false))
		return NULL;
	kstrobe_set_for_each(&spaces->set, node, ahead) {
		struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);

		if (READ_ONCE(space->is_pending) && xchg(&space->is_pending, false)) {
			WRITE_ONCE(spaces->has_pending, true);
			return space;
		}
	}
	return NULL;
}

struct kstrobe_space *kstrobe_space_find_live(struct kstrobe_spaces *spaces, u64 id)
{
	struct kstrobe_node *node, *ahead;

	lockdep_assert_held(spaces->lock);
	kstrobe_set_for_each(&spaces->set, node, ahead) {
		struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);

		if (space->id == id)
			return atomic_read(&kstrobe_space_mm(space)->mm_users) ? space : NULL;
	}
	return NULL;
}

int kstrobe_space_add_runtime(struct kstrobe_spaces *spaces, u64 id,
			      enum kstrobe_unwind_runtime runtime, const void *layout, size_t size)
{
	struct kstrobe_space *space = kstrobe_space_find_live(spaces, id);
	struct layout *copy;

	if (!space)
		return -ENOENT;
	if (space->layouts.of[runtime])
		return -EEXIST;
	copy = kstrobe_alloc(sizeof(*copy) + size);
	if (!copy)
		return -ENOMEM;
	memcpy(copy->data, layout, size);
	/* Pairs with the dependent load in kstrobe_walk_layout(), which must see the whole copy. */
	smp_store_release(&space->layouts.of[runtime], (const void *)copy->data);
	return 0;
}

/* Scans */

/* The caller holds mmap_lock. */
static int scan(struct kstrobe_spaces *spaces, struct kstrobe_space *space)
{
	struct mm_struct *mm = kstrobe_space_mm(space);
	struct kstrobe_ranges *ranges, *old;
	u64 start = ktime_get_ns(), end;

	ranges = kstrobe_ranges_scan(&spaces->lists, mm, spaces->lacks_map_hooks);
	if (!ranges)
		return -ENOMEM;
	old = rcu_dereference_protected(space->ranges, lockdep_is_held(spaces->lock));
	rcu_assign_pointer(space->ranges, ranges);
	/* Pairs with the acquire of exec_limit in kstrobe_space_is_trusted(). */
	smp_store_release(&space->exec_limit, mm->exec_vm);
	/* Pairs with the acquire of is_stale in kstrobe_space_is_trusted(). */
	smp_store_release(&space->is_stale, false);
	WRITE_ONCE(space->wants_scan, false);
	space->exec_scanned = mm->exec_vm;
	kstrobe_ranges_put(old);
	announce(spaces, space, ranges);

	end = ktime_get_ns();
	space->next_scan = end + SCAN_REST * (end - start);
	return 0;
}

/* This never waits for mmap_lock, which a target can hold for as long as it likes. */
static bool try_scan(struct kstrobe_spaces *spaces, struct kstrobe_space *space)
{
	struct kstrobe_vmas_lock lock;
	int error;

	if (ktime_get_ns() < space->next_scan)
		return false;
	error = kstrobe_vmas_trylock(&lock, kstrobe_space_mm(space));
	if (error)
		return error == -ESRCH;
	error = scan(spaces, space);
	kstrobe_vmas_unlock(&lock);
	return !error;
}

bool kstrobe_spaces_scan_wanted(struct kstrobe_spaces *spaces)
{
	struct kstrobe_node *node, *ahead;
	bool done = true;

	lockdep_assert_held(spaces->lock);
	kstrobe_set_for_each(&spaces->set, node, ahead) {
		struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);

		if (READ_ONCE(space->wants_scan)) {
			done &= try_scan(spaces, space);
			cond_resched();
		}
	}
	return done;
}

/* A process that is missed for want of memory is found by its first sample. */
static void seed_process(struct kstrobe_spaces *spaces, struct task_struct *process, bool is_target)
{
	struct task_struct *thread;
	bool found = false;

	for_each_thread(process, thread) {
		struct kstrobe_space *space;

		task_lock(thread);
		found = thread->mm && !(thread->flags & PF_KTHREAD);
		space = found ? find(spaces, thread->mm) : NULL;
		if (found && !space) {
			space = kstrobe_alloc_atomic(sizeof(*space));
			space = publish_unknown(spaces, space, thread->mm, !is_target);
			if (space)
				WRITE_ONCE(space->wants_scan, true);
		}
		if (space && is_target)
			WRITE_ONCE(space->is_bystander, false);
		task_unlock(thread);
		if (found)
			break;
	}
}

void kstrobe_spaces_seed(struct kstrobe_spaces *spaces)
{
	struct task_struct *task;
	int try;

	rcu_read_lock();
	for_each_process(task) {
		bool is_target = kstrobe_target_covers(spaces->targets, task);

		if (is_target || spaces->follows_all)
			seed_process(spaces, task, is_target);
	}
	rcu_read_unlock();

	/* What is still busy after this is left to the worker. */
	for (try = 0; try < SEED_TRIES && !kstrobe_spaces_scan_wanted(spaces); try++)
		usleep_range(500, 1000);
}

void kstrobe_spaces_follow_all(struct kstrobe_spaces *spaces)
{
	WRITE_ONCE(spaces->follows_all, true);
	kstrobe_spaces_seed(spaces);
}

int kstrobe_space_scan_own(struct kstrobe_spaces *spaces)
{
	struct mm_struct *mm = current->mm;
	struct kstrobe_space *space = find(spaces, mm);
	int error;

	if (!space)
		space = publish_unknown(spaces, kstrobe_alloc(sizeof(*space)), mm, false);
	if (!space)
		return -ENOMEM;
	if (kstrobe_space_is_trusted(space) && !spaces->lacks_map_hooks)
		return 0;

	if (mmap_read_lock_killable(mm))
		return -EINTR;
	error = scan(spaces, space);
	mmap_read_unlock(mm);
	return error;
}

const struct kstrobe_ranges *kstrobe_space_list(struct kstrobe_spaces *spaces,
						struct kstrobe_space *space)
{
	return rcu_dereference_check(space->ranges, lockdep_is_held(spaces->lock));
}

static bool has_layers(struct kstrobe_spaces *spaces, struct kstrobe_space *space)
{
	const struct kstrobe_ranges *ranges = kstrobe_space_list(spaces, space);

	return ranges && ranges->layers;
}

/* munmap has no hook. An unmapping shows in exec_vm, and the scan lets go of the file. */
bool kstrobe_spaces_review(struct kstrobe_spaces *spaces)
{
	struct kstrobe_node *node, *ahead;
	bool wanted = false;

	lockdep_assert_held(spaces->lock);
	kstrobe_set_for_each(&spaces->set, node, ahead) {
		struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);
		struct mm_struct *mm = kstrobe_space_mm(space);

		if (!atomic_read(&mm->mm_users)) {
			release(spaces, space);
		} else if (READ_ONCE(space->is_stale) || READ_ONCE(space->wants_scan) ||
			   READ_ONCE(mm->exec_vm) != space->exec_scanned ||
			   has_layers(spaces, space) ||
			   (spaces->lacks_map_hooks && READ_ONCE(space->was_sampled))) {
			WRITE_ONCE(space->wants_scan, true);
			WRITE_ONCE(space->was_sampled, false);
			wanted = true;
		}
		cond_resched();
	}
	return wanted;
}

void kstrobe_spaces_set_map_hooks(struct kstrobe_spaces *spaces, bool are_running, bool have_missed)
{
	struct kstrobe_node *node, *ahead;

	lockdep_assert_held(spaces->lock);
	/*
	 * After a miss, or a change of state at some unknown time, any process's list may be wrong.
	 */
	if (have_missed || are_running == spaces->lacks_map_hooks) {
		kstrobe_set_for_each(&spaces->set, node, ahead)
			WRITE_ONCE(container_of(node, struct kstrobe_space, node)->is_stale, true);
	}
	WRITE_ONCE(spaces->lacks_map_hooks, !are_running);
	spaces->has_lacked_map_hooks |= !are_running;
}

/* Hooks */

/* Returns an entry for an mm that the current task has made, or NULL. */
static struct kstrobe_space *take_if_followed(struct kstrobe_spaces *spaces)
{
	bool is_target = kstrobe_target_followed(spaces->targets);
	struct kstrobe_space *space = NULL;

	if (is_target || READ_ONCE(spaces->follows_all))
		space = kstrobe_pool_take(&spaces->pool);
	if (space)
		space->is_bystander = !is_target;
	return space;
}

/* An mm that exec has just made has no code, so an empty list is the whole truth. */
static struct kstrobe_space *first_mapping(struct kstrobe_spaces *spaces, struct mm_struct *mm)
{
	struct kstrobe_space *space = mm == current->mm ? take_if_followed(spaces) : NULL;

	if (!space)
		return NULL;
	space->is_stale = !current->in_execve || mm->exec_vm;
	space->is_loading = current->in_execve && READ_ONCE(spaces->has_exec_hook);
	return publish(spaces, space, mm);
}

void kstrobe_space_mapped(struct kstrobe_spaces *spaces, struct kstrobe_placement placement)
{
	unsigned long pages = placement.size >> PAGE_SHIFT;
	struct mm_struct *mm = placement.vma->vm_mm;
	struct kstrobe_space *space = find(spaces, mm);
	struct kstrobe_ranges *ranges = NULL;

	if (!space)
		space = first_mapping(spaces, mm);
	if (!space)
		return;
	/* Some callers count the VMA in exec_vm before this, and some after. */
	if (!READ_ONCE(space->is_stale) && mm->exec_vm <= space->exec_limit + pages)
		ranges = kstrobe_ranges_extend(&spaces->lists, rcu_dereference_sched(space->ranges),
					       placement);
	if (!ranges) {
		mark_stale(spaces, space);
		return;
	}

	rcu_assign_pointer(space->ranges, ranges);
	/* Pairs with the acquire of exec_limit in kstrobe_space_is_trusted(). */
	smp_store_release(&space->exec_limit, mm->exec_vm + pages);
	announce(spaces, space, ranges);
	if (ranges->layers > TIDY_LAYERS)
		request_scan(spaces, space);
}

/* Code that grows could cover a library that has just been unmapped, and is still on the list. */
void kstrobe_space_growing(struct kstrobe_spaces *spaces, unsigned long address)
{
	struct kstrobe_space *space = find(spaces, current->mm);

	if (space && kstrobe_ranges_find(rcu_dereference_sched(space->ranges), address, address + 1))
		mark_stale(spaces, space);
}

/* This runs from a tracepoint, in task context. The child has not run yet. */
void kstrobe_space_fork(struct kstrobe_spaces *spaces, struct task_struct *child)
{
	struct kstrobe_space *parent, *space;
	struct kstrobe_ranges *ranges = NULL;

	if (!child->mm || !current->mm || child->mm == current->mm)
		return;
	space = take_if_followed(spaces);
	if (!space)
		return;

	parent = find(spaces, current->mm);
	/* Another thread may have changed the parent's mappings since they were copied. */
	if (parent && kstrobe_space_is_trusted(parent) && atomic_read(&current->mm->mm_users) == 1)
		ranges = rcu_dereference_sched(parent->ranges);
	if (ranges && !atomic_inc_not_zero(&ranges->refs))
		ranges = NULL;
	RCU_INIT_POINTER(space->ranges, ranges);
	space->is_stale = !ranges;
	space->exec_limit = child->mm->exec_vm;
	space->exec_scanned = child->mm->exec_vm;

	if (publish(spaces, space, child->mm) != space)
		kstrobe_ranges_put(ranges);
	else if (ranges)
		announce(spaces, space, ranges);
	else
		request_scan(spaces, space);
}

void kstrobe_space_exec(struct kstrobe_spaces *spaces)
{
	struct kstrobe_space *space = find(spaces, current->mm);

	if (space)
		WRITE_ONCE(space->is_loading, false);
}

/* Samples */

void kstrobe_space_request_scan(struct kstrobe_spaces *spaces)
{
	request_scan(spaces, find(spaces, current->mm));
}

int __kstrobe_space_ranges(struct kstrobe_spaces *spaces, const struct task_struct *task,
			   const struct kstrobe_space **found, const struct kstrobe_ranges **ranges)
{
	struct mm_struct *mm = current->mm;
	struct kstrobe_space *space = find(spaces, mm);

	/* The old program's registers mean nothing in the new one's memory. */
	if (unlikely(task->in_execve) && (!mm->end_code || (space && READ_ONCE(space->is_loading))))
		return KSTROBE_END_NO_USER_STACK;

	if (unlikely(!space))
		space = publish_unknown(spaces, kstrobe_pool_take(&spaces->pool), mm,
					READ_ONCE(spaces->follows_all));
	*ranges = space && kstrobe_space_is_trusted(space) ? rcu_dereference_sched(space->ranges) : NULL;
	if (unlikely(!*ranges)) {
		request_scan(spaces, space);
		return KSTROBE_END_MAPPINGS;
	}
	if (unlikely(READ_ONCE(spaces->lacks_map_hooks)))
		WRITE_ONCE(space->was_sampled, true);
	*found = space;
	return 0;
}
