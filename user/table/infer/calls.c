// SPDX-License-Identifier: GPL-2.0-only
/* Judges a call by a glance at its callee, or at the code that follows it. */
#include "table/infer/calls.h"

#define MAX_HELPER_LENGTH	1024	/* in instructions */
#define MAX_HELPER_DEPTH	2	/* in calls */
#define MAX_POP_DISTANCE	256	/* in bytes */

static struct kstrobe_insn peek(const struct kstrobe_region *region, uint32_t at)
{
	return kstrobe_isa_peek(region->isa, region->code + at, region->size - at);
}

static bool is_helper(struct kstrobe_region *region, int64_t at, unsigned int depth)
{
	struct kstrobe_insn insn;
	uint32_t nr;

	for (nr = 0; nr < MAX_HELPER_LENGTH && at >= 0 && at < region->size && region->steps_left;
	     nr++, at += insn.length) {
		region->steps_left--;
		insn = peek(region, at);
		if (insn.flow > KSTROBE_FLOW_CALL)
			return insn.flow == KSTROBE_FLOW_RETURN;
		if (insn.flow == KSTROBE_FLOW_JUMP)
			at += insn.target - insn.length;
		if (insn.flow == KSTROBE_FLOW_CALL &&
		    (!depth || !insn.has_target || !is_helper(region, at + insn.target, depth - 1)))
			return false;
	}
	return false;
}

bool kstrobe_is_helper(struct kstrobe_region *region, int64_t at)
{
	return is_helper(region, at, MAX_HELPER_DEPTH);
}

static bool may_raise_sp(const struct kstrobe_insn *insn, unsigned int sp)
{
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if (move->reg == sp && move->kind != KSTROBE_MOVE_STORE && (move->base != sp || move->offset >= 0))
			return true;
	}
	return false;
}

bool kstrobe_pops_before_branch(const struct kstrobe_region *region, uint32_t start)
{
	struct kstrobe_insn insn;
	uint32_t at;

	for (at = start; at < region->size && at - start <= MAX_POP_DISTANCE; at += insn.length) {
		insn = peek(region, at);
		if (may_raise_sp(&insn, region->isa->machine->sp))
			return true;
		if (insn.flow > KSTROBE_FLOW_PADDING && insn.flow != KSTROBE_FLOW_CALL)
			return false;
	}
	return true;
}
