/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the unwinder on a user stack in the current address space. */
#ifndef KSTROBE_SAMPLE_WALK_H
#define KSTROBE_SAMPLE_WALK_H

#include "lib/hit.h"
#include "sample/cpu.h"

/*
 * Completes @sample, which is the ring's next record and has its kernel frames.
 * Returns true if the reader is wanted at once. The caller holds the CPU's guard.
 */
bool kstrobe_walk_user(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
		       const struct kstrobe_hit *hit, struct kstrobe_sample *sample);

#endif
