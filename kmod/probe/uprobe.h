/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers uprobes, and holds their files. */
#ifndef KSTROBE_PROBE_UPROBE_H
#define KSTROBE_PROBE_UPROBE_H

#include <linux/path.h>
#include <linux/uprobes.h>

#include "probe/spec.h"

struct kstrobe_uprobe {
	struct uprobe_consumer consumer;	/* the owner sets the handlers and the filter */
	struct list_head link;
	struct path path;
	struct inode *inode;
	loff_t offset;
	loff_t semaphore;			/* zero if it has none */
	loff_t size;				/* the file's size when the probe was made */
	u64 modified;				/* its modification time then, in nanoseconds */
	struct uprobe *handle;
	bool is_32_bit;
	bool registered;

	/* The kernel may still look at these after kstrobe_uprobes_try() has returned. */
	struct uprobe_consumer trial;
	struct mm_struct *trial_mm;

	/* This consumer wants no breakpoint, and only keeps the kernel's uprobe in being. */
	struct uprobe_consumer pin;
	struct uprobe *pin_handle;
	bool is_pinned;
};

/* Holds the file of @spec, and adds @probe to the end of @list. */
void kstrobe_uprobe_init(struct kstrobe_uprobe *probe, const struct kstrobe_probe_spec *spec,
			 struct list_head *list);
/*
 * Lets go of the file. The probe's list has been unregistered, or the kernel has refused the probe.
 */
void kstrobe_uprobe_deinit(struct kstrobe_uprobe *probe);

/* Fails with -EOPNOTSUPP if a probe would change what the instruction does. */
int kstrobe_uprobe_check(const struct kstrobe_probe_spec *spec, loff_t offset);
/*
 * Returns the kernel's verdict on the probes from @first to the end of @list, which are all in
 * @file.
 */
int kstrobe_uprobes_try(struct list_head *list, struct kstrobe_uprobe *first, struct file *file);

/* These three have a worker do the job, and wait for it. */
int kstrobe_uprobe_register(struct kstrobe_uprobe *probe);
int kstrobe_uprobes_register(struct list_head *list);
/* This also waits, once for the whole list, until no handler is running. */
void kstrobe_uprobes_unregister(struct list_head *list);

/* These are for a worker. After the second, handlers may run until uprobe_unregister_sync(). */
int kstrobe_uprobe_arm(struct kstrobe_uprobe *probe);
void kstrobe_uprobes_disarm(struct list_head *list);

/*
 * Returns whether the file has been written to since, so that its instructions may lie elsewhere.
 */
bool kstrobe_uprobe_is_stale(const struct kstrobe_uprobe *probe);

/*
 * Returns whether a breakpoint in @mm would be sound. This is for a filter, which the kernel asks
 * about each address space that maps the file: as the probe is armed, and as the file is mapped.
 */
bool kstrobe_uprobe_fits(const struct kstrobe_uprobe *probe, struct mm_struct *mm);

#endif
