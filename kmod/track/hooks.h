/* SPDX-License-Identifier: GPL-2.0-only */
/* The kprobes and tracepoints by which a session learns of mappings, forks and execs. */
#ifndef KSTROBE_TRACK_HOOKS_H
#define KSTROBE_TRACK_HOOKS_H

#include <linux/kprobes.h>

#include "track/space.h"

struct kstrobe_hook {
	struct kprobe probe;
	struct kstrobe_hooks *hooks;
};

enum kstrobe_hook_id {
	KSTROBE_HOOK_MAP,
	KSTROBE_HOOK_MOVE,
	KSTROBE_HOOK_RESIZE,
	KSTROBE_HOOK_TEST,	/* shows whether kprobes fire at all */
	KSTROBE_NR_HOOKS,
};

struct kstrobe_hooks {
	struct kstrobe_spaces *spaces;
	struct kstrobe_targets *targets;
	bool is_armed;			/* kstrobe_hooks_arm() has been called */
	bool has_kprobes;		/* the kprobes were registered */
	bool has_tracepoints;		/* the tracepoints were attached */
	bool has_test_fired;
	unsigned long missed;		/* the kprobes' missed hits, as of the last check */
	struct kstrobe_hook hook[KSTROBE_NR_HOOKS];
};

void kstrobe_hooks_init(struct kstrobe_hooks *hooks, struct kstrobe_spaces *spaces,
			struct kstrobe_targets *targets);

/* The rest needs the session's lock. */

/* Arms the hooks that the kernel has. The session does without the others. */
void kstrobe_hooks_arm(struct kstrobe_hooks *hooks);
void kstrobe_hooks_disarm(struct kstrobe_hooks *hooks);
/* Tells the spaces whether the kprobes still fire, and whether any hit was missed. */
void kstrobe_hooks_check(struct kstrobe_hooks *hooks);

#endif
