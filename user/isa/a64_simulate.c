// SPDX-License-Identifier: GPL-2.0-only
/* Works out what an A64 instruction that depends on its address does. */
#include "isa/a64_decode.h"
#include "isa/a64_simulate.h"

/* An odd condition is the opposite of the even one before it, but for the last. */
static bool condition_holds(unsigned int condition, uint32_t nzcv)
{
	bool n = nzcv & 8, z = nzcv & 4, c = nzcv & 2, v = nzcv & 1;
	const bool even[] = { z, c, n, v, c && !z, n == v, n == v && !z };

	return condition >= 14 || even[condition / 2] != condition % 2;
}

static bool is_taken(const struct kstrobe_a64_insn *insn, uint64_t value, uint32_t nzcv)
{
	switch (insn->class) {
	case KSTROBE_A64_BRANCH:
		return true;
	case KSTROBE_A64_BRANCH_ON_FLAGS:
		return condition_holds(insn->condition, nzcv);
	case KSTROBE_A64_BRANCH_ON_ZERO:
		return (insn->size == 4 ? (uint32_t)value != 0 : value != 0) == insn->on_set;
	case KSTROBE_A64_BRANCH_ON_BIT:
		return (value >> insn->bit & 1) == insn->on_set;
	default:
		return false;
	}
}

static uint64_t result_of(const struct kstrobe_a64_insn *insn, uint64_t pc, uint64_t literal)
{
	if (insn->class == KSTROBE_A64_ADDRESS)
		return (insn->by_page ? pc & ~0xfffULL : pc) + insn->displacement;
	if (insn->extends_sign)
		return (int64_t)(int32_t)literal;
	return insn->size == 4 ? (uint32_t)literal : literal;
}

struct kstrobe_a64_load kstrobe_a64_load_of(uint32_t opcode, uint64_t pc)
{
	struct kstrobe_a64_insn insn = kstrobe_a64_decode(opcode);

	if (insn.class != KSTROBE_A64_LOAD_LITERAL)
		return (struct kstrobe_a64_load) { 0 };
	return (struct kstrobe_a64_load) { .address = pc + insn.displacement, .size = insn.size };
}

bool kstrobe_a64_simulate(uint32_t opcode, uint64_t literal, struct kstrobe_a64_state *state)
{
	struct kstrobe_a64_insn insn = kstrobe_a64_decode(opcode);
	uint64_t pc = state->pc, value = insn.reg == KSTROBE_A64_ZR ? 0 : state->x[insn.reg];

	if (insn.treatment != KSTROBE_A64_SIMULATE)
		return false;

	/* "blr x30" jumps to the old value. */
	if (insn.class == KSTROBE_A64_BRANCH_TO_REGISTER)
		state->pc = value;
	else
		state->pc += is_taken(&insn, value, state->nzcv) ? insn.displacement :
								   KSTROBE_A64_LENGTH;
	if (insn.links)
		state->x[KSTROBE_A64_LR] = pc + KSTROBE_A64_LENGTH;
	if ((insn.class == KSTROBE_A64_ADDRESS || insn.class == KSTROBE_A64_LOAD_LITERAL) &&
	    insn.reg != KSTROBE_A64_ZR)
		state->x[insn.reg] = result_of(&insn, pc, literal);
	return true;
}
