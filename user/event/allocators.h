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
	bool is_operator;		/* of C++; most of these only call malloc() or free() */
	const char *filter;		/* holds when it has allocated */
};

struct kstrobe_allocator_site {
	const struct kstrobe_allocator *allocator;
	struct kstrobe_match match;
};

struct kstrobe_allocator_sites {
	struct kstrobe_allocator_site *at;
	size_t nr, room;
};

/*
 * Looks in the targets' files, and in the system's libraries that have allocators. With KSTROBE_SOURCE_URETPROBE for
 * @kind, it finds the functions that allocate, and with KSTROBE_SOURCE_UPROBE, those that free. The caller frees @sites.
 */
int kstrobe_allocators_find(struct kstrobe_finder *finder, enum kstrobe_source_kind kind, struct kstrobe_allocator_sites *sites);

#endif
