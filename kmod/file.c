// SPDX-License-Identifier: GPL-2.0-only
/* Gives mapped files their ids, and answers the reader's requests about them. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/nsproxy.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "access/copy.h"
#include "access/locate.h"
#include "access/name.h"
#include "access/proxy.h"
#include "access/read.h"
#include "alloc.h"
#include "file.h"
#include "session.h"
#include "table.h"

#define PRUNED		(-1)
#define MAX_PRUNE	4096U

int kstrobe_files_init(struct kstrobe_session *session)
{
	struct kstrobe_files *files = &session->files;

	files->vdso = kstrobe_alloc(sizeof(*files->vdso));
	if (!files->vdso)
		return -ENOMEM;
	files->vdso->id = KSTROBE_FILE_VDSO;
	files->vdso->by_id.key = KSTROBE_FILE_VDSO;
	atomic_set(&files->vdso->users, 1);
	kref_init(&files->vdso->refs);
	files->vdso->sampled = true;
	kstrobe_set_add(&files->by_id, &files->vdso->by_id);

	atomic_set(&files->last_id, KSTROBE_FILE_VDSO);
	init_llist_head(&files->to_copy);
	kstrobe_pool_init(&files->pool, sizeof(struct kstrobe_file), &session->worker.kick);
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
	kstrobe_free_rcu(&file->rcu);
}

void kstrobe_file_unref(struct kstrobe_file *file)
{
	kref_put(&file->refs, release);
}

static void forget(struct kstrobe_session *session, struct kstrobe_file *file)
{
	struct kstrobe_files *files = &session->files;

	kstrobe_table_free(session, file);
	kstrobe_set_remove(&files->by_id, &file->by_id);
	if (file != files->vdso) {
		kstrobe_set_remove(&files->by_inode, &file->by_inode);
		atomic_dec(&files->count);
	}
	kstrobe_file_unref(file);
}

void kstrobe_files_deinit(struct kstrobe_session *session)
{
	struct kstrobe_node *node, *ahead;

	kstrobe_copies_cancel(session);
	kstrobe_set_for_each(&session->files.by_id, node, ahead)
		forget(session, container_of(node, struct kstrobe_file, by_id));
	kstrobe_pool_deinit(&session->files.pool);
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
static struct kstrobe_file *get(struct kstrobe_session *session, const struct path *path,
				struct inode *inode, const struct cred *cred, bool may_sleep)
{
	struct kstrobe_files *files = &session->files;
	struct kstrobe_file *file = get_known(files, inode, may_sleep);

	if (file)
		return file;
	/* Leave an id for each CPU that may be passing this test. */
	if (atomic_read(&files->count) >= session->config.max_files ||
	    atomic_read(&files->last_id) >= KSTROBE_FILE_ID_MAX - nr_cpu_ids)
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
	return file;
}

