// SPDX-License-Identifier: GPL-2.0-only
/* Finds the file that an entry stands for, in a process that maps it or by its name. */
#include <linux/cred.h>
#include <linux/delay.h>
#include <linux/fs_struct.h>
#include <linux/namei.h>
#include <linux/nsproxy.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>

#include "access/locate.h"
#include "file/name.h"
#include "file/place.h"
#include "file/read.h"
#include "lib/vmas.h"
#include "track/ranges.h"

/* A target can hold its mmap_lock for as long as it likes, so the wait for that is bounded. */
#define BUSY_TRIES 1000

struct search {
	struct kstrobe_spaces *spaces;
	struct kstrobe_file *file;
	kstrobe_visit_t visit;
	void *data;
};

static int check_inode(const struct kstrobe_file *file, struct inode *inode)
{
	struct kstrobe_version found = kstrobe_version_of(inode);

	if (!kstrobe_same_inode(&found, &file->version))
		return -ENOENT;
	return kstrobe_inode_matches(inode, &file->version) ? 0 : -ESTALE;
}

/* On overlayfs, it is the real inode that has the contents. */
static int visit_if_right(const struct search *search, const struct path *path)
{
	int error = check_inode(search->file, d_real_inode(path->dentry));

	if (error)
		return error;
	kstrobe_name_now(search->file, path);
	if (search->visit)
		search->visit(path, search->data);
	return 0;
}

/* A deleted file gets a new entry while it is mapped, so this goes by the inode. */
static const struct kstrobe_code_range *find_code(const struct kstrobe_ranges *ranges,
						  const struct kstrobe_file *file)
{
	u32 i;

	for (; ranges; ranges = ranges->older) {
		for (i = 0; i < ranges->nr; i++) {
			const struct kstrobe_code_range *code = &ranges->code[i];

			if (code->file && kstrobe_same_inode(&code->file->version, &file->version))
				return code;
		}
	}
	return NULL;
}

/* Returns -EAGAIN if the space has the file but is busy. */
static int search_space(const struct search *search, struct kstrobe_node *node)
{
	struct kstrobe_space *space = container_of(node, struct kstrobe_space, node);
	const struct kstrobe_code_range *code;
	struct kstrobe_vmas_lock lock;
	struct vm_area_struct *vma;
	int error;

	code = find_code(kstrobe_space_list(search->spaces, space), search->file);
	if (!code)
		return -ENOENT;
	error = kstrobe_vmas_trylock(&lock, kstrobe_space_mm(space));
	if (error)
		return error == -ESRCH ? -ENOENT : error;
	vma = find_vma(lock.mm, code->start);
	error = -ENOENT;
	if (vma && vma->vm_file)
		error = visit_if_right(search, file_user_path(vma->vm_file));
	kstrobe_vmas_unlock(&lock);
	return error;
}

/* The process that mapped the file last nearly always has it, so @everywhere is seldom needed. */
static int search_spaces(const struct search *search, bool everywhere)
{
	unsigned long last_mapper = (unsigned long)READ_ONCE(search->file->last_mapper);
	struct kstrobe_set *set = &search->spaces->set;
	struct kstrobe_node *node;
	bool any_busy = false;
	int error = -ENOENT;

	if (mutex_lock_killable(search->spaces->lock))
		return -EINTR;
	node = everywhere ? kstrobe_set_next(set, NULL) : kstrobe_set_find(set, last_mapper);
	while (node && error == -ENOENT) {
		error = search_space(search, node);
		if (error == -EAGAIN) {
			any_busy = true;
			error = -ENOENT;
		}
		node = everywhere ? kstrobe_set_next(set, node) : NULL;
	}
	mutex_unlock(search->spaces->lock);
	return error == -ENOENT && any_busy ? -EAGAIN : error;
}

static int wait_for_any_space(const struct search *search)
{
	int try, error;

	for (try = 0; try < BUSY_TRIES; try++) {
		error = search_spaces(search, true);
		if (error != -EAGAIN)
			return error;
		if (fatal_signal_pending(current))
			return -EINTR;
		usleep_range(500, 1000);
	}
	return -ENOENT;
}

