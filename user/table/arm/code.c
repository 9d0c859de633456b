// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the cells of a region of AArch32 code, with a log by which their changes can be undone. */
#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "table/arm/code.h"

#define STEPS_PER_BYTE	8
#define SPARE_STEPS	4096

int kstrobe_arm_code_init(struct kstrobe_arm_code *code)
{
	code->size &= ~1U;
	code->steps_left = (uint64_t)code->size * STEPS_PER_BYTE + SPARE_STEPS;
	code->cells = calloc(code->size / 2 + 2, sizeof(*code->cells));
	return code->cells ? 0 : kstrobe_no_memory();
}

void kstrobe_arm_code_deinit(struct kstrobe_arm_code *code)
{
	kstrobe_struct_set_deinit(&code->frames);
	kstrobe_struct_set_deinit(&code->rules);
	free(code->cells);
	free(code->starts.at);
	free(code->branches.at);
	free(code->returns.at);
	free(code->changes.at);
}

int kstrobe_arm_change_cell(struct kstrobe_arm_code *code, uint32_t place, uint16_t flags, uint16_t number)
{
	struct kstrobe_arm_cell *cell = kstrobe_arm_cell(code, place);
	const struct kstrobe_arm_change change = { .at = place & ~1U, .old = *cell };

	if (kstrobe_array_push(&code->changes, change))
		return -ENOMEM;
	*cell = (struct kstrobe_arm_cell) { .flags = cell->flags | flags, .number = number };
	return 0;
}

int kstrobe_arm_flag_cell(struct kstrobe_arm_code *code, uint32_t place, uint16_t flags)
{
	const struct kstrobe_arm_cell *cell = kstrobe_arm_cell(code, place);

	return cell->flags & flags ? 0 : kstrobe_arm_change_cell(code, place, flags, cell->number);
}

void kstrobe_arm_undo(struct kstrobe_arm_code *code, size_t nr_kept)
{
	while (code->changes.nr > nr_kept) {
		const struct kstrobe_arm_change *change = &code->changes.at[--code->changes.nr];

		*kstrobe_arm_cell(code, change->at) = change->old;
	}
}

int kstrobe_arm_commit(struct kstrobe_arm_code *code, bool prefers_base)
{
	int last_frame = -1, number = 0;
	size_t i;

	for (i = 0; i < code->changes.nr; i++) {
		struct kstrobe_arm_cell *cell = kstrobe_arm_cell(code, code->changes.at[i].at);

		if (!(cell->flags & KSTROBE_ARM_OPEN))
			continue;
		if (cell->number != last_frame) {
			const struct kstrobe_rule rule = kstrobe_arm_frame_rule(kstrobe_arm_frame_of(code, cell), prefers_base);

			last_frame = cell->number;
			number = kstrobe_struct_set_add(&code->rules, &rule);
		}
		if (number < 0)
			return number;
		cell->flags = (cell->flags & ~(KSTROBE_ARM_OPEN | KSTROBE_ARM_RESUMED)) | (number <= UINT16_MAX ? KSTROBE_ARM_DONE : 0);
		cell->number = number;
	}
	return 0;
}
