// SPDX-License-Identifier: GPL-2.0-only
/* Growing arrays of any type. */
#include "base/array.h"
#include "base/log.h"

/* The radix sort covers a 32-bit key with three digits. */
#define DIGIT_BITS	11
#define DIGITS		(1U << DIGIT_BITS)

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

static uint32_t start_of(const char *item)
{
	uint32_t start;

	memcpy(&start, item, sizeof(start));
	return start;
}

/* Counts the items from @from on that are in order. */
static size_t run_length(const char *from, size_t nr, size_t item_size)
{
	size_t length = 1;

	for (; length < nr && start_of(from) <= start_of(from + item_size); from += item_size)
		length++;
	return length;
}

static void sort_by_digit(char *to, const char *from, size_t nr, size_t item_size,
			  unsigned int shift)
{
	uint32_t sum = 0, position[DIGITS] = { 0 };
	size_t i;

	for (i = 0; i < nr; i++)
		position[(start_of(from + i * item_size) >> shift) % DIGITS]++;
	for (i = 0; i < DIGITS; i++) {
		sum += position[i];
		position[i] = sum - position[i];
	}
	for (i = 0; i < nr; i++, from += item_size)
		memcpy(to + item_size * position[(start_of(from) >> shift) % DIGITS]++, from,
		       item_size);
}

/* The items that follow the first run are sorted by radix, and merged into it from the back. */
int kstrobe_sort_by_start(void *items, size_t nr, size_t item_size)
{
	size_t head = nr ? run_length(items, nr, item_size) : 0, tail = nr - head;
	char *spare, *rest, *to;

	if (!tail)
		return 0;
	spare = tail <= UINT32_MAX ? reallocarray(NULL, tail, item_size) : NULL;
	if (!spare)
		return kstrobe_no_memory();
	rest = (char *)items + head * item_size;
	sort_by_digit(spare, rest, tail, item_size, 0);
	sort_by_digit(rest, spare, tail, item_size, DIGIT_BITS);
	sort_by_digit(spare, rest, tail, item_size, 2 * DIGIT_BITS);

	for (to = (char *)items + nr * item_size; tail;) {
		const char *first = (char *)items + (head ? head - 1 : 0) * item_size;
		const char *second = spare + (tail - 1) * item_size;
		bool takes_first = head && start_of(first) > start_of(second);

		to -= item_size;
		memcpy(to, takes_first ? first : second, item_size);
		head -= takes_first;
		tail -= !takes_first;
	}
	free(spare);
	return 0;
}
