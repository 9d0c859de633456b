/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs the entries and the exits of the functions that a session's return sources probe. */
#ifndef KSTROBE_SOURCE_PAIRING_H
#define KSTROBE_SOURCE_PAIRING_H

#include "source/activations.h"
#include "source/breakpoints.h"
#include "source/source.h"

/* What the sources of one session share. The first of them starts and maintains it. */
struct kstrobe_returns {
	struct kstrobe_breakpoints breakpoints;
	struct kstrobe_activations *activations;
	const struct kstrobe_source *first;
	struct work_struct upkeep;
	atomic_t open;
};

/* Says that a breakpoint lies in a source's own function. */
struct kstrobe_own_point {
	struct list_head link;
	struct kstrobe_return_source *source;
	bool is_entry;
};

struct kstrobe_return_source {
	struct kstrobe_source source;
	struct kstrobe_returns *returns;
	const struct kstrobe_breakpoint *entry;
	struct kstrobe_own_point *points;
	int max_active;
	atomic_t open;
	atomic64_t entered, returned, unwatched, overflowed;
};

/* This is the handler of every breakpoint. */
int kstrobe_hook_breakpoint(struct uprobe_consumer *consumer, KSTROBE_UPROBE_REGS(regs));
/* Frees the calls of an activation that is over. */
void kstrobe_calls_discard(struct list_head *calls);

#endif
