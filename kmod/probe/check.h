/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Arms probes that only count their hits, by which a user checks the kernel. They need no hook,
 * target or ring. They belong in this module, and not in the self-test's companion, because they
 * have to be registered and refused by the very code that a recording uses.
 */
#ifndef KSTROBE_PROBE_CHECK_H
#define KSTROBE_PROBE_CHECK_H

#include <linux/list.h>
#include <linux/mutex.h>

#include "uapi/kstrobe.h"

/* A check lasts until kstrobe_checks_deinit(). */
struct kstrobe_checks {
	struct mutex lock;	/* protects the rest */
	struct list_head list;
	struct list_head kprobes, uprobes;
	unsigned int count;
};

void kstrobe_checks_init(struct kstrobe_checks *checks);
void kstrobe_checks_deinit(struct kstrobe_checks *checks);

/* These serve KSTROBE_IOC_CHECK_ARM and KSTROBE_IOC_CHECK_READ. */
int kstrobe_check_arm(struct kstrobe_checks *checks, struct kstrobe_ioc_check_arm *request);
int kstrobe_check_read(struct kstrobe_checks *checks, struct kstrobe_ioc_check_read *request);

#endif
