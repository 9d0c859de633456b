/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds to a sample what the reader needs to finish its walk. */
#ifndef KSTROBE_DEFER_H
#define KSTROBE_DEFER_H

#include "uapi/kstrobe.h"
#include "unwind/hijack.h"

struct kstrobe_ring;

/* Where a walk stands. */
struct kstrobe_unfinished {
	struct task_struct *task;
	const struct kstrobe_regs *regs;
	const struct kstrobe_ranges *ranges;
	struct kstrobe_hijacks hijacks;
	bool has_jit;
};

/* What it adds at most. */
u32 kstrobe_defer_max_size(const struct kstrobe_ioc_config *config);

/*
 * Returns KSTROBE_END_DEFERRED, or KSTROBE_END_DEFER_LIMIT if the ring cannot
 * spare the room. Any context, under the CPU's guard, with page faults disabled.
 */
int kstrobe_defer(const struct kstrobe_ioc_config *config, const struct kstrobe_ring *ring,
		  struct kstrobe_sample *sample, const struct kstrobe_unfinished *walk);

#endif
