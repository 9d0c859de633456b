/* SPDX-License-Identifier: GPL-2.0-only */
/* Defines the state of a walk. */
#ifndef KSTROBE_UNWIND_STATE_H
#define KSTROBE_UNWIND_STATE_H

#include "cache.h"
#include "machine.h"

/* A function that can return an enum kstrobe_end returns this when the walk goes on. */
#define KSTROBE_WALK_ON		0
/* A runtime returns this for code that it cannot cross. */
#define KSTROBE_WALK_DECLINED	(-1)

/* This flag of struct kstrobe_regs stays within a walk. The registers are those of a saved context. */
#define KSTROBE_REGS_FROM_CONTEXT	(1U << 31)

/* What the kernel knows about a thread and its signals. */
enum kstrobe_signal_state {
	KSTROBE_SIGNAL_UNKNOWN,
	KSTROBE_SIGNAL_AT_HANDLER,	/* the pc is the handler of the signal that the first argument names */
	KSTROBE_SIGNAL_RETURNING,	/* the thread is in rt_sigreturn */
	KSTROBE_SIGNAL_RETURNING_PLAIN,	/* it is in sigreturn, which only 32-bit programs have */
};

/* The warm loop crosses at most this many frames in one run. */
#define KSTROBE_MAX_RUN 64
/*
 * A walk adds this many rules to the cache, and crosses further new frames without that. So a deep stack
 * that is all new keeps interrupts off for half as long, and does not push the others out of the cache.
 */
#define KSTROBE_MAX_FILLS 32
/* After this many new frames, the stack must be a recursion. Its frames will come again, so they are added. */
#define KSTROBE_MAX_COLD 512

/* The budget for listing a script's frames, and again for describing them. */
#define KSTROBE_SCRIPT_READS 8192

/* The state of the runtimes' reader, which is in runtime/memory.h. */
struct kstrobe_memory {
	__u32 budget;		/* the reads that are left */
	__u32 nr_failed;	/* this goes up at each read that gives zero for want of the real value */
};

struct kstrobe_walk {
	struct kstrobe_regs regs;
	/*
	 * Each of these is zero, or the address at which a callee saved the register. It then
	 * overrides @regs. Most saved registers are never needed, and so are never read.
	 */
	__u64 fp_slot, bx_slot;
	__u64 thread_pointer;	/* the register that leads to thread-local storage, or zero */
	/*
	 * Frames are stored at @next, up to @limit. A frame that takes two words moves @limit too.
	 */
	__u64 *next, *limit;
	struct kstrobe_rule_cache *cache;
	__u64 tag;		/* below KSTROBE_TAG_END; walks share one only if they have the same ranges and tables */
	bool by_frame_pointers;
	bool defers_jit;	/* the walk ends with KSTROBE_END_DEFERRED at an unknown JIT's code */
	bool runs_script;	/* the thread has frames of a script */
	__u32 nr_new;		/* how many frames the walk has met that were not in the cache */

	/* These two lists have what the walk has yet to pass, innermost first. */
	__u32 nr_hijacks, nr_anchored;
	const struct kstrobe_hijack *hijacks;
	const struct kstrobe_anchored_frame *anchored;

	/*
	 * kstrobe_walk_set_runtimes() sets the rest. A walk that has it zeroed knows of no runtime.
	 */
	const struct kstrobe_runtime_layouts *layouts;
	struct kstrobe_memory memory;
	bool has_unknown_jit;	/* the process has anonymous code that no layout accounts for */
	/* This has the KSTROBE_SAMPLE_* flag of each runtime whose code the walk has met. */
	__u16 sample_flags;

	struct kstrobe_cached *run[KSTROBE_MAX_RUN];	/* scratch space for warm.h */
};

/* What kstrobe_code_locate() finds out about a pc. */
struct kstrobe_code_info {
	__u64 frame;
	const struct kstrobe_table_header *table;
	/* The same table covers the @size addresses from @start, whose frames follow each other. @size may be left zero. */
	__u64 start, size;
};

static __always_inline __u64 kstrobe_detail_word(__u64 detail)
{
	return (__u64)KSTROBE_FRAME_DETAIL << 60 | KSTROBE_FRAME_VALUE(detail);
}

/*
 * Stores a runtime's frame of two words. The detail does not count as a frame, so the limit moves.
 */
static __always_inline void kstrobe_walk_store_detailed(struct kstrobe_walk *walk, __u64 frame,
							__u64 detail)
{
	*walk->next++ = frame;
	*walk->next++ = kstrobe_detail_word(detail);
	walk->limit++;
}

#endif
