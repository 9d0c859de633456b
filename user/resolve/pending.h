/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds samples, in runs, until their stacks have names. Meanwhile those stacks are nodes of the stack tree. */
#ifndef KSTROBE_RESOLVE_PENDING_H
#define KSTROBE_RESOLVE_PENDING_H

#include "profile/run.h"
#include "resolve/stack_names.h"

struct kstrobe_pending_run {
	struct kstrobe_profile_sample shared;
	size_t first_item;	/* It ends where the next run starts. */
};

/* A zeroed one is empty. Whatever is appended to @items and @values joins the last run. */
struct kstrobe_pending {
	DECLARE_ARRAY(struct kstrobe_pending_run, runs);
	DECLARE_ARRAY(struct kstrobe_run_item, items);
	DECLARE_ARRAY(uint64_t, values);
};

/* Leaves it empty. */
void kstrobe_pending_deinit(struct kstrobe_pending *pending);

/* Returns 0 or -ENOMEM. */
int kstrobe_pending_add(struct kstrobe_pending *pending, const struct kstrobe_profile_sample *sample, const uint64_t *values);

/* Takes samples whose stacks are the profile's. Returns 0 or a negative errno. */
typedef int (*kstrobe_take_run_fn)(void *context, const struct kstrobe_sample_run *run);

/*
 * Hands over the samples whose stacks can be named by now, and keeps the others. Returns 0 or the first error. A
 * sample that has given an error is not kept.
 */
int kstrobe_pending_pass_on(struct kstrobe_pending *pending, struct kstrobe_stack_names *names, kstrobe_take_run_fn take,
			    void *context);

#endif
