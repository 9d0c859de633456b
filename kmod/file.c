// SPDX-License-Identifier: GPL-2.0-only
/* Gives mapped files their ids, and pins them so that the reader can open them. */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "alloc.h"
#include "file.h"
#include "session.h"
#include "table.h"

#define PRUNED		(-1)
#define MAX_PRUNE	4096U

/* Its type depends on the kernel. */
#define NANOSECONDS(time) ({ __auto_type at = (time); (u64)at.tv_sec * NSEC_PER_SEC + at.tv_nsec; })

static struct kstrobe_version read_version(struct inode *inode)
{
	return (struct kstrobe_version) {
		.size = i_size_read(inode),
		.modified = NANOSECONDS(inode_get_mtime(inode)),
		.changed = NANOSECONDS(inode_get_ctime(inode)),
		.links = inode->i_nlink,
	};
}

/*
 * A copy can keep the size and the modification time, but not the change time. That
 * also moves when a file is deleted or renamed over, which the count of links shows.
 */
static bool same_contents(const struct kstrobe_version *a, const struct kstrobe_version *b)
{
	return a->size == b->size && a->modified == b->modified &&
	       (a->changed == b->changed || a->links != b->links);
}

/* On overlayfs, the file that is mapped is the underlying one. */
static struct inode *real_inode(const struct path *path)
{
	return d_real_inode(path->dentry);
}

int kstrobe_files_init(struct kstrobe_session *session)
{
	struct kstrobe_files *files = &session->files;

	files->vdso = kstrobe_alloc(sizeof(*files->vdso));
	if (!files->vdso)
		return -ENOMEM;
	files->vdso->id = KSTROBE_FILE_VDSO;
	files->vdso->by_id.key = KSTROBE_FILE_VDSO;
	atomic_set(&files->vdso->users, 1);
	kstrobe_set_add(&files->by_id, &files->vdso->by_id);

	atomic_set(&files->last_id, KSTROBE_FILE_VDSO);
	init_llist_head(&files->unsettled);
	kstrobe_pins_init(&files->pins);
	kstrobe_pool_init(&files->pool, sizeof(struct kstrobe_file), &session->worker.kick);
	return 0;
}

static void forget(struct kstrobe_session *session, struct kstrobe_file *file)
{
	struct kstrobe_files *files = &session->files;

	kstrobe_table_free(session, file);
	kstrobe_set_remove(&files->by_id, &file->by_id);
	if (file != files->vdso) {
		kstrobe_set_remove(&files->by_inode, &file->by_inode);
		kstrobe_pin_put(&file->pin);
		atomic_dec(&files->count);
	}
	kstrobe_free_rcu(&file->rcu);
}

void kstrobe_files_deinit(struct kstrobe_session *session)
{
	struct kstrobe_node *node, *ahead;

	kstrobe_files_settle(session);
	kstrobe_set_for_each(&session->files.by_id, node, ahead)
		forget(session, container_of(node, struct kstrobe_file, by_id));
	kstrobe_pool_deinit(&session->files.pool);
}

static struct kstrobe_file *get_known(struct kstrobe_files *files, struct inode *inode,
				      const struct kstrobe_version *version)
{
	struct kstrobe_node *node = kstrobe_set_find(&files->by_inode, (unsigned long)inode);

	for (; node; node = kstrobe_set_search(&node->next, node->key)) {
		struct kstrobe_file *file = container_of(node, struct kstrobe_file, by_inode);

		if (same_contents(&file->version, version) &&
		    file->version.changed == version->changed &&
		    atomic_inc_unless_negative(&file->users))
			return file;
	}
	return NULL;
}

/* Two CPUs may both find a file new. It then has two ids, which does no harm. */
static struct kstrobe_file *get(struct kstrobe_session *session, struct file *mapped,
				struct inode *inode, bool may_sleep)
{
	struct kstrobe_version version = read_version(inode);
	struct kstrobe_files *files = &session->files;
	struct kstrobe_file *file = get_known(files, inode, &version);

	if (file)
		return file;
	/* Leave an id for each CPU that may be passing this test. */
	if (atomic_read(&files->count) >= session->config.max_files ||
	    atomic_read(&files->last_id) >= KSTROBE_FILE_ID_MAX - nr_cpu_ids)
		return ERR_PTR(-ENFILE);
	file = may_sleep ? kstrobe_alloc(sizeof(*file)) : kstrobe_pool_take(&files->pool);
	if (!file)
		return ERR_PTR(-ENOMEM);

	atomic_inc(&files->count);
	/* One user is the caller, and one the list of unsettled files. */
	atomic_set(&file->users, 2);
	file->id = atomic_inc_return(&files->last_id);
	file->version = version;
	file->held = get_file(mapped);
	file->by_id.key = file->id;
	file->by_inode.key = (unsigned long)inode;
	kstrobe_set_add(&files->by_id, &file->by_id);
	kstrobe_set_add(&files->by_inode, &file->by_inode);
	if (llist_add(&file->unsettled, &files->unsettled) && !may_sleep)
		irq_work_queue(&session->worker.kick);
	return file;
}

