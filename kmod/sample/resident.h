/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads user memory that is in RAM, even where touching it would fault. */
#ifndef KSTROBE_SAMPLE_RESIDENT_H
#define KSTROBE_SAMPLE_RESIDENT_H

#include <linux/types.h>

/* Reads from current->mm, and returns false if a page of the range is not in RAM. */
bool kstrobe_resident_read(void *to, unsigned long address, size_t size);

/* Returns the size of a huge page if current->mm has no page table for @address, and so no page in that much; or else 0. */
unsigned long kstrobe_resident_hole(unsigned long address);

struct kstrobe_page_owner {
	bool is_anonymous;
	/* These say where the page is in a page cache, unless it is anonymous. */
	const struct address_space *mapping;
	unsigned long index;
};

/* Returns false if current->mm has no page at @address, or one that has no owner. */
bool kstrobe_resident_owner(unsigned long address, struct kstrobe_page_owner *owner);

#endif
