/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of a walk, and the cache of rules that outlives it. */
#ifndef KSTROBE_UNWIND_STATE_H
#define KSTROBE_UNWIND_STATE_H

#include "../uapi/kstrobe_table.h"
#include "machine.h"

/* Returned, where an enum kstrobe_end could be, when the walk goes on. */
#define KSTROBE_WALK_ON		0

#define KSTROBE_CACHE_BITS	10

/* The forms of rule that the warm loop takes: everything saved relative to the CFA. */
enum kstrobe_shape {
	KSTROBE_SHAPE_OTHER,
	KSTROBE_SHAPE_SP,
	KSTROBE_SHAPE_FP,
};

/* All that a frame at @pc needs, by value, so that no table has to outlive it. */
struct kstrobe_cached {
	__u64 pc;
	__u64 tag;
	__u64 frame;
	__u32 keep;		/* the registers that hold for the caller too */
	__u32 shape;
	struct kstrobe_rule rule;
	__u64 unused;		/* an entry fills a cache line */
};

/* Starts out zeroed. One walk uses it at a time. */
struct kstrobe_rule_cache {
	struct kstrobe_cached entry[1 << KSTROBE_CACHE_BITS];
};

struct kstrobe_walk {
	struct kstrobe_regs regs;
	/*
	 * If not zero, the address at which a callee saved the register, which
	 * overrides @regs. Most are never read.
	 */
	__u64 fp_slot, bx_slot;
	__u64 *next, *limit;	/* room for frames */
	struct kstrobe_rule_cache *cache;
	/* Not zero, and the same only for walks with the same ranges and tables */
	__u64 tag;
};

/* Where a pc lies. */
struct kstrobe_place {
	__u64 frame;
	const struct kstrobe_table_header *table;
};

static __always_inline struct kstrobe_cached *kstrobe_cache_slot(struct kstrobe_rule_cache *cache,
								 __u64 pc)
{
	return &cache->entry[(__u32)pc * 0x9e3779b1U >> (32 - KSTROBE_CACHE_BITS)];
}

#endif
