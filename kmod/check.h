/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes that only count, for checking the kernel. They need no hook, target or ring. */
#ifndef KSTROBE_CHECK_H
#define KSTROBE_CHECK_H

#include <linux/list.h>

#include "uapi/kstrobe.h"

struct kstrobe_session;

/* They last until the session is closed. */
struct kstrobe_checks {
	struct list_head list;
	struct list_head kprobes, uprobes;
	unsigned int count;
};

void kstrobe_checks_init(struct kstrobe_checks *checks);
void kstrobe_checks_deinit(struct kstrobe_checks *checks);

/* These take the session's lock. */
int kstrobe_check_arm(struct kstrobe_session *session, struct kstrobe_ioc_check_arm *request);
int kstrobe_check_read(struct kstrobe_session *session, struct kstrobe_ioc_check_read *request);

#endif
