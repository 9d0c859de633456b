/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives mapped files their ids.
 *
 * An entry holds no reference to its file. Any reference would change what the target's own calls
 * do: it would keep a lock, write access, a deleted file's blocks or a mount alive. The code in
 * access/ finds the file again whenever the reader wants its contents.
 */
#ifndef KSTROBE_FILE_H
#define KSTROBE_FILE_H

#include <linux/kref.h>
#include <linux/mm_types.h>
#include <linux/path.h>

#include "access/version.h"
#include "pool.h"
#include "set.h"
#include "uapi/kstrobe.h"

struct kstrobe_session;

struct kstrobe_file {
	struct rcu_head rcu;
	struct kstrobe_table __rcu *table;
	u32 id;
	bool missed;		/* a walk has wanted its table */
	u32 sampled;		/* a walk has passed through it */

	/* The ranges that map it. It outlives them until it is pruned, which makes this -1. */
	atomic_t users;
	u64 last_used;
	/* Keeps the structure. The session has one until the prune, and so has each proxy. */
	struct kref refs;
	atomic_t nr_proxies;

	struct kstrobe_node by_id;
	struct kstrobe_node by_inode;
	struct kstrobe_version version;
	/* Those of whoever first opened it. A user's FUSE mount turns root away, and NFS may. */
	const struct cred *cred;

	/* These say where to look for the file. They may dangle, and are only ever compared. */
	const struct mm_struct *last_mapper;
	const struct vfsmount *mount;
	const struct mnt_namespace *namespace;

	/* These belong to access/name.c. */
	char *name;
	struct {
		struct mm_struct *mm;	/* held by mmgrab() while the entry is queued, or else NULL */
		unsigned long address;
		struct llist_node link;
	} naming;

	/* These belong to access/copy.c. */
	struct kstrobe_copy *copy;
	struct llist_node to_copy;
};

struct kstrobe_files {
	struct kstrobe_file *vdso;
	atomic_t count;
	atomic_t last_id;
	struct kstrobe_set by_id;
	struct kstrobe_set by_inode;
	struct kstrobe_pool pool;
	struct llist_head to_copy;
};

int kstrobe_files_init(struct kstrobe_session *session);
void kstrobe_files_deinit(struct kstrobe_session *session);

/*
 * Returns the entry for the regular file that @vma maps, with a user added; -ENFILE at the limit,
 * or -ENOMEM. Either @may_sleep and the session's lock is held, or this is a hook.
 */
struct kstrobe_file *kstrobe_file_get(struct kstrobe_session *session, struct vm_area_struct *vma,
				      bool may_sleep);
void kstrobe_file_put(struct kstrobe_file *file);

/* Drops one of @file->refs. May sleep. */
void kstrobe_file_unref(struct kstrobe_file *file);

/* This needs the session's lock. */
struct kstrobe_file *kstrobe_file_find(struct kstrobe_session *session, u32 id);

/* These take it. */
int kstrobe_file_add(struct kstrobe_session *session, struct kstrobe_ioc_file_add *request);
int kstrobe_file_info(struct kstrobe_session *session, struct kstrobe_ioc_file_info *request);
/* Returns a new descriptor. */
int kstrobe_file_open(struct kstrobe_session *session, const struct kstrobe_ioc_file *request);
int kstrobe_files_prune(struct kstrobe_session *session, struct kstrobe_ioc_file_prune *request);

#endif
