/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the functions by which a target allocates and frees memory. */
#ifndef KSTROBE_EVENT_ALLOCATORS_H
#define KSTROBE_EVENT_ALLOCATORS_H

#include "event/finder.h"

/* A number here is that of an argument, from 1 on. Zero means that there is no such argument. */
struct kstrobe_allocator {
	const char *symbols;		/* a regular expression */
	uint8_t size, count;		/* It allocates the product of these. */
	uint8_t result;			/* It stores the address through this, and does not return it. */
	uint8_t freed, freed_size;	/* It frees this block, or this range. */
	bool is_mapping;
	bool moves;			/* It moves the pages of the range that it frees to the one that it allocates. */
	bool is_operator;		/* of C++; most of these only call malloc() or free() */
	const char *filter;		/* holds when it has allocated */
	const char *frees_if;		/* holds when it is about to free; NULL means any address but zero */
	const char *failed_if;		/* holds when it has not freed the block after all */
};

/* A function is probed at its entry for what it frees, and at its return for each of the others. */
enum kstrobe_allocator_use { KSTROBE_ALLOCATES, KSTROBE_FREES, KSTROBE_FAILS_TO_FREE, KSTROBE_MOVES };

static inline enum kstrobe_source_kind kstrobe_kind_for_use(enum kstrobe_allocator_use use)
{
	return use == KSTROBE_FREES ? KSTROBE_SOURCE_UPROBE : KSTROBE_SOURCE_URETPROBE;
}

struct kstrobe_allocator_site {
	const struct kstrobe_allocator *allocator;
	struct kstrobe_match match;
};

struct kstrobe_allocator_sites {
	struct kstrobe_allocator_site *at;
	size_t nr, room;
};

/* Looks in the targets' files, and in the system's libraries that have allocators. The caller frees @sites. */
int kstrobe_allocators_find(struct kstrobe_finder *finder, enum kstrobe_allocator_use use, struct kstrobe_allocator_sites *sites);

#endif
