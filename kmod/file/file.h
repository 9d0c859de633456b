/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives mapped files their ids.
 *
 * An entry holds no reference to its file. Any reference would change what the target's own calls
 * do: it would keep a lock, write access, a deleted file's blocks or a mount alive. The code in
 * access/ finds the file again whenever the reader wants its contents.
 */
#ifndef KSTROBE_FILE_FILE_H
#define KSTROBE_FILE_FILE_H

#include <linux/kref.h>
#include <linux/mm_types.h>
#include <linux/mutex.h>
#include <linux/path.h>

#include "file/version.h"
#include "lib/pool.h"
#include "lib/set.h"
#include "uapi/kstrobe.h"

struct kstrobe_file {
	struct rcu_head rcu;
	u32 id;

	/* These belong to table.c. */
	bool was_table_missed;	/* a walk has needed the table, and found none */
	struct kstrobe_table __rcu *table;
	struct kstrobe_interpreter *interpreter;	/* NULL until it is set, once */

	/*
	 * This counts the ranges that map the file. The entry outlives them until a prune makes it
	 * -1.
	 */
	atomic_t users;
	u64 last_used;		/* when a range last let go of it */
	/* These keep the structure. The set has one until the prune, and so has each proxy. */
	struct kref refs;

	struct kstrobe_node by_id;
	struct kstrobe_node by_inode;
	struct kstrobe_version version;
	/*
	 * These are the credentials of the first opener. A user's FUSE mount turns root away, and
	 * NFS may.
	 */
	const struct cred *cred;

	/* These say where to look for the file. They may dangle, and are only ever compared. */
	const struct mm_struct *last_mapper;
	const struct vfsmount *mount;
	const struct mnt_namespace *namespace;

	/* These belong to name.c. */
	char *name;
	struct {
		struct mm_struct *mm;	/* held by mmgrab() while the entry is queued, or else NULL */
		unsigned long address;
		struct llist_node link;
	} naming;

	struct kstrobe_place *place;	/* This belongs to place.c, and is NULL until it is set, once. */

	/* These belong to copy.c. */
	u32 was_sampled;	/* a walk has passed through the file */
	atomic_t nr_readers;	/* the proxies that are open */
	struct kstrobe_copy *copy;
	struct llist_node to_copy;

	void *code;		/* This belongs to special.c. */
	bool is_pending;	/* This belongs to watch.c: the reader has yet to be told of the file. */
};

#define KSTROBE_NR_SPECIALS 4

/* A session's files. */
struct kstrobe_files {
	struct mutex *lock;		/* the session's; it serializes removals and tables */
	const struct kstrobe_ioc_config *config;
	struct irq_work *wake_worker;

	struct irq_work *wake_reader;
	atomic_t count;
	atomic_t last_id;

	/* These belong to table.c. */
	unsigned int table_epoch;	/* changes when a table goes, whose rules may be cached */
	u64 table_bytes;

	/* This belongs to copy.c. */
	struct llist_head to_copy;

	/* These belong to special.c. */
	struct kstrobe_file *specials[KSTROBE_NR_SPECIALS];
	u32 own_vdso;			/* the id of the one that the opener has, or zero */

	/* These belong to watch.c. The names do not change once a hook can run. */
	struct kstrobe_ioc_file_watch watched[KSTROBE_MAX_WATCHED_NAMES];
	unsigned int nr_watched;
	u32 has_pending;		/* some file may be pending */

	struct kstrobe_set by_id;
	struct kstrobe_set by_inode;
	struct kstrobe_pool pool;
};

int kstrobe_files_init(struct kstrobe_files *files, struct mutex *lock,
		       const struct kstrobe_ioc_config *config, struct irq_work *wake_worker,
		       struct irq_work *wake_reader);
/* The caller holds the lock, and no range is left. */
void kstrobe_files_deinit(struct kstrobe_files *files);
/* Refills the pool from which hooks take entries. */
void kstrobe_files_refill(struct kstrobe_files *files);

/*
 * Returns the entry for the regular file that @vma maps, with a user added; -ENFILE at the limit,
 * or -ENOMEM. Either @may_sleep and the lock is held, or the caller is a hook.
 */
struct kstrobe_file *kstrobe_file_get(struct kstrobe_files *files, struct vm_area_struct *vma,
				      bool may_sleep);
/* Drops a user. Any context may call this. */
void kstrobe_file_put(struct kstrobe_file *file);

/* Returns the entry with @id, or NULL. The caller holds the lock. */
struct kstrobe_file *kstrobe_file_find(struct kstrobe_files *files, u32 id);
/* Takes the lock, and returns the entry with one of its refs, or -ENOENT or -EINTR. */
struct kstrobe_file *kstrobe_file_look_up(struct kstrobe_files *files, u32 id);
/* Drops one of @file->refs. This may sleep. */
void kstrobe_file_unref(struct kstrobe_file *file);

/* These serve KSTROBE_IOC_FILE_ADD and KSTROBE_IOC_FILE_PRUNE, and take the lock. */
int kstrobe_file_add(struct kstrobe_files *files, struct kstrobe_ioc_file_add *request);
/* @clock_offset is what the opener's CLOCK_MONOTONIC adds to the kernel's. */
int kstrobe_files_prune(struct kstrobe_files *files, struct kstrobe_ioc_file_prune *request,
			s64 clock_offset);

#endif
