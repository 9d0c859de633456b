/* SPDX-License-Identifier: GPL-2.0-only */
/* A uprobe's hold on its file, and its registration. */
#ifndef KSTROBE_PROBE_UPROBE_H
#define KSTROBE_PROBE_UPROBE_H

#include <linux/path.h>
#include <linux/uprobes.h>

#include "probe/spot.h"

struct kstrobe_uprobe {
	struct uprobe_consumer consumer;	/* the owner sets the handlers and the filter */
	struct list_head link;
	struct path path;
	struct inode *inode;
	loff_t offset;
	struct uprobe *handle;
	bool registered;

	/* The kernel may still look at these after kstrobe_uprobe_try() has returned. */
	struct uprobe_consumer trial;
	struct mm_struct *trial_mm;
};

/* Adds it to @list. */
void kstrobe_uprobe_init(struct kstrobe_uprobe *probe, const struct kstrobe_spot *spot,
			 struct list_head *list);
/* Its list has been unregistered, or else the kernel has refused it. */
void kstrobe_uprobe_deinit(struct kstrobe_uprobe *probe);

/* The kernel's verdict on the instruction, for an ioctl. */
int kstrobe_uprobe_try(struct kstrobe_uprobe *probe, const struct kstrobe_spot *spot);
int kstrobe_uprobe_register(struct kstrobe_uprobe *probe);
/* No handler is running afterwards. The list shares one wait for that. */
void kstrobe_uprobes_unregister(struct list_head *list);

#endif
