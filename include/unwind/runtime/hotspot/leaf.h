/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps what partial.h has found at a method's interrupted pc, in the walk's cache. The JVM patches a method's code,
 * but never in a way that changes its frame, so an entry holds for as long as the method has the same compile id.
 */
#ifndef KSTROBE_UNWIND_HOTSPOT_LEAF_H
#define KSTROBE_UNWIND_HOTSPOT_LEAF_H

#include "frames.h"

/* An entry's findings. Its shape is the frame's depth. */
#define KSTROBE_JVM_SAVED		(1U << 0)
#define KSTROBE_JVM_SEARCHED		(1U << 1)	/* the one below is known */
#define KSTROBE_JVM_MAY_HIDE_PUSHES	(1U << 2)

/* Does the work of kstrobe_jvm_partial(). @entry is set to the pc's entry or to NULL. */
static inline struct kstrobe_jvm_partial kstrobe_jvm_leaf(struct kstrobe_jvm_walk *java, const struct kstrobe_jvm_blob *blob,
							  __u64 pc, struct kstrobe_cached **entry)
{
	struct kstrobe_walk *walk = java->walk;
	const __u32 nr_failed = walk->memory.nr_failed;
	const __u64 tag = kstrobe_jvm_tag(walk, KSTROBE_JVM_LEAF_ENTRY);
	struct kstrobe_cached *cached = kstrobe_cache_find(walk->cache, pc + 1, tag);
	struct kstrobe_jvm_partial part;

	*entry = cached;
	if (cached && cached->compile_id == blob->compile_id)
		return (struct kstrobe_jvm_partial) { .depth = (__u32)cached->shape, .saved = cached->findings & KSTROBE_JVM_SAVED };

	*entry = NULL;
	part = kstrobe_jvm_partial(&java->view, java->machine, blob, pc);
	if (blob->compile_id && walk->memory.nr_failed == nr_failed) {
		cached = kstrobe_cache_add(walk->cache, pc + 1, tag);
		cached->findings = part.saved ? KSTROBE_JVM_SAVED : 0;
		cached->shape = (__s32)part.depth;
		cached->compile_id = blob->compile_id;
		*entry = cached;
	}
	return part;
}

/* Does the work of kstrobe_jvm_may_hide_pushes(). @entry has just come from the function above. */
static inline bool kstrobe_jvm_leaf_may_hide_pushes(struct kstrobe_jvm_walk *java, __u64 pc, struct kstrobe_cached *entry)
{
	const __u32 nr_failed = java->view.memory->nr_failed;
	bool may_hide;

	if (entry && entry->findings & KSTROBE_JVM_SEARCHED)
		return entry->findings & KSTROBE_JVM_MAY_HIDE_PUSHES;
	may_hide = kstrobe_jvm_may_hide_pushes(&java->view, java->machine, pc);
	if (entry && java->view.memory->nr_failed == nr_failed)
		entry->findings |= KSTROBE_JVM_SEARCHED | (may_hide ? KSTROBE_JVM_MAY_HIDE_PUSHES : 0);
	return may_hide;
}

#endif