/* Returns whether a search has given an answer that no other search can improve on. */
static bool is_final(int error)
{
	return error != -ENOENT && error != -EAGAIN;
}

int kstrobe_locate_mapped(struct kstrobe_access *access, struct kstrobe_file *file,
			  kstrobe_visit_t visit, void *data)
{
	struct search search = {
		.spaces = access->spaces, .file = file, .visit = visit, .data = data,
	};
	int error = search_spaces(&search, false);

	return is_final(error) ? error : wait_for_any_space(&search);
}

/* Looks @name up from @root, and puts @root. */
static int search_below(const struct search *search, struct path *root, const char *name)
{
	struct path path;
	int error = vfs_path_lookup(root->dentry, root->mnt, name, 0, &path);

	if (error == -EACCES) {
		const struct cred *ours = override_creds(search->file->cred);

		error = vfs_path_lookup(root->dentry, root->mnt, name, 0, &path);
		revert_creds(ours);
	}
	path_put(root);
	if (error)
		return -ENOENT;
	error = visit_if_right(search, &path);
	path_put(&path);
	return error;
}

/*
 * Gets the root of the oldest process that has the file's view of the mounts: a container's init.
 */
static bool get_other_root(const struct kstrobe_file *file, struct path *root)
{
	struct task_struct *task;
	bool found = false;

	rcu_read_lock();
	for_each_process(task) {
		task_lock(task);
		found = task->fs && task->nsproxy && !(task->flags & PF_KTHREAD) &&
			(task->nsproxy->mnt_ns == file->namespace ||
			 READ_ONCE(task->fs->root.mnt) == file->mount);
		if (found)
			get_fs_root(task->fs, root);
		task_unlock(task);
		if (found)
			break;
	}
	rcu_read_unlock();
	return found;
}

static int search_by_name(const struct search *search)
{
	const char *name = kstrobe_name_get(search->file);
	struct path root;
	int error;

	if (IS_ERR_OR_NULL(name))
		return -ENOENT;
	get_fs_root(current->fs, &root);
	error = search_below(search, &root, name);
	if (error == -ENOENT && get_other_root(search->file, &root))
		error = search_below(search, &root, name);
	return error;
}

static int search_further(const struct search *search)
{
	int error = search_by_name(search);

	return is_final(error) ? error : wait_for_any_space(search);
}

int kstrobe_locate(struct kstrobe_access *access, struct kstrobe_file *file,
		   kstrobe_visit_t visit, void *data)
{
	struct search search = {
		.spaces = access->spaces, .file = file, .visit = visit, .data = data,
	};
	int error = search_spaces(&search, false);

	return is_final(error) ? error : search_further(&search);
}

struct wanted_range {
	const struct kstrobe_file *file;
	void *to;		/* NULL if the file is only to be found */
	loff_t from;
	size_t size;
	struct kstrobe_hold hold;
	int error;
};

static void hold_by_path(const struct path *path, void *data)
{
	struct wanted_range *range = data;

	if (range->to)
		kstrobe_hold_range(&range->hold, path, range->from, range->size);
}

static int read_held(struct wanted_range *range)
{
	return range->to ? kstrobe_hold_read(&range->hold, range->file, range->to, range->from, range->size) : 0;
}

/* The hold must not outlast this call, since the search goes on to lock other superblocks. */
static void read_by_inode(struct inode *inode, void *data)
{
	struct wanted_range *range = data;

	range->error = check_inode(range->file, inode);
	if (range->error || !range->to)
		return;
	if (kstrobe_hold_inode_range(&range->hold, inode, range->from, range->size))
		range->error = read_held(range);
	else
		range->error = -ENOENT;
}

int kstrobe_locate_and_read(struct kstrobe_access *access, struct kstrobe_file *file, void *to, loff_t from, size_t size)
{
	struct wanted_range range = { .file = file, .to = to, .from = from, .size = size, .error = -ENOENT };
	struct search search = { .spaces = access->spaces, .file = file, .visit = hold_by_path, .data = &range };
	int error = search_spaces(&search, false);

	if (!is_final(error)) {
		kstrobe_place_visit(file, read_by_inode, &range);
		if (is_final(range.error))
			return range.error;
		error = search_further(&search);
	}
	return error ? error : read_held(&range);
}
