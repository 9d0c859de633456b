// SPDX-License-Identifier: GPL-2.0-only
/* Growing arrays of any type. */
#include "base/array.h"
#include "base/log.h"

int kstrobe_array_grow(void *at, size_t *room, size_t wanted, size_t item_size)
{
	size_t items = MAX(wanted, *room + *room / 2 + 16);
	void *memory;

	memcpy(&memory, at, sizeof(memory));
	memory = reallocarray(memory, items, item_size);
	if (!memory)
		return kstrobe_no_memory();
	memcpy(at, &memory, sizeof(memory));
	*room = items;
	return 0;
}

int kstrobe_extent_compare(const void *a, const void *b)
{
	const struct kstrobe_extent *left = a, *right = b;

	return COMPARE(left->start, right->start);
}
