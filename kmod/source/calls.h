/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notes the calls that each thread has open, and when it entered them. The kernel's own uretprobes keep no
 * data for a call, and KSTROBE_SOURCE_OUTERMOST has to know of the calls around one.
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
/* Returns whether a call that begins at @sp is made inside one that has been entered. */
bool kstrobe_call_is_nested(struct kstrobe_calls *calls, unsigned long sp);
/* Returns the duration, or KSTROBE_DURATION_UNKNOWN. */
u64 kstrobe_call_leave(struct kstrobe_calls *calls, u16 source, unsigned long sp);

#endif
