/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of a walk, and the cache of rules that outlives it. */
#ifndef KSTROBE_UNWIND_STATE_H
#define KSTROBE_UNWIND_STATE_H

#include "../uapi/kstrobe_table.h"
#include "machine.h"

/* Returned, where an enum kstrobe_end could be, when the walk goes on. */
#define KSTROBE_WALK_ON		0

#define KSTROBE_CACHE_BITS	11
#define KSTROBE_CACHE_WAYS	2

/* The forms of rule that the warm loop takes: everything saved relative to the CFA. */
enum kstrobe_shape {
	KSTROBE_SHAPE_SP,
	KSTROBE_SHAPE_FP,
	KSTROBE_SHAPE_OTHER,
};

#define KSTROBE_SHAPE_BITS	2

/* One cache line, with all that a frame at @pc needs. No table has to outlive it. */
struct kstrobe_cached {
	__u64 pc;
	__u64 key;		/* the walk's tag above the rule's shape, so one test tells both */
	__u64 frame;
	/* Some entry of the same cache: where the caller's was found the last time */
	struct kstrobe_cached *caller;
	struct kstrobe_rule rule;
	__u32 keep;		/* the registers that hold for the caller too */
};

/* Starts out zeroed. One walk uses it at a time. */
struct kstrobe_rule_cache {
	union {
		__u32 shrink;	/* it has this many fewer bits of index, and ends that much earlier */
		struct kstrobe_cached alignment;
	};
	struct kstrobe_cached set[1 << KSTROBE_CACHE_BITS][KSTROBE_CACHE_WAYS];
};

static inline size_t kstrobe_cache_size(__u32 shrink)
{
	return sizeof(struct kstrobe_cached) *
	       (1 + ((size_t)KSTROBE_CACHE_WAYS << (KSTROBE_CACHE_BITS - shrink)));
}

struct kstrobe_walk {
	struct kstrobe_regs regs;
	/*
	 * If not zero, the address at which a callee saved the register, which
	 * overrides @regs. Most are never read.
	 */
	__u64 fp_slot, bx_slot;
	__u64 *next, *limit;	/* room for frames */
	struct kstrobe_rule_cache *cache;
	/* Not zero, below 2^62, and the same only for walks with the same ranges and tables */
	__u64 tag;
};

/* Where a pc lies. */
struct kstrobe_place {
	__u64 frame;
	const struct kstrobe_table_header *table;
};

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
