/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Steps over plain compiled frames, which are most of a busy JVM's, with user access held open.
 *
 * This is a short cut through kstrobe_jvm_follow(), and makes the same checks. It gives no verdict
 * of its own: at a failed read, a failed check or any other kind of frame, it leaves that frame to
 * the general code. What it learns of a return address goes into the walk's cache. The JVM may free code
 * at any time, so an entry holds only while its block is in use by a method with the same compile id.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_FAST_H
#define KSTROBE_UNWIND_HOTSPOT_FAST_H

#include "frames.h"

/* A frame takes at most this many reads. */
#define KSTROBE_JVM_FAST_READS	(KSTROBE_JVM_FAST_HOPS + 14)
/* A blob's offset in its block and a field's offset in the blob are both below this power of two. */
#define KSTROBE_JVM_FAST_REACH	1024

/* Returns whether one confined address serves for all the fields of a block. */
static inline bool kstrobe_jvm_is_compact(const struct kstrobe_jvm_layout *layout)
{
	return (layout->block_size | layout->block_used | layout->blob_header_size | layout->blob_frame_size |
		layout->nmethod_deopt | layout->nmethod_deopt_handle | layout->nmethod_id) < KSTROBE_JVM_FAST_REACH;
}

/* Reads four bytes, of which a smaller field is the lowest. @base has been confined. */
static __always_inline bool kstrobe_jvm_peek(struct kstrobe_walk *walk, __u64 base, __u32 offset, __u64 *value)
{
	return likely(kstrobe_stack_read_confined(walk, base + offset, 4, value));
}

/* Returns the compile id of the live method in a block, or zero. @block has been confined. */
static __always_inline __u32 kstrobe_jvm_peek_id(struct kstrobe_walk *walk, const struct kstrobe_jvm_layout *layout, __u64 block)
{
	__u64 blob = block + layout->block_size;

	if (unlikely((__u8)kstrobe_stack_read_or_zero(walk, block + layout->block_used, 4) != 1 ||
		     (__u16)kstrobe_stack_read_or_zero(walk, blob + layout->blob_header_size, 4) != layout->nmethod_size))
		return 0;
	return (__u32)kstrobe_stack_read_or_zero(walk, blob + layout->nmethod_id, 4);
}

static __always_inline bool kstrobe_jvm_still_holds(struct kstrobe_walk *walk, const struct kstrobe_jvm_layout *layout,
						    const struct kstrobe_cached *cached)
{
	return kstrobe_jvm_peek_id(walk, layout, kstrobe_stack_confine(cached->code_block)) == cached->compile_id;
}

/*
 * Returns a new entry for the plain compiled frame that a call returns to at @address, or NULL. The low halves of the
 * deoptimization handlers' addresses are enough to tell that it does not return to one.
 */
static __always_inline struct kstrobe_cached *kstrobe_jvm_cache_frame(struct kstrobe_jvm_walk *java, __u64 address, __u64 tag)
{
	const struct kstrobe_jvm_layout *layout = java->view.layout;
	struct kstrobe_burst burst = { .memory = java->view.memory, .is_open = true };
	struct kstrobe_walk *walk = java->walk;
	__u64 block, blob, field, words;
	struct kstrobe_cached *cached;
	__u32 id, handler;

	blob = KSTROBE_FRAME_KIND(address - 1) ? 0 : kstrobe_jvm_follow_map(&burst, &java->view, address - 1);
	if (!blob || burst.has_failed)
		return NULL;
	block = kstrobe_stack_confine(blob - layout->block_size);
	id = kstrobe_jvm_peek_id(walk, layout, block);
	blob = block + layout->block_size;
	handler = (__u32)(layout->flags & KSTROBE_JVM_OFFSETS ? address - blob : address);
	if (!id || !kstrobe_jvm_peek(walk, blob, layout->nmethod_deopt, &field) || (__u32)field == handler ||
	    !kstrobe_jvm_peek(walk, blob, layout->nmethod_deopt_handle, &field) || (__u32)field == handler ||
	    !kstrobe_jvm_peek(walk, blob, layout->blob_frame_size, &words) ||
	    words - 2 > KSTROBE_JVM_MAX_FRAME_WORDS - 2 || words % 2)
		return NULL;

	cached = kstrobe_cache_add(walk->cache, address, tag);
	cached->code_block = block;
	cached->shape = (__s32)(8 * words);
	cached->compile_id = id;
	return cached;
}

