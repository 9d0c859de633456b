/* SPDX-License-Identifier: GPL-2.0-only */
/* A uprobe's hold on its file, and its registration. */
#ifndef KSTROBE_PROBE_UPROBE_H
#define KSTROBE_PROBE_UPROBE_H

#include <linux/path.h>
#include <linux/uprobes.h>

#include "probe/spot.h"

struct kstrobe_uprobe {
	struct uprobe_consumer consumer;	/* the owner sets the handlers and the filter */
	struct path path;
	struct inode *inode;
	loff_t offset;
	struct uprobe *handle;
	bool registered;
};

void kstrobe_uprobe_init(struct kstrobe_uprobe *probe, const struct kstrobe_spot *spot);
/* It unregisters the probe if need be. */
void kstrobe_uprobe_deinit(struct kstrobe_uprobe *probe);

int kstrobe_uprobe_register(struct kstrobe_uprobe *probe);
/* No handler is running afterwards. It is no error if the probe is not registered. */
void kstrobe_uprobe_unregister(struct kstrobe_uprobe *probe);

/* The kernel's verdict on the instruction, for an ioctl. */
int kstrobe_uprobe_try(const struct kstrobe_spot *spot);

#endif
