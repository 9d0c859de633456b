// SPDX-License-Identifier: GPL-2.0-only
/* Reads the tables by which AArch32 code jumps to the cases of a switch. */
#include "table/arm/cases.h"

#define MAX_CASES 65536

bool kstrobe_arm_cases_init(struct kstrobe_arm_cases *cases, uint32_t place, const struct kstrobe_arm_insn *insn,
			    struct kstrobe_arm_value target, uint32_t nr)
{
	*cases = (struct kstrobe_arm_cases) { .start = target.number, .entry_size = 4, .is_thumb = place & 1 };
	if (insn->op == KSTROBE_ARM_TABLE_BRANCH && insn->rn == KSTROBE_ARM_PC) {
		cases->start = kstrobe_arm_pc(place);
		cases->entry_size = insn->size;
	} else if (target.kind == KSTROBE_ARM_OFFSET_ENTRY) {
		cases->kind = KSTROBE_ARM_DISTANCES;
	} else if (target.kind == KSTROBE_ARM_ENTRY) {
		cases->kind = KSTROBE_ARM_ADDRESSES;
	} else if (target.kind == KSTROBE_ARM_IN_TABLE) {
		cases->kind = KSTROBE_ARM_BRANCHES;
	} else {
		return false;
	}
	cases->end = cases->start;
	if (!nr || nr > MAX_CASES)
		nr = MAX_CASES;
	cases->limit = cases->start + nr * cases->entry_size;
	return !(cases->start & 1);
}

static uint32_t read_case(const struct kstrobe_arm_cases *cases, const struct kstrobe_arm_code *code)
{
	struct kstrobe_bytes bytes = kstrobe_arm_bytes(code, cases->end);
	uint32_t entry = kstrobe_read_uint(&bytes, cases->entry_size), place = cases->end + cases->is_thumb;

	switch (cases->kind) {
	case KSTROBE_ARM_HALF_DISTANCES:
		return cases->start + 2 * entry + 1;
	case KSTROBE_ARM_DISTANCES:
		return (cases->start + entry) | cases->is_thumb;
	case KSTROBE_ARM_ADDRESSES:
		return (entry - code->address) | cases->is_thumb;
	default:
		return kstrobe_arm_peek(code, place).op == KSTROBE_ARM_BRANCH ? place : UINT32_MAX;
	}
}

/* A table ends where the first of its cases starts, at the latest. */
bool kstrobe_arm_cases_next(struct kstrobe_arm_cases *cases, const struct kstrobe_arm_code *code, uint32_t *place)
{
	bool is_data = cases->kind != KSTROBE_ARM_BRANCHES;

	if (cases->end >= MIN(cases->limit, code->size) ||
	    (is_data && kstrobe_arm_cell(code, cases->end)->flags & KSTROBE_ARM_TAKEN & ~KSTROBE_ARM_DATA))
		return false;
	*place = read_case(cases, code);
	if (*place >= code->size || (is_data && *place - cases->start < cases->end + cases->entry_size - cases->start))
		return false;
	if (is_data && *place > cases->start)
		cases->limit = MIN(cases->limit, *place & ~1U);
	cases->end += cases->entry_size;
	return true;
}
