/* SPDX-License-Identifier: GPL-2.0-only */
/* A uprobe's hold on its file, and its registration. */
#ifndef KSTROBE_PROBE_UPROBE_H
#define KSTROBE_PROBE_UPROBE_H

#include <linux/path.h>
#include <linux/uprobes.h>

#include "probe/spot.h"

struct kstrobe_session;

struct kstrobe_uprobe {
	struct uprobe_consumer consumer;	/* the owner sets the handlers and the filter */
	struct list_head link;
	struct path path;
	struct inode *inode;
	loff_t offset;
	loff_t size;				/* of the file, when the probe was placed */
	u64 modified;				/* likewise, in nanoseconds */
	struct uprobe *handle;
	bool registered;

	/* The kernel may still look at these after kstrobe_uprobes_try() has returned. */
	struct uprobe_consumer trial;
	struct mm_struct *trial_mm;
};

/* Adds it to the end of @list. */
void kstrobe_uprobe_init(struct kstrobe_uprobe *probe, const struct kstrobe_spot *spot,
			 struct list_head *list);
/* Its list has been unregistered, or else the kernel has refused it. This lets go of the file. */
void kstrobe_uprobe_deinit(struct kstrobe_uprobe *probe);

/* Fails with -EOPNOTSUPP if a probe would change what the instruction does. */
int kstrobe_uprobe_check(struct file *file, loff_t offset);
/* The kernel's verdict on the probes from @first to the end of @list, which are all in @file. */
int kstrobe_uprobes_try(struct list_head *list, struct kstrobe_uprobe *first, struct file *file);

/* These have a worker do the job, and wait for it. */
int kstrobe_uprobe_register(struct kstrobe_uprobe *probe);
int kstrobe_uprobes_register(struct list_head *list);
/* No handler is running afterwards. The list shares one wait for that. */
void kstrobe_uprobes_unregister(struct list_head *list);

/* These are for a worker. After the second, handlers may run until uprobe_unregister_sync(). */
int kstrobe_uprobe_arm(struct kstrobe_uprobe *probe);
void kstrobe_uprobes_disarm(struct list_head *list);

/* Whether the file has been written to since, so that its instructions may lie elsewhere. */
bool kstrobe_uprobe_is_stale(const struct kstrobe_uprobe *probe);

/*
 * These are for a filter, which the kernel asks about each address space that maps the file: as
 * the probe comes, and as the file is mapped. The first says whether a breakpoint would be sound.
 */
bool kstrobe_uprobe_fits(const struct kstrobe_uprobe *probe, struct mm_struct *mm);
bool kstrobe_uprobe_is_target(struct kstrobe_session *session, struct mm_struct *mm);

#endif