struct kstrobe_file *kstrobe_file_get(struct kstrobe_session *session, struct vm_area_struct *vma,
				      bool may_sleep)
{
	struct kstrobe_file *file = get(session, file_user_path(vma->vm_file),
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
	/* Pairs with claim(): whoever sees no user sees the time. */
	smp_mb__before_atomic();
	atomic_dec(&file->users);
}

struct kstrobe_file *kstrobe_file_find(struct kstrobe_session *session, u32 id)
{
	struct kstrobe_node *node = kstrobe_set_find(&session->files.by_id, id);

	lockdep_assert_held(&session->lock);
	return node ? container_of(node, struct kstrobe_file, by_id) : NULL;
}

/* Returns the entry with one of its refs, for use without the session's lock. */
static struct kstrobe_file *look_up(struct kstrobe_session *session, u32 id)
{
	int error = kstrobe_session_lock(session, KSTROBE_ANY_STATE);
	struct kstrobe_file *file;

	if (error)
		return ERR_PTR(error);
	file = kstrobe_file_find(session, id);
	if (file)
		kref_get(&file->refs);
	mutex_unlock(&session->lock);
	return file ?: ERR_PTR(-ENOENT);
}

/* Returns the entry with one of its refs. */
static struct kstrobe_file *add(struct kstrobe_session *session, const struct file *opened)
{
	int error = kstrobe_session_lock(session, KSTROBE_ANY_STATE);
	struct kstrobe_file *file;

	if (error)
		return ERR_PTR(error);
	/* On overlayfs, the file that will be mapped is the underlying one. */
	file = get(session, &opened->f_path, d_real_inode(opened->f_path.dentry), opened->f_cred, true);
	if (!IS_ERR(file)) {
		kref_get(&file->refs);
		kstrobe_file_put(file);
	}
	mutex_unlock(&session->lock);
	return file;
}

/* A later mapping would not trust an entry that was made just after a write. */
static void wait_until_settled(struct inode *inode)
{
	u64 nanoseconds = kstrobe_inode_unsettled_for(inode);

	if (nanoseconds)
		schedule_timeout_killable(nsecs_to_jiffies(nanoseconds) + 2);
}

int kstrobe_file_add(struct kstrobe_session *session, struct kstrobe_ioc_file_add *request)
{
	struct kstrobe_file *file = ERR_PTR(-EINVAL);
	struct file *opened = fget(request->fd);

	if (!opened)
		return -EBADF;
	if (S_ISREG(file_inode(opened)->i_mode)) {
		wait_until_settled(d_real_inode(opened->f_path.dentry));
		file = add(session, opened);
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

/* @data points to a buffer of PATH_MAX bytes, and is left pointing to the name or an error. */
static void print_path(const struct path *path, void *data)
{
	char **name = data;

	*name = d_path(path, *name, PATH_MAX);
}

/* Returns a place in @buffer, which has PATH_MAX bytes, a string of @file's own, or an error. */
static const char *best_name(struct kstrobe_session *session, struct kstrobe_file *file,
			     char *buffer)
{
	char *name = buffer;

	if (file == session->files.vdso)
		return "[vdso]";
	if (!kstrobe_locate_mapped(session, file, print_path, &name))
		return name;
	return kstrobe_name_get(file) ?: ERR_PTR(-ESTALE);
}

static int copy_name(struct kstrobe_session *session, struct kstrobe_file *file, char __user *to,
		     size_t room)
{
	char *buffer = kstrobe_alloc(PATH_MAX);
	const char *name;
	int error = 0;

	if (!buffer)
		return -ENOMEM;
	name = best_name(session, file, buffer);
	if (IS_ERR(name))
		error = PTR_ERR(name);
	else if (strlen(name) >= room)
		error = -ENAMETOOLONG;
	else if (copy_to_user(to, name, strlen(name) + 1))
		error = -EFAULT;
	kstrobe_free(buffer);
	return error;
}

int kstrobe_file_info(struct kstrobe_session *session, struct kstrobe_ioc_file_info *request)
{
	struct kstrobe_file *file = look_up(session, request->file_id);
	int error = 0;

	if (IS_ERR(file))
		return PTR_ERR(file);
	request->state = (atomic_read(&file->users) > 0 ? KSTROBE_FILE_MAPPED : 0) |
			 (rcu_access_pointer(file->table) ? KSTROBE_FILE_HAS_TABLE : 0);
	if (request->path_size)
		error = copy_name(session, file, u64_to_user_ptr(request->path),
				  request->path_size);
	kstrobe_file_unref(file);
	return error;
}

static void get_path(const struct path *path, void *to)
{
	*(struct path *)to = *path;
	path_get(path);
}

static struct file *open_proxy(struct kstrobe_session *session, struct kstrobe_file *file)
{
	int error = kstrobe_copy_exists(file) ? 0 : kstrobe_locate(session, file, NULL, NULL);

	if (error)
		return ERR_PTR(error == -ENOENT ? -ESTALE : error);
	return kstrobe_proxy_open(session, file);
}

/* Of a file that has gone, only a proxy can show the copy. */
static struct file *open_real(struct kstrobe_session *session, struct kstrobe_file *file)
{
	struct file *opened;
	struct path path;
	int error = kstrobe_locate(session, file, get_path, &path);

	if (error == -ENOENT)
		return kstrobe_copy_exists(file) ? kstrobe_proxy_open(session, file) : ERR_PTR(-ESTALE);
	if (error)
		return ERR_PTR(error);
	opened = kstrobe_open_path(&path);
	path_put(&path);
	return opened;
}

int kstrobe_file_open(struct kstrobe_session *session, const struct kstrobe_ioc_file *request)
{
	struct kstrobe_file *file = look_up(session, request->file_id);
	struct file *opened;
	int fd;

	if (IS_ERR(file))
		return PTR_ERR(file);
	if (file == session->files.vdso)
		opened = ERR_PTR(-ENXIO);
	else if (request->flags & KSTROBE_FILE_OPEN_PROXY)
		opened = open_proxy(session, file);
	else
		opened = open_real(session, file);
	kstrobe_file_unref(file);
	if (IS_ERR(opened))
		return PTR_ERR(opened);

	fd = get_unused_fd_flags(O_CLOEXEC);
	if (fd < 0)
		fput(opened);
	else
		fd_install(fd, opened);
	return fd;
}

/* Once this succeeds, no hook can take the file up again. */
static bool claim(struct kstrobe_file *file, u64 before)
{
	if (READ_ONCE(file->last_used) >= before || atomic_cmpxchg(&file->users, 0, PRUNED))
		return false;
	if (READ_ONCE(file->last_used) < before)
		return true;
	atomic_set(&file->users, 0);
	return false;
}

int kstrobe_files_prune(struct kstrobe_session *session, struct kstrobe_ioc_file_prune *request)
{
	u32 room = min(request->max_ids, MAX_PRUNE), count = 0, *ids;
	s64 before = min_t(u64, request->before, S64_MAX / 2) - session->clock_offset;
	void __user *to = u64_to_user_ptr(request->ids);
	struct kstrobe_node *node, *ahead;
	int error;

	if (!room)
		return -EINVAL;
	/* Fail on a bad pointer before forgetting anything. */
	if (clear_user(to, room * sizeof(*ids)))
		return -EFAULT;
	ids = kstrobe_alloc(room * sizeof(*ids));
	if (!ids)
		return -ENOMEM;
	error = kstrobe_session_lock(session, KSTROBE_ANY_STATE);
	if (error)
		goto out;

	kstrobe_set_for_each(&session->files.by_id, node, ahead) {
		struct kstrobe_file *file = container_of(node, struct kstrobe_file, by_id);

		if (count < room && before > 0 && claim(file, before)) {
			ids[count++] = file->id;
			forget(session, file);
		}
		cond_resched();
	}
	mutex_unlock(&session->lock);

	request->nr_ids = count;
	if (copy_to_user(to, ids, count * sizeof(*ids)))
		error = -EFAULT;
out:
	kstrobe_free(ids);
	return error;
}