struct kstrobe_file *kstrobe_file_get(struct kstrobe_session *session, struct file *mapped,
				      bool may_sleep)
{
	return get(session, mapped, file_inode(mapped), may_sleep);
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

void kstrobe_files_settle(struct kstrobe_session *session)
{
	struct kstrobe_file *file, *next;

	lockdep_assert_held(&session->lock);
	llist_for_each_entry_safe(file, next, llist_del_all(&session->files.unsettled), unsettled) {
		kstrobe_pin_get(&session->files.pins, &file->pin, file_user_path(file->held));
		fput(file->held);
		file->held = NULL;
		kstrobe_file_put(file);
	}
}

int kstrobe_file_add(struct kstrobe_session *session, struct kstrobe_ioc_file_add *request)
{
	struct file *opened = fget(request->fd);
	struct kstrobe_file *file;
	int error = -EINVAL;

	if (!opened)
		return -EBADF;
	if (S_ISREG(file_inode(opened)->i_mode))
		error = kstrobe_session_lock(session, KSTROBE_ANY_STATE);
	if (!error) {
		file = get(session, opened, real_inode(&opened->f_path), true);
		error = PTR_ERR_OR_ZERO(file);
		if (!error) {
			request->file_id = file->id;
			kstrobe_file_put(file);
		}
		kstrobe_files_settle(session);
		mutex_unlock(&session->lock);
	}
	fput(opened);
	return error;
}

/* What can be used of a file without the session's lock. The vDSO has no path. */
struct snapshot {
	struct path path;
	const char *name;	/* may be an error */
	struct kstrobe_version version;
	unsigned long inode;
	u32 state;
};

/* @buffer is for the name, and has PATH_MAX bytes. It may be NULL. */
static int take_snapshot(struct kstrobe_session *session, u32 id, char *buffer,
			 struct snapshot *snapshot)
{
	int error = kstrobe_session_lock(session, KSTROBE_ANY_STATE);
	struct kstrobe_file *file;
	struct kstrobe_pin pin;

	if (error)
		return error;
	kstrobe_files_settle(session);
	file = kstrobe_file_find(session, id);
	if (file) {
		pin = file->pin;
		if (file->held)
			pin.path = *file_user_path(file->held);
		snapshot->path = pin.path;
		path_get(&snapshot->path);
		snapshot->name = buffer && pin.path.dentry ? kstrobe_pin_name(&pin, buffer) :
							     "[vdso]";
		snapshot->version = file->version;
		snapshot->inode = file->by_inode.key;
		snapshot->state = (atomic_read(&file->users) ? KSTROBE_FILE_MAPPED : 0) |
				  (rcu_access_pointer(file->table) ? KSTROBE_FILE_HAS_TABLE : 0);
	}
	mutex_unlock(&session->lock);
	return file ? 0 : -ENOENT;
}

static int copy_name(const char *name, char __user *to, size_t room)
{
	if (IS_ERR(name))
		return PTR_ERR(name);
	if (strlen(name) >= room)
		return -ENAMETOOLONG;
	return copy_to_user(to, name, strlen(name) + 1) ? -EFAULT : 0;
}

int kstrobe_file_info(struct kstrobe_session *session, struct kstrobe_ioc_file_info *request)
{
	char *buffer = request->path_size ? kstrobe_alloc(PATH_MAX) : NULL;
	struct snapshot snapshot;
	int error;

	if (request->path_size && !buffer)
		return -ENOMEM;
	error = take_snapshot(session, request->file_id, buffer, &snapshot);
	if (!error) {
		path_put(&snapshot.path);
		request->state = snapshot.state;
	}
	if (!error && buffer)
		error = copy_name(snapshot.name, u64_to_user_ptr(request->path),
				  request->path_size);
	kstrobe_free(buffer);
	return error;
}

static struct file *open_unchanged(const struct snapshot *snapshot)
{
	struct kstrobe_version version;
	struct file *opened;
	struct inode *inode;

	if (!snapshot->path.dentry)
		return ERR_PTR(-ENXIO);
	/* O_NONBLOCK: do not wait for the holder of a lease. */
	opened = dentry_open(&snapshot->path, O_RDONLY | O_LARGEFILE | O_NOATIME | O_NONBLOCK,
			     current_cred());
	if (IS_ERR(opened))
		return opened;

	inode = real_inode(&snapshot->path);
	version = read_version(inode);
	if ((unsigned long)inode == snapshot->inode && same_contents(&version, &snapshot->version))
		return opened;
	fput(opened);
	return ERR_PTR(-ESTALE);
}

/* Returns a new descriptor. */
int kstrobe_file_open(struct kstrobe_session *session, u32 id)
{
	struct snapshot snapshot;
	struct file *opened;
	int fd, error;

	error = take_snapshot(session, id, NULL, &snapshot);
	if (error)
		return error;
	opened = open_unchanged(&snapshot);
	path_put(&snapshot.path);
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

		if (count < room && claim(file, request->before)) {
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
