/* SPDX-License-Identifier: GPL-2.0-only */
/* The functions that a JIT has listed, by their addresses. A JIT reuses addresses, so entries overlap. */
#ifndef KSTROBE_RUNTIME_JIT_LISTING_H
#define KSTROBE_RUNTIME_JIT_LISTING_H

#include "base/intern.h"

struct kstrobe_jit_entry {
	uint64_t start, size;
	uint64_t since, sure_since;	/* it was listed between these two times, or both are zero */
	const char *name;
};

/* One entry in one page. Links count from one. */
struct kstrobe_jit_link {
	uint32_t entry, older;
};

/* A zeroed listing is empty. */
struct kstrobe_jit_listing {
	struct kstrobe_strings names;
	DECLARE_ARRAY(struct kstrobe_jit_entry, entries);
	struct kstrobe_tally pages;	/* with the newest link of each */
	DECLARE_ARRAY(struct kstrobe_jit_link, links);
};

void kstrobe_jit_listing_deinit(struct kstrobe_jit_listing *listing);

/* Copies @entry and its name. Returns 1, or 0 if it makes no sense or the listing is full, or -ENOMEM. */
int kstrobe_jit_listing_add(struct kstrobe_jit_listing *listing, struct kstrobe_jit_entry entry);

/* These return an entry's number, or -1. */

/* Finds the newest entry for @address that was made by @time. */
int kstrobe_jit_listing_find(const struct kstrobe_jit_listing *listing, uint64_t address, uint64_t time);
int kstrobe_jit_listing_find_oldest(const struct kstrobe_jit_listing *listing, uint64_t address);

#endif
