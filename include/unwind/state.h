/* SPDX-License-Identifier: GPL-2.0-only */
/* Defines the state of a walk, and the cache of rules that outlives it. */
#ifndef KSTROBE_UNWIND_STATE_H
#define KSTROBE_UNWIND_STATE_H

#include "../uapi/kstrobe_table.h"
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

#define KSTROBE_CACHE_BITS	11
#define KSTROBE_CACHE_WAYS	2

/* The warm loop takes a rule that bases the CFA on sp or fp, and saves everything below the CFA. */
enum kstrobe_shape {
	KSTROBE_SHAPE_SP,
	KSTROBE_SHAPE_FP,
	KSTROBE_SHAPE_OTHER,
};

#define KSTROBE_SHAPE_BITS	2

/*
 * An entry fills one cache line. It has all that a frame at @pc needs, so it may outlive its table.
 */
struct kstrobe_cached {
	__u64 pc;
	__u64 key;		/* the walk's tag above the rule's shape, so one test tells both */
	__u64 frame;
	/*
	 * The caller's entry was here the last time. It is only a hint, but always lies in the
	 * cache.
	 */
	struct kstrobe_cached *caller;
	struct kstrobe_rule rule;
	__u32 keep;		/* the registers that hold for the caller too */
};

/* A cache starts out zeroed, and serves one walk at a time. */
struct kstrobe_rule_cache {
	union {
		__u32 shrink;	/* a small cache has this many fewer bits of index */
		struct kstrobe_cached alignment;
	};
	struct kstrobe_cached set[1 << KSTROBE_CACHE_BITS][KSTROBE_CACHE_WAYS];
};

static inline size_t kstrobe_cache_size(__u32 shrink)
{
	return sizeof(struct kstrobe_cached) *
	       (1 + ((size_t)KSTROBE_CACHE_WAYS << (KSTROBE_CACHE_BITS - shrink)));
}

/* The budget for listing a script's frames, and again for describing them. */
#define KSTROBE_SCRIPT_READS 8192

/* The state of the runtimes' reader, which is in runtime/memory.h. */
struct kstrobe_memory {
	__u32 budget;		/* the reads that are left */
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
	/*
	 * Walks share a tag only if they have the same ranges and tables. It is from 1 to 2^62 - 1.
	 */
	__u64 tag;
	bool by_frame_pointers;
	bool defers_jit;	/* the walk ends with KSTROBE_END_DEFERRED at an unknown JIT's code */
	bool runs_script;	/* the thread has frames of a script */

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
};

/* What kstrobe_code_locate() finds out about a pc. */
struct kstrobe_code_info {
	__u64 frame;
	const struct kstrobe_table_header *table;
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

static __always_inline struct kstrobe_cached *kstrobe_cache_set(struct kstrobe_rule_cache *cache,
								__u64 pc)
{
	__u32 index = (__u32)pc * 0x9e3779b1U >> (32 - KSTROBE_CACHE_BITS) >> cache->shrink;

	/* A subscript would get a call to UBSAN, which is not allowed while user access is open. */
	return *(cache->set + index);
}

static __always_inline __u64 kstrobe_cache_key(__u64 tag, enum kstrobe_shape shape)
{
	return tag << KSTROBE_SHAPE_BITS | shape;
}

static __always_inline enum kstrobe_shape kstrobe_cached_shape(const struct kstrobe_cached *cached)
{
	return (enum kstrobe_shape)(cached->key % (1U << KSTROBE_SHAPE_BITS));
}

static __always_inline bool kstrobe_cached_is(const struct kstrobe_cached *cached, __u64 pc,
					      __u64 tag)
{
	return cached->pc == pc && cached->key - kstrobe_cache_key(tag, KSTROBE_SHAPE_SP) <=
				   KSTROBE_SHAPE_OTHER;
}

static __always_inline struct kstrobe_cached *kstrobe_cache_find(struct kstrobe_rule_cache *cache,
								 __u64 pc, __u64 tag)
{
	struct kstrobe_cached *set = kstrobe_cache_set(cache, pc);

	if (kstrobe_cached_is(&set[0], pc, tag))
		return &set[0];
	return kstrobe_cached_is(&set[1], pc, tag) ? &set[1] : NULL;
}

/* An interrupted pc seldom comes again, so it never takes the first way from a return address. */
static __always_inline struct kstrobe_cached *kstrobe_cache_evict(struct kstrobe_rule_cache *cache,
								  __u64 pc, bool interrupted)
{
	struct kstrobe_cached *set = kstrobe_cache_set(cache, pc);

	if (interrupted)
		return &set[1];
	set[1] = set[0];
	return &set[0];
}

#endif
