/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the reader of address spaces with generated code, and takes in their JVMs' layouts. */
#ifndef KSTROBE_JIT_H
#define KSTROBE_JIT_H

#include <linux/types.h>

#include "uapi/kstrobe.h"

struct kstrobe_ranges;
struct kstrobe_session;
struct kstrobe_space;

/* It belongs to one space, and never changes. */
struct kstrobe_jvm {
	struct rcu_head rcu;
	struct kstrobe_jvm_layout layout;
};

/* After @space has been given @ranges. Any context. */
void kstrobe_jit_notice(struct kstrobe_session *session, struct kstrobe_space *space,
			const struct kstrobe_ranges *ranges);

/* This takes the session's lock. */
int kstrobe_jit_describe(struct kstrobe_session *session, struct kstrobe_ioc_space *request);
/* This needs it. */
int kstrobe_jit_load(struct kstrobe_session *session, const struct kstrobe_ioc_jvm *request);

#endif
