/* SPDX-License-Identifier: GPL-2.0-only */
/* Registers kprobes and kretprobes alike, and takes many away in one go. */
#ifndef KSTROBE_PROBE_KPROBE_H
#define KSTROBE_PROBE_KPROBE_H

#include <linux/kprobes.h>

#include "probe/spec.h"

/* A probe starts out zeroed, but for its handlers and the size of a kretprobe's data. */
struct kstrobe_kprobe {
	struct kretprobe rp;	/* a plain kprobe uses only rp.kp */
	struct list_head link;
	bool is_return;
	bool holds_ftrace;
};

/*
 * Registers @probe, and leaves it disabled and on @list. Returns the kernel's verdict, or one of
 * ours: -EILSEQ, -ESTALE, -EBUSY for a post-handler where ftrace carries another probe,
 * -EOPNOTSUPP, -EDEADLK for a site that is unsafe, or -ESHUTDOWN if the probe needs ftrace and that
 * is switched off. After any of the last three, rp.kp.addr is the probe's address.
 */
int kstrobe_kprobe_register(struct kstrobe_kprobe *probe, const struct kstrobe_probe_spec *spec,
			    struct list_head *list);
void kstrobe_kprobe_unregister(struct kstrobe_kprobe *probe);
/* Empties @list. No handler is running afterwards. */
void kstrobe_kprobes_unregister(struct list_head *list);

/*
 * Returns the address of an unregistered probe if ftrace would carry it, or else NULL. With an
 * address, it also sets any @is_taken to whether there is a probe at that address already.
 */
void *kstrobe_kprobe_ftrace_site(const struct kprobe *wanted, bool *is_taken);
/* Finds the address of "function" or "module:function". */
int kstrobe_kprobe_look_up(const char *symbol, u64 *address);

#endif
