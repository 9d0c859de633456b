// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the large tables of constants that assembly keeps among its code.
 *
 * On x86_64 nearly any bytes pass for a few instructions, so a search for functions in such a table is slow. OpenSSL's
 * table for one elliptic curve would take six times as long as all the rest of its library.
 */
#include <errno.h>

#include "table/infer/data.h"

/* Random bytes have some thirty invalid instructions in a block, and code has none. */
#define BLOCK		1024
#define LEAST_INVALID	8
#define LEAST_SIZE	(32 * BLOCK)

static bool is_noise(const struct kstrobe_region *region, uint32_t start)
{
	uint32_t at = start, nr_invalid = 0;

	while (at < start + BLOCK && nr_invalid < LEAST_INVALID) {
		struct kstrobe_insn insn = kstrobe_isa_peek(region->isa, region->code + at, region->size - at);

		nr_invalid += insn.flow == KSTROBE_FLOW_INVALID;
		at += insn.length;
	}
	return nr_invalid == LEAST_INVALID;
}

/* The first and the last block of a table may also hold code, so they are left out. */
int kstrobe_region_find_data(struct kstrobe_region *region)
{
	uint32_t at, start, end = 0;

	if (region->isa != &kstrobe_isa_x86_64)
		return 0;
	for (at = LEAST_SIZE; at + BLOCK <= region->size; at = end + LEAST_SIZE) {
		struct kstrobe_extent inside;
		uint32_t earliest = end;

		for (end = at; end + BLOCK <= region->size && is_noise(region, end);)
			end += BLOCK;
		for (start = at; end > at && start > earliest && is_noise(region, start - BLOCK);)
			start -= BLOCK;
		inside = (struct kstrobe_extent) { .start = start + BLOCK, .end = end - BLOCK };
		if (end - start >= LEAST_SIZE && kstrobe_array_push(&region->data, inside))
			return -ENOMEM;
	}
	return 0;
}
