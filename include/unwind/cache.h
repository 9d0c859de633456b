/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the rules that walks have looked up. A cache starts out zeroed, and serves one walk at a time.
 *
 * Entries are handed out in order, so those of one stack lie side by side. None is replaced until
 * all are used up, and then the cache starts anew. An entry can therefore point at its caller's,
 * and that pointer needs no check but for the address.
 */
#ifndef KSTROBE_UNWIND_CACHE_H
#define KSTROBE_UNWIND_CACHE_H

#include "../uapi/kstrobe_table.h"
#include "port.h"

/* Two entries with one hash keep displacing each other, so the index has eight times as many slots as there are entries. */
#define KSTROBE_CACHE_INDEX_BITS	16
#define KSTROBE_CACHE_ENTRIES		8192
#define KSTROBE_CACHE_BLOCK_ENTRIES	16
/* The tags from here on are for runtimes. */
#define KSTROBE_TAG_END			(1ULL << 62)

/* A frame's shape says which code of warm.h can cross it. Any that is positive is the size of a fixed frame. */
enum kstrobe_shape {
	KSTROBE_SHAPE_OTHER = -3,
	KSTROBE_SHAPE_ROOT,
	KSTROBE_SHAPE_PLAIN,	/* its CFA is sp or fp plus a constant, and it saves registers relative to that */
	KSTROBE_SHAPE_RECORD,	/* it is plain, and fp points at a frame record just below its CFA */
	KSTROBE_SHAPE_FIXED,	/* it is plain, is based on sp, and is smaller than a page */
};

/* The half of an entry that is enough to cross a fixed frame or a record. A runtime may keep entries too, under tags of its own. */
struct kstrobe_cached {
	__u64 address;		/* one more than the pc, as a return address is */
	union {
		__u64 frame;
		__u64 code_block;
		__u64 findings;
	};
	/*
	 * An entry with the same tag, at which the last walk from here went on. A fixed frame points only
	 * at fixed ones. A new entry points at itself.
	 */
	struct kstrobe_cached *caller;
	union {
		struct {
			__s32 shape;
			union {
				__s32 ra_offset;	/* a fixed frame's, from where a call would push it */
				__s32 saves;	/* a record frame's: twice bx's offset or zero, plus one if it saves others */
				__u32 compile_id;
			};
		};
		__u64 size;	/* the shape of a fixed frame whose @ra_offset is zero */
	};
} __attribute__((__aligned__(8)));

static __always_inline bool kstrobe_is_fixed(const struct kstrobe_cached *cached)
{
	return cached->shape >= KSTROBE_SHAPE_FIXED;
}

/* The other half. It has the rule by value, so an entry may outlive its table. */
struct kstrobe_cached_rest {
	__u64 tag;
	struct kstrobe_rule rule;
};

_Static_assert(sizeof(struct kstrobe_cached) == sizeof(struct kstrobe_cached_rest), "an entry's halves are a fixed distance apart");

struct kstrobe_cache_block {
	struct kstrobe_cached entry[KSTROBE_CACHE_BLOCK_ENTRIES];
	struct kstrobe_cached_rest rest[KSTROBE_CACHE_BLOCK_ENTRIES];
};

/* An entry's place is its distance from the start of the cache, in units of its own size. */
struct kstrobe_rule_cache {
	__u32 shrink;		/* a small cache has both arrays halved this many times, and no gap between them */
	__u32 newest;		/* the place of the last entry that was handed out, or zero */
	__u32 room;		/* how many are left */
	__u32 rest_of_line[13];
	/* A hash leads to the place of the last entry that had it. That may since have been given to another. */
	__u16 index[1 << KSTROBE_CACHE_INDEX_BITS];
	struct kstrobe_cache_block blocks[KSTROBE_CACHE_ENTRIES / KSTROBE_CACHE_BLOCK_ENTRIES];
};

/* Returns where something at @offset in a full-sized cache lies in a smaller one. */
static inline size_t kstrobe_cache_scale(size_t offset, __u32 shrink)
{
	const size_t header = offsetof(struct kstrobe_rule_cache, index);

	return header + ((offset - header) >> shrink);
}

static inline size_t kstrobe_cache_size(__u32 shrink)
{
	return kstrobe_cache_scale(sizeof(struct kstrobe_rule_cache), shrink);
}

/* What follows also runs while user access is open, where a subscript would get a call to UBSAN. */

static __always_inline struct kstrobe_cached_rest *kstrobe_cached_rest(const struct kstrobe_cached *cached)
{
	return (struct kstrobe_cached_rest *)(cached + KSTROBE_CACHE_BLOCK_ENTRIES);
}

static __always_inline const struct kstrobe_rule *kstrobe_cached_rule(const struct kstrobe_cached *cached)
{
	return &kstrobe_cached_rest(cached)->rule;
}

static __always_inline __u16 *kstrobe_cache_slot(struct kstrobe_rule_cache *cache, __u64 address, __u64 tag)
{
	__u32 hash = (__u32)(address + tag) * 0x9e3779b1U;

	return cache->index + (hash >> (32 - KSTROBE_CACHE_INDEX_BITS) >> cache->shrink);
}

static __always_inline struct kstrobe_cached *kstrobe_cache_find(struct kstrobe_rule_cache *cache,
								 __u64 address, __u64 tag)
{
	__u32 place = *kstrobe_cache_slot(cache, address, tag);
	struct kstrobe_cached *cached = (struct kstrobe_cached *)cache + place;

	if (place - 1 >= cache->newest || cached->address != address || kstrobe_cached_rest(cached)->tag != tag)
		return NULL;
	return cached;
}

/* Returns a new entry, in which the caller fills in the rest. Any other entry may be gone afterwards. */
static __always_inline struct kstrobe_cached *kstrobe_cache_add(struct kstrobe_rule_cache *cache,
								__u64 address, __u64 tag)
{
	__u32 place = cache->newest + 1;
	struct kstrobe_cached *cached;

	if (unlikely(cache->room % KSTROBE_CACHE_BLOCK_ENTRIES == 0)) {
		place += KSTROBE_CACHE_BLOCK_ENTRIES;
		if (!cache->room) {
			place = (__u32)(kstrobe_cache_scale(offsetof(struct kstrobe_rule_cache, blocks), cache->shrink) /
					sizeof(*cached));
			cache->room = KSTROBE_CACHE_ENTRIES >> cache->shrink;
		}
	}
	cache->room--;
	cache->newest = place;
	*kstrobe_cache_slot(cache, address, tag) = (__u16)place;

	cached = (struct kstrobe_cached *)cache + place;
	cached->address = address;
	cached->caller = cached;
	kstrobe_cached_rest(cached)->tag = tag;
	return cached;
}

#endif
