// SPDX-License-Identifier: GPL-2.0-only
/* Keeps a page of a file by a reference, in place of a copy. */
#include <linux/bitops.h>
#include <linux/mm.h>
#include <linux/sched.h>

#include "file/pin.h"

/* This has to catch only a write that was made in good faith, and to cost less than a copy. */
static u64 digest_of(struct page *page)
{
	const u64 *at = page_address(page), *end = at + PAGE_SIZE / sizeof(*at);
	u64 digest = 0;

	for (; at < end; at += 8)
		digest = rol64(digest, 7) + at[0] + at[1] + at[2] + at[3] + at[4] + at[5] + at[6] + at[7];
	return digest;
}

void kstrobe_pin_init(struct kstrobe_pin *pin, struct page *page)
{
	pin->page = page;
	pin->digest = page ? digest_of(page) : 0;
}

void kstrobe_pins_release(struct kstrobe_pin *pins, size_t nr)
{
	for (; nr; nr--, pins++) {
		if (pins->page)
			put_page(pins->page);
	}
}

bool kstrobe_pins_read(const struct kstrobe_pin *pins, void *to, loff_t from, size_t size)
{
	while (size) {
		const struct kstrobe_pin *pin = &pins[from >> PAGE_SHIFT];
		size_t length = min_t(size_t, size, PAGE_SIZE - offset_in_page(from));

		if (pin->page)
			memcpy(to, page_address(pin->page) + offset_in_page(from), length);
		else
			memset(to, 0, length);
		if (pin->page && digest_of(pin->page) != pin->digest)
			return false;
		to += length;
		from += length;
		size -= length;
	}
	return true;
}
