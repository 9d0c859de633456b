/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists of executable ranges. A list never changes once it is published.
 *
 * A scan makes a sorted list. A hook makes a list of one range that lies over an
 * older list. Unmapped ranges linger until the next scan: no code runs there, and
 * whatever is mapped there next lies on top.
 */
#ifndef KSTROBE_RANGES_H
#define KSTROBE_RANGES_H

#include <linux/atomic.h>
#include <linux/mm_types.h>

#include "uapi/kstrobe_record.h"

struct kstrobe_session;

struct kstrobe_code {
	unsigned long start, end;
	struct kstrobe_file *file;	/* NULL for anonymous code */
	u32 offset;
	bool over_limit;		/* it has a file, but max_files was reached */
};

struct kstrobe_ranges {
	struct rcu_head rcu;
	u64 id;				/* never zero, never reused */
	struct kstrobe_ranges *older;
	atomic_t refs;
	u16 layers;			/* hooks' lists in the chain from here */
	bool partial;			/* the scan met max_ranges */
	bool has_anonymous;		/* this and the next count the older lists too */
	u32 nr_in_files;
	u32 nr;
	struct kstrobe_code code[];
};

#define KSTROBE_LAYER_SIZE (sizeof(struct kstrobe_ranges) + sizeof(struct kstrobe_code))

/* A growing stack is reported without the write lock, so executable stacks are left out. */
static inline bool kstrobe_vma_is_code(const struct vm_area_struct *vma)
{
	return (vma->vm_flags & (VM_EXEC | VM_GROWSDOWN)) == VM_EXEC;
}

/* Needs the session's lock and mmap_lock. NULL without memory. */
struct kstrobe_ranges *kstrobe_ranges_scan(struct kstrobe_session *session, struct mm_struct *mm);

/*
 * For a hook. Returns @older if that already describes @vma, a new list that has
 * taken over the reference on @older, or NULL if it cannot.
 */
struct kstrobe_ranges *kstrobe_ranges_extend(struct kstrobe_session *session,
					     struct kstrobe_ranges *older,
					     struct vm_area_struct *vma);

/* Not for NMI context, nor for a kprobe. */
void kstrobe_ranges_put(struct kstrobe_ranges *ranges);

/* Any context. The newest range that overlaps [@start, @end). */
const struct kstrobe_code *kstrobe_ranges_find(const struct kstrobe_ranges *ranges,
					       unsigned long start, unsigned long end);

/* Any context. These take NULL for an empty list. */
u32 kstrobe_ranges_count(const struct kstrobe_ranges *ranges);
/* Stores @room ranges, newest first. Like a scan, it leaves out a long list's middle. */
void kstrobe_ranges_copy(struct kstrobe_range *to, u32 room, const struct kstrobe_ranges *ranges);

#endif
