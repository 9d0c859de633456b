/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds to a sample what the reader needs to finish its walk. */
#ifndef KSTROBE_SAMPLE_DEFER_H
#define KSTROBE_SAMPLE_DEFER_H

#include "sample/cpu.h"
#include "track/ranges.h"
#include "unwind/runtime/jit/fingerprint.h"

static inline u32 kstrobe_defer_max_copy(u32 config_flags, u32 stack_copy)
{
	return config_flags & KSTROBE_CONFIG_DEFER_JIT ? KSTROBE_WHOLE_STACK_COPY(stack_copy) : stack_copy;
}

/* Returns the most bytes that deferring adds to a sample. */
static inline u32 kstrobe_defer_max_size(const struct kstrobe_ioc_config *config)
{
	u32 copy = kstrobe_defer_max_copy(config->flags, config->stack_copy);

	if (config->flags & KSTROBE_CONFIG_DEFER_JIT)
		copy += KSTROBE_FINGERPRINTS_SIZE;
	return sizeof(struct kstrobe_deferred) +
	       KSTROBE_MAX_LISTED_RANGES * sizeof(struct kstrobe_range) +
	       KSTROBE_MAX_HIJACKS * sizeof(struct kstrobe_hijack) +
	       (config->max_depth + 1) * sizeof(struct kstrobe_anchored_frame) + copy;
}

/*
 * Starts the deferred part after the frames of @sample, and leaves @lists_size bytes at its
 * hijacks_offset for the walk to save itself in. Returns NULL if the ring cannot spare the space.
 */
struct kstrobe_deferred *kstrobe_defer_begin(const struct kstrobe_sampler *sampler,
					     const struct kstrobe_cpu *cpu,
					     struct task_struct *task,
					     struct kstrobe_sample *sample, u32 lists_size);
/* Copies the stack after the @lists_size bytes that the walk has used. Page faults are disabled. */
void kstrobe_defer_end(const struct kstrobe_cpu *cpu, struct kstrobe_sample *sample,
		       struct kstrobe_deferred *deferred, u32 lists_size);

#endif
