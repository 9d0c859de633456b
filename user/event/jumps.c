// SPDX-License-Identifier: GPL-2.0-only
/* Finds the places in a file that may jump to the start of another function. */
#include <errno.h>

#include "event/jumps.h"
#include "isa/isa.h"

#define BLOCK_SIZE	(64U << 10)
#define LONGEST_JUMP	5

static bool starts_a_function(const struct kstrobe_object *object, int64_t offset)
{
	struct kstrobe_extent extent;

	return offset >= 0 && offset <= UINT32_MAX &&
	       kstrobe_function_extent(object, offset, &extent) && extent.start == offset;
}

/* Searches the block at @start. Its last jump may reach on into the next block, up to @end. */
static int search_block(const struct kstrobe_object *object, uint32_t start, uint32_t end,
			struct kstrobe_jumps *jumps)
{
	const struct kstrobe_isa *isa = kstrobe_isa_find(object->machine);
	uint8_t code[BLOCK_SIZE + LONGEST_JUMP];
	uint32_t i, size = MIN(end - start, sizeof(code));

	if (kstrobe_image_read(object->image, start, code, size))
		return 0;
	for (i = 0; i < MIN(size, BLOCK_SIZE); i += kstrobe_isa_alignment(isa)) {
		int64_t distance = isa->jump_distance(kstrobe_bytes(code + i, size - i));
		int64_t target = start + i + distance;
		const struct kstrobe_jump jump = { .start = target, .from = start + i };

		if (distance && starts_a_function(object, target) &&
		    kstrobe_array_push(jumps, jump))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_jumps_find(const struct kstrobe_object *object, struct kstrobe_jumps *jumps)
{
	struct kstrobe_extents code = { 0 };
	int error = kstrobe_image_code(object->image, &code);
	uint64_t start;
	size_t i;

	for (i = 0; i < code.nr; i++) {
		for (start = code.at[i].start; start < code.at[i].end && !error;
		     start += BLOCK_SIZE)
			error = search_block(object, start, code.at[i].end, jumps);
	}
	free(code.at);
	if (error)
		return error;
	return kstrobe_array_sort_by_start(jumps);
}
