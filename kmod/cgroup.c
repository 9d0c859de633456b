// SPDX-License-Identifier: GPL-2.0-only
/* A cgroup as a target. */
#include <linux/cgroup.h>
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/uaccess.h>

#include "alloc.h"
#include "cgroup.h"

/* The cgroup is valid only within the read section. */
static int describe(struct kstrobe_cgroup *wanted, struct kernfs_node *node)
{
	struct cgroup *cgroup = rcu_dereference(*(struct cgroup __rcu __force **)&node->priv);

	if (!cgroup)
		return -ENOENT;
	wanted->hierarchy = cgroup->root->hierarchy_id;
	wanted->controller = ffs(cgroup->root->subsys_mask) - 1;
	wanted->level = cgroup->level;
	if (wanted->hierarchy && wanted->controller < 0 &&
	    !kstrobe_named_cgroup(task_css_set(current), wanted->hierarchy))
		return -EOPNOTSUPP;
	return 0;
}

static int fill(struct kstrobe_cgroup *wanted, struct inode *inode)
{
	unsigned long magic = inode->i_sb->s_magic;
	int error;

	if (!S_ISDIR(inode->i_mode) ||
	    (magic != CGROUP_SUPER_MAGIC && magic != CGROUP2_SUPER_MAGIC))
		return -ENOTDIR;
	wanted->length = kernfs_path(inode->i_private, wanted->path, PATH_MAX);
	if (wanted->length >= PATH_MAX)
		return -ENAMETOOLONG;

	rcu_read_lock();
	error = describe(wanted, inode->i_private);
	rcu_read_unlock();
	return error;
}

struct kstrobe_cgroup *kstrobe_cgroup_create(int fd)
{
	struct kstrobe_cgroup *wanted;
	struct file *directory = fget(fd);
	int error;

	if (!directory)
		return ERR_PTR(-EBADF);
	wanted = kstrobe_alloc(struct_size(wanted, path, PATH_MAX));
	error = wanted ? fill(wanted, file_inode(directory)) : -ENOMEM;
	fput(directory);
	if (!error)
		return wanted;
	kstrobe_free(wanted);
	return ERR_PTR(error);
}

static struct cgroup *cgroup_of(const struct kstrobe_cgroup *wanted, struct task_struct *task)
{
	struct css_set *set = rcu_dereference_raw(task->cgroups);
	struct cgroup *cgroup;

	if (!wanted->hierarchy)
		return set->dfl_cgrp;
	if (wanted->controller < 0)
		return kstrobe_named_cgroup(set, wanted->hierarchy);
	cgroup = set->subsys[wanted->controller]->cgroup;
	return cgroup->root->hierarchy_id == wanted->hierarchy ? cgroup : NULL;
}

/* A rename in v1 frees the old name at once, so it is read as memory that may be gone. */
static bool is_named(struct cgroup *cgroup, const char *name, size_t length)
{
	char actual[NAME_MAX + 1];

	return length <= NAME_MAX &&
	       !copy_from_kernel_nofault(actual, (const char __force *)READ_ONCE(cgroup->kn->name),
					 length + 1) &&
	       !actual[length] && !memcmp(actual, name, length);
}

bool kstrobe_cgroup_holds(const struct kstrobe_cgroup *wanted, struct task_struct *task)
{
	struct cgroup *cgroup = cgroup_of(wanted, task);
	const char *end = wanted->path + wanted->length;

	if (!cgroup || cgroup->level < wanted->level)
		return false;
	while (cgroup->level > wanted->level)
		cgroup = cgroup_parent(cgroup);

	for (; cgroup->level; cgroup = cgroup_parent(cgroup)) {
		const char *name = end;

		while (name > wanted->path && name[-1] != '/')
			name--;
		if (name == wanted->path || !is_named(cgroup, name, end - name))
			return false;
		end = name - 1;
	}
	return true;
}
