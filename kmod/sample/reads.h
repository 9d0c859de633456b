/* SPDX-License-Identifier: GPL-2.0-only */
/* Defines the reads of unwind/step.h, for the current mm. Page faults are disabled. */
#ifndef KSTROBE_SAMPLE_READS_H
#define KSTROBE_SAMPLE_READS_H

#include <linux/uaccess.h>

#include "arch/arch.h"
#include "sample/cpu.h"
#include "sample/resident.h"
#include "unwind/step.h"

static __always_inline struct kstrobe_user_walk *user_of(struct kstrobe_walk *walk)
{
	return container_of(walk, struct kstrobe_user_walk, walk);
}

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	return likely(!user_of(walk)->avoids_faults) && kstrobe_arch_user_open();
}

static __always_inline u64 kstrobe_stack_confine(u64 address)
{
	return (__force u64)kstrobe_arch_user_pointer(address);
}

/* @address lies less than 4,088 bytes above one that has been confined. */
static __always_inline bool kstrobe_stack_read_confined(struct kstrobe_walk *walk, u64 address, u32 size,
							u64 *value)
{
	return kstrobe_get_user_unchecked(value, (const void __user *)address, size);
}

/* This is like the one above, for a value that cannot be zero. */
static __always_inline u64 kstrobe_stack_read_or_zero(struct kstrobe_walk *walk, u64 address, u32 size)
{
	return kstrobe_get_user_or_zero((const void __user *)address, size);
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, u64 address, u32 size,
					       u64 *value)
{
	return kstrobe_stack_read_confined(walk, kstrobe_stack_confine(address), size, value);
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
	kstrobe_arch_user_close();
}

struct kstrobe_reread {
	u64 value;
	bool is_read;
};

/* This gives its result by value, which spares each caller a variable in memory and a canary. */
static noinline __maybe_unused struct kstrobe_reread reread(struct kstrobe_walk *walk, u64 address, u32 size)
{
	u64 word = 0;

	if (!kstrobe_resident_read(&word, address, size))
		return (struct kstrobe_reread) { };
	/* The older frames of this stack would fault too, and a fault costs far more than such a read. */
	user_of(walk)->avoids_faults = true;
	return (struct kstrobe_reread) { .value = word, .is_read = true };
}

static __always_inline int kstrobe_stack_retry(struct kstrobe_walk *walk, u64 address, u32 size, u64 *value)
{
	struct kstrobe_reread result = reread(walk, address, size);

	if (!result.is_read)
		return KSTROBE_END_UNREADABLE;
	*value = result.value;
	return KSTROBE_WALK_ON;
}

#endif
