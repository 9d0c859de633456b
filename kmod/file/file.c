// SPDX-License-Identifier: GPL-2.0-only
/* Gives mapped files their ids, and forgets those that nothing maps any more. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/nsproxy.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "file/copy.h"
#include "file/file.h"
#include "file/name.h"
#include "file/special.h"
#include "file/table.h"
#include "file/watch.h"
#include "lib/alloc.h"

#define PRUNED		(-1)
#define MAX_PRUNE	4096U
/* The files that a prune spares take at most this share of the tables' budget, and this many bytes. */
#define SPARED_SHARE	32
#define SPARED_BYTES	SZ_2M

int kstrobe_files_init(struct kstrobe_files *files, struct mutex *lock,
		       const struct kstrobe_ioc_config *config, struct irq_work *wake_worker,
		       struct irq_work *wake_reader)
{
	files->lock = lock;
	files->config = config;
	files->wake_worker = wake_worker;

	files->wake_reader = wake_reader;
	if (kstrobe_specials_add(files))
		return -ENOMEM;
	atomic_set(&files->last_id, KSTROBE_FILE_VDSO);
	init_llist_head(&files->to_copy);
	kstrobe_pool_init(&files->pool, sizeof(struct kstrobe_file), wake_worker);
	return 0;
}

static void release(struct kref *refs)
{
	struct kstrobe_file *file = container_of(refs, struct kstrobe_file, refs);

	kstrobe_copy_drop(file);
	if (file->cred)
		put_cred(file->cred);
	if (!IS_ERR(file->name))
		kstrobe_free(file->name);
	kstrobe_free(file->place);
	kstrobe_free(file->code);
	kstrobe_free_rcu(&file->rcu);
}

void kstrobe_file_unref(struct kstrobe_file *file)
{
	kref_put(&file->refs, release);
}

static void forget(struct kstrobe_files *files, struct kstrobe_file *file)
{
	kstrobe_table_free(files, file);
	kstrobe_set_remove(&files->by_id, &file->by_id);
	if (!kstrobe_is_special(file->id)) {
		kstrobe_set_remove(&files->by_inode, &file->by_inode);
		atomic_dec(&files->count);
	}
	kstrobe_file_unref(file);
}

void kstrobe_files_deinit(struct kstrobe_files *files)
{
	struct kstrobe_node *node, *ahead;

	kstrobe_copies_cancel(files);
	kstrobe_set_for_each(&files->by_id, node, ahead)
		forget(files, container_of(node, struct kstrobe_file, by_id));
	kstrobe_pool_deinit(&files->pool);
}

void kstrobe_files_refill(struct kstrobe_files *files)
{
	kstrobe_pool_refill(&files->pool);
}

static struct kstrobe_file *get_known(struct kstrobe_files *files, struct inode *inode,
				      bool may_sleep)
{
	struct kstrobe_node *node = kstrobe_set_find(&files->by_inode, (unsigned long)inode);

	for (; node; node = kstrobe_set_search(&node->next, node->key)) {
		struct kstrobe_file *file = container_of(node, struct kstrobe_file, by_inode);

		if (kstrobe_version_is_current(&file->version, inode, may_sleep) &&
		    atomic_inc_unless_negative(&file->users))
			return file;
	}
	return NULL;
}

/* Two CPUs may both find a file new. It then has two ids, which does no harm. */
static struct kstrobe_file *get(struct kstrobe_files *files, const struct path *path,
				struct inode *inode, const struct cred *cred, bool may_sleep)
{
	struct kstrobe_file *file = get_known(files, inode, may_sleep);

	if (file)
		return file;
	/* Leave an id for each CPU that may be passing this test. */
	if (atomic_read(&files->count) >= files->config->max_files ||
	    atomic_read(&files->last_id) >= KSTROBE_FILE_VDSO_32 - 1 - nr_cpu_ids)
		return ERR_PTR(-ENFILE);
	file = may_sleep ? kstrobe_alloc(sizeof(*file)) : kstrobe_pool_take(&files->pool);
	if (!file)
		return ERR_PTR(-ENOMEM);

	atomic_set(&file->users, 1);
	kref_init(&file->refs);
	file->version = kstrobe_version_of(inode);
	file->version.is_unsettled = kstrobe_inode_unsettled_for(inode);
	file->cred = get_cred(cred);
	file->mount = path->mnt;
	/* In a hook, the current task is the one that maps the file. */
	if (!may_sleep && current->nsproxy)
		file->namespace = current->nsproxy->mnt_ns;

	atomic_inc(&files->count);
	file->id = atomic_inc_return(&files->last_id);
	file->by_id.key = file->id;
	file->by_inode.key = (unsigned long)inode;
	kstrobe_set_add(&files->by_id, &file->by_id);
	kstrobe_set_add(&files->by_inode, &file->by_inode);
	/* A name that is being changed may read as a mixture, but it always has its NUL, and RCU keeps it. */
	rcu_read_lock();
	kstrobe_watch_check(files, file, READ_ONCE(path->dentry->d_name.name));
	rcu_read_unlock();
	return file;
}

struct kstrobe_file *kstrobe_file_get(struct kstrobe_files *files, struct vm_area_struct *vma,
				      bool may_sleep)
{
	struct kstrobe_file *file = get(files, file_user_path(vma->vm_file),
					file_inode(vma->vm_file), vma->vm_file->f_cred, may_sleep);

	if (IS_ERR(file))
		return file;
	WRITE_ONCE(file->last_mapper, vma->vm_mm);
	if (may_sleep)
		kstrobe_name_now(file, file_user_path(vma->vm_file));
	else
		kstrobe_name_soon(file, vma);
	return file;
}

