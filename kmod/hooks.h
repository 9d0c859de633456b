/* SPDX-License-Identifier: GPL-2.0-only */
/* The kprobes and tracepoints by which a session learns of mappings, forks and execs. */
#ifndef KSTROBE_HOOKS_H
#define KSTROBE_HOOKS_H

#include <linux/kprobes.h>

struct kstrobe_session;

struct kstrobe_hook {
	struct kprobe probe;
	struct kstrobe_session *session;
};

enum { KSTROBE_HOOK_MAP, KSTROBE_HOOK_MOVE, KSTROBE_HOOK_RESIZE, KSTROBE_HOOK_CANARY, KSTROBE_NR_HOOKS };

struct kstrobe_hooks {
	bool armed;
	bool maps;		/* the kprobes are registered */
	bool tasks;		/* the tracepoints are */
	bool canary_sang;
	unsigned long missed;
	struct kstrobe_hook hook[KSTROBE_NR_HOOKS];
};

/* These need the session's lock. A hook that the kernel lacks is done without. */
void kstrobe_hooks_arm(struct kstrobe_session *session);
void kstrobe_hooks_disarm(struct kstrobe_session *session);
void kstrobe_hooks_check(struct kstrobe_session *session);

#endif
