/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notes when each thread entered the calls that uretprobes follow. The kernel keeps no data for
 * them.
 */
#ifndef KSTROBE_SOURCE_CALLS_H
#define KSTROBE_SOURCE_CALLS_H

#include <linux/types.h>

struct kstrobe_calls;

/* These need the session's lock. The last two take NULL. */
struct kstrobe_calls *kstrobe_calls_create(void);
void kstrobe_calls_destroy(struct kstrobe_calls *calls);
void kstrobe_calls_reap(struct kstrobe_calls *calls);

/* These are for the current task, where it may sleep. @sp is the caller's. */
void kstrobe_call_enter(struct kstrobe_calls *calls, u16 source, unsigned long sp);
/* Returns the duration, or KSTROBE_DURATION_UNKNOWN. */
u64 kstrobe_call_leave(struct kstrobe_calls *calls, u16 source, unsigned long sp);

#endif
