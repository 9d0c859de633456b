// SPDX-License-Identifier: GPL-2.0-only
/* Judges a call by a glance at its callee, by the code that follows it, or by the callee's other calls. */
#include "table/infer/calls.h"

#define MAX_HELPER_LENGTH	1024	/* in instructions */
#define MAX_HELPER_DEPTH	2	/* in calls */
#define MAX_POP_DISTANCE	256	/* in bytes */
#define MAX_PADDING		64
#define MIN_ALIGNED_CALLS	4
#define MAX_BLOCKS		128
/* One call that ends its function outweighs this many that seem to return. */
#define WEIGHT_OF_END		2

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
	uint32_t at, distance = 0;
	struct kstrobe_insn insn;

	for (at = start; at < region->size && distance <= MAX_POP_DISTANCE; at += insn.length, distance += insn.length) {
		insn = peek(region, at);
		if (may_raise_sp(&insn, region->isa->machine->sp))
			return true;
		/* Where every call has arguments on the stack, several may share the code that pops them. */
		if (insn.flow == KSTROBE_FLOW_JUMP && region->isa->pushes_arguments)
			at += insn.target - insn.length;
		else if (insn.flow > KSTROBE_FLOW_PADDING && insn.flow != KSTROBE_FLOW_CALL)
			return false;
	}
	return true;
}

static bool saves_link(const struct kstrobe_machine *machine, const struct kstrobe_insn *insn)
{
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if (move->kind == KSTROBE_MOVE_STORE && move->reg == machine->link && move->base == machine->sp)
			return true;
	}
	return false;
}

bool kstrobe_calls_before_branch(const struct kstrobe_region *region, uint32_t start)
{
	struct kstrobe_insn insn = { .flow = KSTROBE_FLOW_NEXT };
	uint32_t at;

	for (at = start; at < region->size && at - start <= MAX_POP_DISTANCE && insn.flow <= KSTROBE_FLOW_PADDING;
	     at += insn.length) {
		insn = peek(region, at);
		if (insn.finds_got || saves_link(region->isa->machine, &insn))
			return false;
	}
	return insn.flow == KSTROBE_FLOW_CALL;
}

/* The blocks of a function, in the order in which they have been found. */
struct blocks {
	uint32_t at[MAX_BLOCKS];
	size_t nr;
};

static void add_block(const struct kstrobe_region *region, struct blocks *blocks, int64_t at)
{
	size_t i;

	for (i = 0; i < blocks->nr && blocks->at[i] != at; i++)
		;
	if (i == blocks->nr && i < MAX_BLOCKS && at >= 0 && at < region->size)
		blocks->at[blocks->nr++] = at;
}

/* What follows a call may be another function, so it waits its turn, and is given up at a prologue's thunk. */
static uint16_t find_popped(struct kstrobe_region *region, int64_t function)
{
	struct blocks branches = { .nr = 0 }, sequels = { .nr = 0 };
	size_t next_branch = 0, next_sequel = 0;

	add_block(region, &branches, function);
	while (next_branch < branches.nr || next_sequel < sequels.nr) {
		bool is_sequel = next_branch == branches.nr;
		uint32_t at = is_sequel ? sequels.at[next_sequel++] : branches.at[next_branch++];
		struct kstrobe_insn insn;

		do {
			if (at >= region->size || !region->steps_left)
				break;
			region->steps_left--;
			insn = peek(region, at);
			if (insn.flow == KSTROBE_FLOW_RETURN)
				return insn.popped;
			if (insn.flow == KSTROBE_FLOW_CALL && !insn.finds_got)
				add_block(region, &sequels, at + insn.length);
			else if (insn.has_target && !insn.finds_got)
				add_block(region, &branches, at + insn.target);
			at += insn.length;
		} while (insn.flow <= KSTROBE_FLOW_BRANCH || (insn.finds_got && !is_sequel));
	}
	return 0;
}

uint16_t kstrobe_callee_pops(struct kstrobe_region *region, uint32_t at, const struct kstrobe_insn *call)
{
	int64_t callee = at + call->target;
	int popped;

	if (!region->isa->pushes_arguments || !call->has_target)
		return 0;
	popped = kstrobe_tally_recall(&region->pops, callee, 0);
	if (popped < 0) {
		popped = find_popped(region, callee);
		kstrobe_tally_remember(&region->pops, callee, 0, popped);
	}
	return popped;
}

