/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps a page of a file by a reference, in place of a copy. The page then outlives the file's deletion, truncation
 * or unmounting, and holds up none of those. A write to the file would change it, and a digest shows that.
 */
#ifndef KSTROBE_FILE_PIN_H
#define KSTROBE_FILE_PIN_H

#include <linux/mm_types.h>

struct kstrobe_pin {
	struct page *page;	/* NULL for a hole */
	u64 digest;
};

/* Takes over a reference to @page, which may be NULL. */
void kstrobe_pin_init(struct kstrobe_pin *pin, struct page *page);
void kstrobe_pins_release(struct kstrobe_pin *pins, size_t nr);

/* @pins has all the pages of a file. Returns false if one of those in the range has changed. */
bool kstrobe_pins_read(const struct kstrobe_pin *pins, void *to, loff_t from, size_t size);

#endif
