/* SPDX-License-Identifier: GPL-2.0-only */
/* What the readers of each machine's instructions share. */
#ifndef KSTROBE_UNWIND_HOTSPOT_CODE_H
#define KSTROBE_UNWIND_HOTSPOT_CODE_H

#include "../opcodes.h"
#include "memory.h"

/* The most instructions that a look at saved registers takes in */
#define KSTROBE_JVM_MAX_SAVES 64

struct kstrobe_jvm_partial {
	__u32 depth;		/* from sp to the caller's */
	bool saved;		/* the frame record is in place, below the caller's sp */
};

/* Eight bytes of code from any address. */
static inline __u64 kstrobe_jvm_code(struct kstrobe_jvm_view *view, __u64 address)
{
	__u64 low = kstrobe_jvm_word(view, address & ~7ULL);
	__u32 shift = 8 * (address & 7);

	if (!shift)
		return low;
	return low >> shift | kstrobe_jvm_word(view, (address | 7) + 1) << (64 - shift);
}

#endif