bool kstrobe_calls_are_aligned(const struct kstrobe_region *region)
{
	uint32_t at, nr[2] = { 0 };

	for (at = 0; at < region->size; at += kstrobe_isa_alignment(region->isa)) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

		if (cell->flags & KSTROBE_CELL_CALL && kstrobe_region_frame(region, cell)->sp != KSTROBE_UNKNOWN)
			nr[kstrobe_region_frame(region, cell)->sp % KSTROBE_STACK_ALIGN == 0]++;
	}
	return nr[true] > nr[false] * 2 + MIN_ALIGNED_CALLS;
}

/* Finds the callee's offset, or that of the slot which holds its address. Returns false if it has neither. */
static bool identify_callee(const struct kstrobe_region *region, uint32_t at, const struct kstrobe_insn *call,
			    int64_t *callee)
{
	struct kstrobe_operands operands;

	*callee = at + call->target;
	if (call->has_target)
		return true;
	operands = region->isa->operands(kstrobe_bytes(region->code + at, region->size - at));
	*callee = at + operands.reference;
	return operands.has_reference;
}

bool kstrobe_call_is_in_doubt(const struct kstrobe_region *region, uint32_t at, const struct kstrobe_insn *call)
{
	int64_t callee;

	return region->doubtful.nr && identify_callee(region, at, call, &callee) &&
	       kstrobe_pairs_find(&region->doubtful, callee, 0) >= 0;
}

enum sequel { UNCLEAR, STOPS, RESUMES };

/* Says what the code at @next shows of the call before it, which is in @cell. */
static enum sequel judge_sequel(const struct kstrobe_region *region, const struct kstrobe_cell *cell, uint32_t next,
				uint16_t popped)
{
	const struct kstrobe_cell *after = kstrobe_region_cell(region, next);

	if (after->flags & (KSTROBE_CELL_START | KSTROBE_CELL_BARRIER))
		return STOPS;
	next += kstrobe_isa_padding(region->isa, region->code + next, MIN(region->size - next, MAX_PADDING));
	after = kstrobe_region_cell(region, next);
	if (next == region->size || after->flags & (KSTROBE_CELL_START | KSTROBE_CELL_BARRIER) ||
	    (after->frame && kstrobe_region_frame(region, after)->sp + popped != kstrobe_region_frame(region, cell)->sp &&
	     !kstrobe_frame_has_record(kstrobe_region_frame(region, after))))
		return STOPS;
	return after->flags & KSTROBE_CELL_RESUMED ? RESUMES : UNCLEAR;
}

static int count_sequels(struct kstrobe_region *region, struct kstrobe_tally *sequels)
{
	uint32_t at;

	for (at = 0; at < region->size; at += kstrobe_isa_alignment(region->isa)) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
		struct kstrobe_insn call;
		enum sequel sequel;
		int64_t callee;

		if (!(cell->flags & KSTROBE_CELL_CALL))
			continue;
		call = peek(region, at);
		sequel = judge_sequel(region, cell, at + call.length, kstrobe_callee_pops(region, at, &call));
		if (identify_callee(region, at, &call, &callee) && kstrobe_tally_add(sequels, callee, sequel, 1) < 0)
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_find_doubtful_callees(struct kstrobe_region *region)
{
	struct kstrobe_tally sequels = { 0 };
	int result = count_sequels(region, &sequels);
	size_t i;

	for (i = 0; i < sequels.keys.nr && result >= 0; i++) {
		uint64_t callee = sequels.keys.at[i].a;
		int nr_resumed = kstrobe_tally_recall(&sequels, callee, RESUMES);

		if (sequels.keys.at[i].b != STOPS || nr_resumed > (int64_t)sequels.counts.at[i] * WEIGHT_OF_END ||
		    kstrobe_pairs_find(&region->doubtful, callee, 0) >= 0)
			continue;
		result = kstrobe_pairs_add(&region->doubtful, callee, 0) < 0 ? -ENOMEM : result || nr_resumed > 0;
	}
	kstrobe_tally_deinit(&sequels);
	return result;
}