/* Returns the entry for @address, which becomes that of @callee's caller, or NULL. @callee may be NULL. */
static __always_inline struct kstrobe_cached *kstrobe_jvm_find_frame(struct kstrobe_jvm_walk *java, __u64 address,
								     struct kstrobe_cached *callee)
{
	struct kstrobe_walk *walk = java->walk;
	const __u64 tag = kstrobe_jvm_tag(walk, KSTROBE_JVM_CALLER_ENTRY);
	struct kstrobe_cached *cached;

	if (kstrobe_jvm_in_interpreter(java, address - 1))
		return NULL;
	cached = kstrobe_cache_find(walk->cache, address, tag);
	if (!cached || !kstrobe_jvm_still_holds(walk, java->view.layout, cached))
		cached = kstrobe_jvm_cache_frame(java, address, tag);
	if (cached && callee)
		callee->caller = cached;
	return cached;
}

/*
 * Stores the plain compiled frames from @frame on, and leaves it at the first that is left. This is not inline,
 * so that the loop has the registers to itself.
 */
static noinline void kstrobe_jvm_follow_fast(struct kstrobe_jvm_walk *java, struct kstrobe_jvm_frame *frame)
{
	struct kstrobe_walk *walk = java->walk;
	const struct kstrobe_jvm_layout *layout = java->view.layout;
	const long room = walk->limit - walk->next, affordable = walk->memory.budget / KSTROBE_JVM_FAST_READS;
	__u64 address = frame->pc + 1, sp = frame->sp, *next = walk->next;
	const __u64 *const end = next + 2 * (room < affordable ? room : affordable);
	const __u64 mask = walk->regs.address_mask;
	struct kstrobe_cached *cached;
	__u32 nr;

	if (sp % 16 || next >= end || !kstrobe_jvm_is_compact(layout) || !kstrobe_stack_open(walk))
		return;
	cached = kstrobe_jvm_find_frame(java, address, NULL);
	while (cached) {
		__u64 slot = sp + (__u64)cached->shape - KSTROBE_JVM_RECORD_SIZE + KSTROBE_JVM_RECORD_RA;
		__u64 caller = kstrobe_stack_read_or_zero(walk, kstrobe_stack_confine(slot), 8);
		struct kstrobe_cached *callee = cached;

		if (unlikely(!caller))
			break;
		sp += (__u64)cached->shape;
		*next++ = ((__u64)KSTROBE_FRAME_COMPILED << 60) + address - 1;
		*next++ = kstrobe_detail_word(cached->compile_id);
		address = caller & mask;
		if (next >= end)
			break;
		cached = callee->caller;
		/* A method that calls itself has just been checked. */
		if (unlikely(cached->address != address || (cached != callee && !kstrobe_jvm_still_holds(walk, layout, cached))))
			cached = kstrobe_jvm_find_frame(java, address, callee);
	}
	kstrobe_stack_close(walk);

	nr = (__u32)(next - walk->next) / 2;
	walk->memory.budget -= (nr + (next < end)) * KSTROBE_JVM_FAST_READS;
	if (!nr)
		return;
	walk->next = next;
	walk->limit += nr;
	*frame = (struct kstrobe_jvm_frame) {
		.pc = address - 1, .sp = sp, .fp = kstrobe_jvm_word(&java->view, sp - KSTROBE_JVM_RECORD_SIZE),
	};
}

#endif
