// SPDX-License-Identifier: GPL-2.0-only
/* The functions that a JIT has listed, by their addresses. */
#include "runtime/jit/listing.h"

#define PAGE_BITS	12
#define MAX_ENTRY_SIZE	(16 << 20)
#define MAX_LINKS	(2 << 20)
/* A search looks at no more than this many entries of one page. */
#define MAX_SEARCH	2048

void kstrobe_jit_listing_deinit(struct kstrobe_jit_listing *listing)
{
	kstrobe_strings_deinit(&listing->names);
	kstrobe_tally_deinit(&listing->pages);
	free(listing->entries.at);
	free(listing->links.at);
}

int kstrobe_jit_listing_add(struct kstrobe_jit_listing *listing, struct kstrobe_jit_entry entry)
{
	uint64_t page, last = entry.start + entry.size - 1;
	int string;

	if (!entry.size || entry.size > MAX_ENTRY_SIZE || last < entry.start || !*entry.name ||
	    listing->links.nr > MAX_LINKS)
		return 0;
	string = kstrobe_strings_add(&listing->names, entry.name);
	if (string < 0)
		return string;
	entry.name = kstrobe_strings_get(&listing->names, string);
	if (kstrobe_array_push(&listing->entries, entry))
		return -ENOMEM;
	for (page = entry.start >> PAGE_BITS; page <= last >> PAGE_BITS; page++) {
		struct kstrobe_jit_link link = { .entry = listing->entries.nr - 1 };
		int number = kstrobe_tally_add(&listing->pages, page, 0, 0);

		if (number < 0)
			return number;
		link.older = listing->pages.counts.at[number];
		if (kstrobe_array_push(&listing->links, link))
			return -ENOMEM;
		listing->pages.counts.at[number] = listing->links.nr;
	}
	return 1;
}

static int search(const struct kstrobe_jit_listing *listing, uint64_t address, uint64_t time, bool oldest)
{
	int found = -1, page = kstrobe_pairs_find(&listing->pages.keys, address >> PAGE_BITS, 0);
	uint32_t steps, next = page < 0 ? 0 : listing->pages.counts.at[page];

	for (steps = 0; next && (oldest || found < 0) && steps < MAX_SEARCH; steps++) {
		const struct kstrobe_jit_link *link = &listing->links.at[next - 1];
		const struct kstrobe_jit_entry *entry = &listing->entries.at[link->entry];

		if (address - entry->start < entry->size && entry->since <= time)
			found = (int)link->entry;
		next = link->older;
	}
	return oldest && next ? -1 : found;
}

int kstrobe_jit_listing_find(const struct kstrobe_jit_listing *listing, uint64_t address, uint64_t time)
{
	return search(listing, address, time, false);
}

int kstrobe_jit_listing_find_oldest(const struct kstrobe_jit_listing *listing, uint64_t address)
{
	return search(listing, address, UINT64_MAX, true);
}
