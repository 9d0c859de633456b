/* SPDX-License-Identifier: GPL-2.0-only */
/* Growing arrays of any type. A zeroed array is empty, and free(array.at) releases it. */
#ifndef KSTROBE_BASE_ARRAY_H
#define KSTROBE_BASE_ARRAY_H

#include <stdlib.h>

#include "base/util.h"

/* An array has @nr items at @at, in memory that is large enough for @room items. */
#define DECLARE_ARRAY(type, name) struct { __typeof__(type) *at; size_t nr, room; } name

/* Reallocates an array, whose pointer is at @at. The macros call this. Returns 0 or -ENOMEM. */
int kstrobe_array_grow(void *at, size_t *room, size_t wanted, size_t item_size);

/* Makes room for @wanted items in all. Returns 0 or -ENOMEM. */
#define kstrobe_array_reserve(array, wanted) ({						\
	__auto_type reserved = (array);							\
	size_t items = (wanted);							\
											\
	items <= reserved->room ? 0 : kstrobe_array_grow(&reserved->at, &reserved->room,\
							 items, sizeof(__typeof__(*reserved->at)));\
})

/* Appends a value. Returns 0 or -ENOMEM. */
#define kstrobe_array_push(array, ...) ({					\
	__auto_type pushed = (array);						\
	int push_error = kstrobe_array_reserve(pushed, pushed->nr + 1);		\
										\
	if (!push_error) {							\
		pushed->at[pushed->nr] = (__VA_ARGS__);				\
		pushed->nr++;							\
	}									\
	push_error;								\
})

/* Appends zeroed items until the array has at least @wanted. Returns 0 or -ENOMEM. */
#define kstrobe_array_extend(array, wanted) ({						\
	__auto_type extended = (array);							\
	size_t length = (wanted);							\
	int extend_error = kstrobe_array_reserve(extended, length);			\
											\
	if (!extend_error && length > extended->nr) {					\
		memset(extended->at + extended->nr, 0,					\
		       (length - extended->nr) * sizeof(__typeof__(*extended->at)));	\
		extended->nr = length;							\
	}										\
	extend_error;									\
})

/* Appends @count items. Returns 0 or -ENOMEM. */
#define kstrobe_array_append(array, from, count) ({					\
	__auto_type appended = (array);							\
	size_t added = (count);								\
	int append_error = kstrobe_array_reserve(appended, appended->nr + added);	\
											\
	if (!append_error && added) {							\
		memcpy(appended->at + appended->nr, from,				\
		       added * sizeof(__typeof__(*appended->at)));			\
		appended->nr += added;							\
	}										\
	append_error;									\
})

struct kstrobe_buffer {
	uint8_t *at;
	size_t nr, room;
};

struct kstrobe_numbers {
	uint32_t *at;
	size_t nr, room;
};

static inline void kstrobe_numbers_reverse(struct kstrobe_numbers *numbers)
{
	size_t i;

	for (i = 0; i < numbers->nr / 2; i++) {
		uint32_t first = numbers->at[i];

		numbers->at[i] = numbers->at[numbers->nr - 1 - i];
		numbers->at[numbers->nr - 1 - i] = first;
	}
}

/* qsort() must not be given the NULL of an empty array. */
#define kstrobe_array_sort(array, compare) ({					\
	__auto_type sorted = (array);						\
										\
	if (sorted->nr > 1)							\
		qsort(sorted->at, sorted->nr, sizeof(*sorted->at), compare);	\
})

int kstrobe_sort_by_start(void *items, size_t nr, size_t item_size);

/*
 * Sorts items whose first field is "uint32_t start", in linear time. Equal items keep their order.
 * Returns 0 or -ENOMEM.
 */
#define kstrobe_array_sort_by_start(array) ({						\
	__auto_type ordered = (array);							\
											\
	_Static_assert(!offsetof(__typeof__(*ordered->at), start) &&			\
		       sizeof(ordered->at->start) == sizeof(uint32_t), "no start");	\
	kstrobe_sort_by_start(ordered->at, ordered->nr, sizeof(*ordered->at));		\
})

/*
 * In an array sorted by @field, counts the items in which it is at most @value. The first probe
 * narrows the search to a power of two, so that each later step is half of the one before.
 * The steps are in bytes, which spares each a multiplication.
 */
#define kstrobe_array_rank(array, field, value) ({					\
	__auto_type ranked = (array);							\
	__auto_type rank_low = ranked->at;						\
	__auto_type rank_key = (value);							\
	size_t rank_count = ranked->nr;							\
											\
	if (rank_count) {								\
		size_t rank_step = 1UL << (63 - __builtin_clzll(rank_count));		\
											\
		if (rank_low[rank_count - rank_step].field <= rank_key)			\
			rank_low += rank_count - rank_step;				\
		for (rank_step *= sizeof(*rank_low); (rank_step /= 2) >= sizeof(*rank_low);) {\
			__typeof__(rank_low) rank_mid = (void *)((char *)rank_low + rank_step);\
											\
			rank_low = rank_mid->field <= rank_key ? rank_mid : rank_low;	\
		}									\
		rank_count = rank_low - ranked->at + (rank_low->field <= rank_key);	\
	}										\
	rank_count;									\
})

/* A range of file offsets, from @start up to but not including @end. */
struct kstrobe_extent {
	uint32_t start, end;
};

/* kstrobe_extent_find() needs these to be sorted, and not to overlap. */
struct kstrobe_extents {
	struct kstrobe_extent *at;
	size_t nr, room;
};

/* Returns the extent that holds @offset, or NULL. */
static inline const struct kstrobe_extent *
kstrobe_extent_find(const struct kstrobe_extents *extents, uint32_t offset)
{
	size_t rank = kstrobe_array_rank(extents, start, offset);

	return rank && offset < extents->at[rank - 1].end ? &extents->at[rank - 1] : NULL;
}

#endif
