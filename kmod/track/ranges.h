/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists of executable ranges. A list never changes once it is published.
 *
 * A scan makes a sorted list. A hook makes a list of one range that lies over an
 * older list. Unmapped ranges linger until the next scan: no code runs there, and
 * whatever is mapped there next lies on top.
 */
#ifndef KSTROBE_TRACK_RANGES_H
#define KSTROBE_TRACK_RANGES_H

#include <linux/atomic.h>
#include <linux/mm_types.h>

#include "file/file.h"
#include "lib/pool.h"

struct kstrobe_code_range {
	unsigned long start, end;
	struct kstrobe_file *file;	/* NULL for anonymous code */
	/* The page cache behind the range, or NULL. It is not held, and is only ever compared. */
	const struct address_space *mapping;
	u32 offset;
	bool over_limit;		/* the range has a file, but max_files was reached */
	bool has_own_pages;		/* some of its pages may be anonymous */
};

struct kstrobe_ranges {
	struct rcu_head rcu;
	u64 id;				/* never zero, never reused */
	struct kstrobe_ranges *older;
	atomic_t refs;
	u16 layers;			/* the number of hooks' lists in the chain from here */
	bool is_partial;		/* the scan met max_ranges */
	/* These two take in the older lists too. */
	bool has_anonymous;
	u32 nr_in_files;
	u32 nr;
	struct kstrobe_code_range code[];
};

/* What a session needs to make lists. */
struct kstrobe_range_lists {
	struct kstrobe_files *files;
	const struct kstrobe_ioc_config *config;
	atomic64_t last_id;
	struct kstrobe_pool pool;
};

void kstrobe_range_lists_init(struct kstrobe_range_lists *lists, struct kstrobe_files *files,
			      const struct kstrobe_ioc_config *config,
			      struct irq_work *wake_worker);
void kstrobe_range_lists_deinit(struct kstrobe_range_lists *lists);
/* Refills the pool from which hooks take lists. */
void kstrobe_range_lists_refill(struct kstrobe_range_lists *lists);

/* Says where a part of @vma is mapped, or is about to be. */
struct kstrobe_placement {
	struct vm_area_struct *vma;
	unsigned long start, size;
	pgoff_t pgoff;
};

static inline struct kstrobe_placement kstrobe_placement_of(struct vm_area_struct *vma)
{
	return (struct kstrobe_placement) {
		.vma = vma,
		.start = vma->vm_start,
		.size = vma->vm_end - vma->vm_start,
		.pgoff = vma->vm_pgoff,
	};
}

/* A growing stack is reported without the write lock, so executable stacks are left out. */
static inline bool kstrobe_vma_is_code(const struct vm_area_struct *vma)
{
	return (vma->vm_flags & (VM_EXEC | VM_GROWSDOWN)) == VM_EXEC;
}

/*
 * Makes a list of all the code in @mm, or returns NULL if memory is short. With @includes_reserves,
 * the addresses that a JIT has reserved count as code. The caller holds the session's lock and
 * mmap_lock.
 */
struct kstrobe_ranges *kstrobe_ranges_scan(struct kstrobe_range_lists *lists, struct mm_struct *mm,
					   bool includes_reserves);

/*
 * Adds a range to a list, for a hook. Returns @older if that already describes it, a new list that
 * has taken over the reference on @older, or NULL if it cannot make one.
 */
struct kstrobe_ranges *kstrobe_ranges_extend(struct kstrobe_range_lists *lists,
					     struct kstrobe_ranges *older,
					     struct kstrobe_placement placement);

/* Drops a reference. Neither an NMI nor a kprobe's handler may call this. */
void kstrobe_ranges_put(struct kstrobe_ranges *ranges);

/* Any context may call the rest. They take NULL for an empty list. */

/* Returns the newest range that overlaps [@start, @end), or NULL. */
const struct kstrobe_code_range *kstrobe_ranges_find(const struct kstrobe_ranges *ranges,
						     unsigned long start, unsigned long end);
u32 kstrobe_ranges_count(const struct kstrobe_ranges *ranges);
/* Stores @wanted ranges, newest first. Like a scan, it leaves out the middle of a long list. */
void kstrobe_ranges_copy(struct kstrobe_range *to, u32 wanted, const struct kstrobe_ranges *ranges);

#endif