void kstrobe_file_put(struct kstrobe_file *file)
{
	WRITE_ONCE(file->last_used, ktime_get_mono_fast_ns());
	/* Pairs with the cmpxchg in claim(): whoever sees no user sees the time. */
	smp_mb__before_atomic();
	atomic_dec(&file->users);
}

struct kstrobe_file *kstrobe_file_find(struct kstrobe_files *files, u32 id)
{
	struct kstrobe_node *node = kstrobe_set_find(&files->by_id, id);

	lockdep_assert_held(files->lock);
	return node ? container_of(node, struct kstrobe_file, by_id) : NULL;
}

struct kstrobe_file *kstrobe_file_look_up(struct kstrobe_files *files, u32 id)
{
	struct kstrobe_file *file;

	if (mutex_lock_killable(files->lock))
		return ERR_PTR(-EINTR);
	file = kstrobe_file_find(files, id);
	if (file)
		kref_get(&file->refs);
	mutex_unlock(files->lock);
	return file ?: ERR_PTR(-ENOENT);
}

/* Returns the entry for @opened, with one of its refs. */
static struct kstrobe_file *add(struct kstrobe_files *files, const struct file *opened)
{
	struct kstrobe_file *file;

	if (mutex_lock_killable(files->lock))
		return ERR_PTR(-EINTR);
	/* On overlayfs, the file that will be mapped is the underlying one. */
	file = get(files, &opened->f_path, d_real_inode(opened->f_path.dentry), opened->f_cred,
		   true);
	if (!IS_ERR(file)) {
		kref_get(&file->refs);
		kstrobe_file_put(file);
	}
	mutex_unlock(files->lock);
	return file;
}

/* A later mapping would not trust an entry that was made just after a write. */
static void wait_until_settled(struct inode *inode)
{
	u64 nanoseconds = kstrobe_inode_unsettled_for(inode);

	if (nanoseconds)
		schedule_timeout_killable(nsecs_to_jiffies(nanoseconds) + 2);
}

int kstrobe_file_add(struct kstrobe_files *files, struct kstrobe_ioc_file_add *request)
{
	struct kstrobe_file *file = ERR_PTR(-EINVAL);
	struct file *opened = fget(request->fd);

	if (!opened)
		return -EBADF;
	if (S_ISREG(file_inode(opened)->i_mode)) {
		wait_until_settled(d_real_inode(opened->f_path.dentry));
		file = add(files, opened);
	}
	if (!IS_ERR(file)) {
		request->file_id = file->id;
		kstrobe_name_now(file, &opened->f_path);
		kstrobe_copy_if_fresh(file, &opened->f_path);
		kstrobe_file_unref(file);
	}
	fput(opened);
	return PTR_ERR_OR_ZERO(file);
}

/*
 * Marks a file that has been unused since @before as pruned, so that no hook can take it up again.
 */
static bool claim(struct kstrobe_file *file, u64 before)
{
	if (READ_ONCE(file->last_used) >= before || atomic_cmpxchg(&file->users, 0, PRUNED))
		return false;
	if (READ_ONCE(file->last_used) < before)
		return true;
	atomic_set(&file->users, 0);
	return false;
}

/* Spared files must never keep a new one from getting an id. */
static u64 room_to_spare(struct kstrobe_files *files, u32 flags)
{
	if (!(flags & KSTROBE_PRUNE_SPARE_INSTALLED) || atomic_read(&files->count) > files->config->max_files / 8)
		return 0;
	return min_t(u64, files->config->table_bytes / SPARED_SHARE, SPARED_BYTES);
}

/* Returns whether an unused file is worth keeping and fits in @room, which it then takes from. */
static bool spare(struct kstrobe_files *files, struct kstrobe_file *file, u64 *room)
{
	u64 size = sizeof(*file) + kstrobe_table_bytes(files, file);

	if (size > *room || !kstrobe_version_is_installed(&file->version) || kstrobe_copy_exists(file))
		return false;
	*room -= size;
	return true;
}

int kstrobe_files_prune(struct kstrobe_files *files, struct kstrobe_ioc_file_prune *request,
			s64 clock_offset)
{
	u32 max_ids = min(request->max_ids, MAX_PRUNE), count = 0, *ids;
	s64 before = min_t(u64, request->before, S64_MAX / 2) - clock_offset;
	void __user *to = u64_to_user_ptr(request->ids);
	struct kstrobe_node *node, *ahead;
	u64 room;
	int error;

	if (!max_ids)
		return -EINVAL;
	/* Fail on a bad pointer before forgetting anything. */
	if (clear_user(to, max_ids * sizeof(*ids)))
		return -EFAULT;
	ids = kstrobe_alloc(max_ids * sizeof(*ids));
	if (!ids)
		return -ENOMEM;
	error = mutex_lock_killable(files->lock);
	if (error)
		goto out;

	room = room_to_spare(files, request->flags);
	kstrobe_set_for_each(&files->by_id, node, ahead) {
		struct kstrobe_file *file = container_of(node, struct kstrobe_file, by_id);

		if (atomic_read(&file->users) || spare(files, file, &room))
			continue;
		if (count < max_ids && before > 0 && claim(file, before)) {
			ids[count++] = file->id;
			forget(files, file);
		}
		cond_resched();
	}
	mutex_unlock(files->lock);

	request->nr_ids = count;
	if (copy_to_user(to, ids, count * sizeof(*ids)))
		error = -EFAULT;
out:
	kstrobe_free(ids);
	return error;
}
