/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives mapped files their ids, and pins them so that the reader can open them. */
#ifndef KSTROBE_FILE_H
#define KSTROBE_FILE_H

#include <linux/fs.h>

#include "pin.h"
#include "pool.h"
#include "set.h"
#include "uapi/kstrobe.h"

struct kstrobe_session;

/* What tells a file from the one that was written over it. */
struct kstrobe_version {
	loff_t size;
	s64 modified;
	s64 changed;
	unsigned int links;
};

struct kstrobe_file {
	struct rcu_head rcu;
	struct kstrobe_table __rcu *table;
	u32 id;
	bool missed;		/* a walk has wanted its table */

	/* The ranges that map it. It outlives them until it is pruned, which makes this -1. */
	atomic_t users;
	u64 last_used;

	struct kstrobe_node by_id;
	struct kstrobe_node by_inode;
	struct kstrobe_version version;

	/*
	 * A hook can take a reference only on the struct file, but that keeps the
	 * target's locks and write access alive. So the worker swaps it for a pin.
	 */
	struct file *held;
	struct llist_node unsettled;
	struct kstrobe_pin pin;
};

struct kstrobe_files {
	struct kstrobe_file *vdso;
	atomic_t count;
	atomic_t last_id;
	struct llist_head unsettled;
	struct kstrobe_set by_id;
	struct kstrobe_set by_inode;
	struct kstrobe_pool pool;
	struct kstrobe_pins pins;
};

int kstrobe_files_init(struct kstrobe_session *session);
void kstrobe_files_deinit(struct kstrobe_session *session);

/*
 * Returns the entry for a regular file, with a user added; -ENFILE at the limit,
 * or -ENOMEM. Either @may_sleep and the session's lock is held, or this is a hook.
 */
struct kstrobe_file *kstrobe_file_get(struct kstrobe_session *session, struct file *mapped,
				      bool may_sleep);
void kstrobe_file_put(struct kstrobe_file *file);

/* These need the session's lock. */
struct kstrobe_file *kstrobe_file_find(struct kstrobe_session *session, u32 id);
void kstrobe_files_settle(struct kstrobe_session *session);

/* These take it. */
int kstrobe_file_add(struct kstrobe_session *session, struct kstrobe_ioc_file_add *request);
int kstrobe_file_info(struct kstrobe_session *session, struct kstrobe_ioc_file_info *request);
int kstrobe_file_open(struct kstrobe_session *session, u32 id);
int kstrobe_files_prune(struct kstrobe_session *session, struct kstrobe_ioc_file_prune *request);

#endif
