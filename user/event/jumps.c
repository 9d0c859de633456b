// SPDX-License-Identifier: GPL-2.0-only
/* Finds the places in a file that may jump to the start of another function. */
#include "event/jumps.h"

#define BLOCK_SIZE	(64U << 10)
#define LONGEST_JUMP	5

#define X86_JUMP_NEAR	0xe9
#define X86_JUMP_SHORT	0xeb
#define A64_BRANCH	0x05	/* in the top six bits */

/* These return how far a jump at @code goes, or 0 if there is none. */

static int64_t x86_distance(const uint8_t *code)
{
	struct kstrobe_bytes operand = kstrobe_bytes(code + 1, sizeof(uint32_t));

	if (code[0] == X86_JUMP_SHORT)
		return 2 + (int8_t)code[1];
	return code[0] == X86_JUMP_NEAR ? 5 + (int64_t)(int32_t)kstrobe_read_u32(&operand) : 0;
}

static int64_t a64_distance(const uint8_t *code)
{
	struct kstrobe_bytes bytes = kstrobe_bytes(code, sizeof(uint32_t));
	uint32_t word = kstrobe_read_u32(&bytes);

	return word >> 26 == A64_BRANCH ? 4 * kstrobe_sign_extend(word, 26) : 0;
}

static bool starts_a_function(const struct kstrobe_program *program, int64_t offset)
{
	struct kstrobe_extent extent;

	return offset >= 0 && offset <= UINT32_MAX &&
	       kstrobe_program_extent(program, offset, &extent) && extent.start == offset;
}

/* Searches the block at @start. Its last jump may reach on into the next block, up to @end. */
static int search_block(const struct kstrobe_program *program, uint32_t start, uint32_t end,
			struct kstrobe_jumps *jumps)
{
	bool is_x86 = program->machine->link == KSTROBE_NO_REG;
	uint8_t code[BLOCK_SIZE + LONGEST_JUMP] = { 0 };
	uint32_t i;

	if (kstrobe_image_read(program->image, start, code, MIN(end - start, sizeof(code))))
		return 0;
	for (i = 0; i < MIN(end - start, BLOCK_SIZE); i += is_x86 ? 1 : sizeof(uint32_t)) {
		int64_t distance = is_x86 ? x86_distance(code + i) : a64_distance(code + i);
		int64_t target = start + i + distance;

		if (distance && starts_a_function(program, target) &&
		    kstrobe_array_push(jumps, (struct kstrobe_jump) { target, start + i }))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_jumps_find(const struct kstrobe_program *program, struct kstrobe_jumps *jumps)
{
	struct kstrobe_extents code = { 0 };
	int error = kstrobe_image_code(program->image, &code);
	uint64_t start;
	size_t i;

	for (i = 0; i < code.nr; i++) {
		for (start = code.at[i].start; start < code.at[i].end && !error; start += BLOCK_SIZE)
			error = search_block(program, start, code.at[i].end, jumps);
	}
	free(code.at);
	return error ?: kstrobe_array_sort_by_start(jumps);
}
