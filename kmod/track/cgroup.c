// SPDX-License-Identifier: GPL-2.0-only
/* Tells whether a task is in a cgroup that is a target. */
#include <linux/cgroup.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/uaccess.h>

#include "lib/alloc.h"
#include "track/cgroup.h"

/* The caller is in an RCU read section, which is all that keeps the node's cgroup. */
static int describe(struct kstrobe_cgroup *target, struct kernfs_node *node)
{
	struct cgroup *cgroup = rcu_dereference(*(struct cgroup __rcu __force **)&node->priv);

	if (!cgroup)
		return -ENOENT;
	target->hierarchy = cgroup->root->hierarchy_id;
	target->controller = ffs(cgroup->root->subsys_mask) - 1;
	target->level = cgroup->level;
	if (target->hierarchy && target->controller < 0 &&
	    !kstrobe_named_cgroup(task_css_set(current), target->hierarchy))
		return -EOPNOTSUPP;
	return 0;
}

static int fill(struct kstrobe_cgroup *target, struct inode *inode)
{
	unsigned long magic = inode->i_sb->s_magic;
	int error;

	if (!S_ISDIR(inode->i_mode) ||
	    (magic != CGROUP_SUPER_MAGIC && magic != CGROUP2_SUPER_MAGIC))
		return -ENOTDIR;
	target->length = kernfs_path(inode->i_private, target->path, PATH_MAX);
	if (target->length >= PATH_MAX)
		return -ENAMETOOLONG;

	rcu_read_lock();
	error = describe(target, inode->i_private);
	rcu_read_unlock();
	return error;
}

struct kstrobe_cgroup *kstrobe_cgroup_create(int fd)
{
	struct kstrobe_cgroup *target;
	struct file *directory = fget(fd);
	int error;

	if (!directory)
		return ERR_PTR(-EBADF);
	target = kstrobe_alloc(struct_size(target, path, PATH_MAX));
	error = target ? fill(target, file_inode(directory)) : -ENOMEM;
	fput(directory);
	if (!error)
		return target;
	kstrobe_free(target);
	return ERR_PTR(error);
}

static struct cgroup *cgroup_of(const struct kstrobe_cgroup *target, struct task_struct *task)
{
	struct css_set *set = rcu_dereference_raw(task->cgroups);
	struct cgroup *cgroup;

	if (!target->hierarchy)
		return set->dfl_cgrp;
	if (target->controller < 0)
		return kstrobe_named_cgroup(set, target->hierarchy);
	cgroup = set->subsys[target->controller]->cgroup;
	return cgroup->root->hierarchy_id == target->hierarchy ? cgroup : NULL;
}

/* A rename in v1 frees the old name at once, so the name is read as memory that may be gone. */
static bool is_named(struct cgroup *cgroup, const char *name, size_t length)
{
	char actual[NAME_MAX + 1];

	return length <= NAME_MAX &&
	       !copy_from_kernel_nofault(actual, (const char __force *)READ_ONCE(cgroup->kn->name),
					 length + 1) &&
	       !actual[length] && !memcmp(actual, name, length);
}

bool kstrobe_cgroup_holds(const struct kstrobe_cgroup *target, struct task_struct *task)
{
	struct cgroup *cgroup = cgroup_of(target, task);
	const char *end = target->path + target->length;

	if (!cgroup || cgroup->level < target->level)
		return false;
	while (cgroup->level > target->level)
		cgroup = cgroup_parent(cgroup);

	for (; cgroup->level; cgroup = cgroup_parent(cgroup)) {
		const char *name = end;

		while (name > target->path && name[-1] != '/')
			name--;
		if (name == target->path || !is_named(cgroup, name, end - name))
			return false;
		end = name - 1;
	}
	return true;
}
