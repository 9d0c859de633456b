/* SPDX-License-Identifier: GPL-2.0-only */
/* Has what the readers of each machine's instructions share. */
#ifndef KSTROBE_UNWIND_HOTSPOT_CODE_H
#define KSTROBE_UNWIND_HOTSPOT_CODE_H

#include "../../opcodes.h"
#include "memory.h"

/*
 * HotSpot's frames end with the caller's frame pointer and the return address, on either machine.
 */
#define KSTROBE_JVM_RECORD_RA	8
#define KSTROBE_JVM_RECORD_SIZE	16

/* A search for saves and restores of registers reads at most this many instructions. */
#define KSTROBE_JVM_MAX_SAVES 64

#define KSTROBE_JVM_MAX_FRAME_WORDS	(1 << 20)

/* As in struct kstrobe_regs, a return address has had one subtracted. */
struct kstrobe_jvm_frame {
	__u64 pc, sp, fp;
};

/* Says how much of a compiled frame exists. */
struct kstrobe_jvm_partial {
	__u32 depth;		/* from sp to the caller's */
	bool saved;		/* the frame record is in place, below the caller's sp */
};

/* Reads eight bytes of code from any address. */
static inline __u64 kstrobe_jvm_code(struct kstrobe_jvm_view *view, __u64 address)
{
	return kstrobe_memory_read_unaligned(view->memory, address);
}

/* Returns where the @size bytes of @code first occur in the @bytes from @address, or zero. */
static inline __u64 kstrobe_jvm_search(struct kstrobe_jvm_view *view, __u64 address, __u32 bytes,
				       __u32 code, __u32 size)
{
	__u32 count, last = 0;
	__u64 word = 0;

	for (count = 0; count < bytes; count++, word >>= 8) {
		if (count % 8 == 0)
			word = kstrobe_jvm_code(view, address + count);
		last = last >> 8 | (__u32)word << 24;
		if (count + 1 >= size && last >> (32 - 8 * size) == code)
			return address + count + 1 - size;
	}
	return 0;
}

#endif
