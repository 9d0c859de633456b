/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the open calls of a session's targets, by their position on a stack. All of this may sleep.
 */
#ifndef KSTROBE_SOURCE_ACTIVATIONS_H
#define KSTROBE_SOURCE_ACTIVATIONS_H

#include <linux/list.h>
#include <linux/types.h>

/* Names a call within the current process. It names no thread, since coroutines change theirs. */
struct kstrobe_call_key {
	unsigned long goroutine;	/* 0 outside Go */
	unsigned long sp;		/* at the entry; in a goroutine, its depth in the stack */
	unsigned long return_address;
};

/*
 * A call, with the calls that have taken its place by tail calls. They all return at once. A
 * handler takes it out of the table to work on it, so only the table itself needs locks.
 */
struct kstrobe_activation {
	struct hlist_node link;
	struct kstrobe_call_key key;
	struct pid *process;		/* held */
	u64 exec_id;
	const struct task_struct *thread;	/* the last thread that ran it; only ever compared */
	u64 stalled;			/* nanoseconds for which we have held that thread up */

	/* The rest belongs to pairing.c. */
	struct list_head calls;		/* the newest first */
	const struct kstrobe_breakpoint *first_entry, *entry;
	loff_t target;			/* of the last direct jump out of the newest call */
	u32 saved_at_entry, all_at_entry, all_at_jump;	/* digests of its registers */
	u32 frame_at_jump;		/* a digest of its caller's frame */
	bool jumped;			/* the newest call may have left its function */
	bool jumped_anywhere;		/* it may have done so for a place other than @target */
	bool loops;			/* it may be on its way back to its entry */
	bool watched;			/* its return address has been asked for */
	bool is_outermost;		/* one of its calls is of a source that has that flag */
};

struct kstrobe_activations;

/* @discard frees the calls of an activation that will never return. */
struct kstrobe_activations *kstrobe_activations_create(void (*discard)(struct list_head *calls));
/* The caller has made sure that no handler is running. */
void kstrobe_activations_destroy(struct kstrobe_activations *table);
/* Discards the activations whose process has exited, or runs another program. */
void kstrobe_activations_reap(struct kstrobe_activations *table);

/* The rest is for the current task. An activation that it gets is in no table. */

struct kstrobe_activation *kstrobe_activation_create(const struct kstrobe_call_key *key);
void kstrobe_activation_destroy(struct kstrobe_activations *table,
				struct kstrobe_activation *activation);
struct kstrobe_activation *kstrobe_activation_take(struct kstrobe_activations *table,
						   const struct kstrobe_call_key *key);
void kstrobe_activation_put(struct kstrobe_activations *table,
			    struct kstrobe_activation *activation);
/* Discards the activations whose return address a new call at @key has overwritten. */
void kstrobe_activations_supersede(struct kstrobe_activations *table,
				   const struct kstrobe_call_key *key);
/* Notes a delay in all the activations that the task has open. This visits the whole table. */
void kstrobe_activations_stall(struct kstrobe_activations *table, u64 nanoseconds);

#endif
