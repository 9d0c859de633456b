/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in cgroups, and a task's cgroup in a v1 hierarchy with no controller. */
#ifndef KSTROBE_COMPAT_CGROUP_H
#define KSTROBE_COMPAT_CGROUP_H

#include <linux/cgroup.h>
#include <linux/uaccess.h>

#define KSTROBE_MAX_HIERARCHIES 64

#if !defined(KSTROBE_HAS_cgroup_id) && defined(KSTROBE_HAS_KERNFS_ID_UNION)
#define cgroup_id(cgroup) ((cgroup)->kn->id.id)
#elif !defined(KSTROBE_HAS_cgroup_id)
#define cgroup_id(cgroup) ((cgroup)->kn->ino)
#endif

#ifndef KSTROBE_HAS_cgroup_parent
#define cgroup_parent(child) container_of((child)->self.parent, struct cgroup, self)
#endif

#ifdef KSTROBE_HAS_CSS_SET_REFCOUNT
#define kstrobe_css_set_users(set) refcount_read(&(set)->refcount)
#else
#define kstrobe_css_set_users(set) atomic_read(&(set)->refcount)
#endif

/* No kernel exports a way to that cgroup. This is the layout of its private cgrp_cset_link. */
struct kstrobe_cgroup_link {
	struct cgroup *cgroup;
	struct css_set *set;
	struct list_head by_cgroup;
	struct list_head by_set;
};

/*
 * A dying set frees its links at once, and the layout is not promised. So each link is
 * copied as memory that may be gone, and is believed only if it names the set and the
 * set still lives afterwards. Its cgroup then lasts for the RCU read section.
 */
static inline struct cgroup *kstrobe_named_cgroup(struct css_set *set, int hierarchy)
{
	struct list_head *next = READ_ONCE(set->cgrp_links.next);
	struct kstrobe_cgroup_link link;
	int i;

	for (i = 0; i < KSTROBE_MAX_HIERARCHIES && next != &set->cgrp_links; i++) {
		if (copy_from_kernel_nofault(&link, container_of(next, typeof(link), by_set),
					     sizeof(link)))
			break;
		/*
		 * Pairs with the last decrement in put_css_set_locked(), which comes before its
		 * links are freed.
		 */
		smp_rmb();
		if (link.set != set || !kstrobe_css_set_users(set))
			break;
		if (link.cgroup->root->hierarchy_id == hierarchy)
			return link.cgroup;
		next = link.by_set.next;
	}
	return NULL;
}

#endif
