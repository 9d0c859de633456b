// SPDX-License-Identifier: GPL-2.0-only
/* What can be known of an AArch32 function's frame by reading its instructions. */
#include <stdlib.h>

#include "table/arm/frame.h"
#include "unwind/lookup.h"

#define MAX_DEPTH	(1 << 29)
#define WORD		4
/* These are r0 to r3, ip and lr. */
#define SCRATCH_REGS	0x500fU

enum { SP = KSTROBE_ARM_SP, LR = KSTROBE_ARM_LR, PC = KSTROBE_ARM_PC };

/* The last two are the bases too, in this order. */
static const uint8_t own_reg[KSTROBE_NR_SAVED] = { KSTROBE_ARM_LR, 7, 11 };
static const uint8_t *const base_reg = own_reg + KSTROBE_SAVED_FP;
static const struct kstrobe_arm_value unknown;

const struct kstrobe_arm_frame kstrobe_arm_entry_frame = {
	.base = { KSTROBE_UNKNOWN, KSTROBE_UNKNOWN },
	.lockstep = KSTROBE_UNKNOWN,
	.spare = KSTROBE_NO_REG,
	.holders = { 1U << KSTROBE_ARM_LR, 1U << 7, 1U << 11 },
};

static struct kstrobe_arm_value value_of(enum kstrobe_arm_kind kind, int32_t number)
{
	return (struct kstrobe_arm_value) { .kind = kind, .number = number };
}

static struct kstrobe_arm_value at_depth(int64_t depth)
{
	return llabs(depth) <= MAX_DEPTH ? value_of(KSTROBE_ARM_DEPTH, (int32_t)depth) : unknown;
}

static int32_t depth_of(struct kstrobe_arm_value value)
{
	return value.kind == KSTROBE_ARM_DEPTH ? value.number : KSTROBE_UNKNOWN;
}

static struct kstrobe_arm_value plus(struct kstrobe_arm_value value, int64_t addend)
{
	if (!addend)
		return value;
	if (value.kind == KSTROBE_ARM_DEPTH)
		return at_depth(value.number - addend);
	if (value.kind == KSTROBE_ARM_CONSTANT || value.kind == KSTROBE_ARM_ADDRESS)
		return value_of(value.kind, (int32_t)(value.number + addend));
	return unknown;
}

void kstrobe_arm_state_init(struct kstrobe_arm_state *state, const struct kstrobe_arm_frame *frame,
			    struct kstrobe_bytes code, uint32_t code_offset)
{
	unsigned int holders;
	int i;

	*state = (struct kstrobe_arm_state) { .frame = *frame, .code = code, .code_offset = code_offset, .size_reg = KSTROBE_NO_REG };
	state->reg[SP] = at_depth(frame->sp);
	for (i = 0; i < KSTROBE_ARM_NR_BASES; i++)
		state->reg[base_reg[i]] = at_depth(frame->base[i]);
	if (frame->spare != KSTROBE_NO_REG && frame->spare != SP)
		state->reg[frame->spare] = at_depth(frame->spare_depth);
	for (i = 0; i < KSTROBE_NR_SAVED; i++) {
		for (holders = frame->holders[i]; holders; holders &= holders - 1)
			state->reg[__builtin_ctz(holders)] = value_of(KSTROBE_ARM_CALLERS, i);
	}
}

/* Instructions */

static void set_spare(struct kstrobe_arm_frame *frame, unsigned int reg, int32_t depth, int32_t offset)
{
	frame->spare = reg;
	frame->spare_depth = depth;
	frame->spare_offset = offset;
}

static void drop_spare(struct kstrobe_arm_frame *frame)
{
	set_spare(frame, KSTROBE_NO_REG, 0, 0);
}

/* Of the registers that point into the frame, the one nearest to its top is the likeliest to have the old sp. */
static void find_spare(struct kstrobe_arm_state *state)
{
	struct kstrobe_arm_frame *frame = &state->frame;
	unsigned int reg;

	for (reg = 0; reg < PC; reg++) {
		int32_t depth = depth_of(state->reg[reg]);

		if (depth != KSTROBE_UNKNOWN && reg != base_reg[0] && reg != base_reg[1] &&
		    (frame->spare == KSTROBE_NO_REG || abs(depth) < abs(frame->spare_depth)))
			set_spare(frame, reg, depth, 0);
	}
}

static void set_sp(struct kstrobe_arm_frame *frame, int32_t depth)
{
	int which;

	frame->sp = depth;
	if (depth == KSTROBE_UNKNOWN)
		return;
	drop_spare(frame);
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (frame->slot[which] > depth)
			frame->slot[which] = 0;
	}
}

static void set(struct kstrobe_arm_state *state, unsigned int reg, struct kstrobe_arm_value value)
{
	struct kstrobe_arm_frame *frame = &state->frame;
	struct kstrobe_arm_value old = state->reg[reg];

	if (reg == SP && value.kind != KSTROBE_ARM_DEPTH)
		value = unknown;
	state->reg[reg] = value;
	if (reg == PC)
		return;
	if (old.kind == KSTROBE_ARM_CALLERS)
		frame->holders[old.number] &= ~(1U << reg);
	if (value.kind == KSTROBE_ARM_CALLERS)
		frame->holders[value.number] |= 1U << reg;
	if (reg == SP || reg == state->size_reg)
		state->size_reg = KSTROBE_NO_REG;
	if (reg == SP || reg == LR)
		frame->lockstep = KSTROBE_UNKNOWN;
	if (reg == frame->spare)
		drop_spare(frame);
	if (reg == base_reg[0] || reg == base_reg[1])
		frame->base[reg == base_reg[1]] = depth_of(value);
	else if (reg == SP)
		set_sp(frame, depth_of(value));
}

static void forget(struct kstrobe_arm_state *state, unsigned int regs)
{
	for (; regs; regs &= regs - 1)
		set(state, __builtin_ctz(regs), unknown);
}

static void set_lockstep(struct kstrobe_arm_frame *frame, uint32_t difference)
{
	if (!(difference % WORD))
		frame->lockstep = (int32_t)(difference & KSTROBE_LOCKSTEP_MASK);
}

/* A word that has been kept on the stack stays known while sp moves by a constant. */
static void add_to(struct kstrobe_arm_state *state, unsigned int rd, unsigned int rn, int64_t addend)
{
	struct kstrobe_arm_frame *frame = &state->frame;
	int64_t offset = frame->spare_offset - addend;
	bool keeps_word = rd == SP && rn == SP && frame->spare == SP && offset >= 0 && offset <= MAX_DEPTH;
	int32_t depth = frame->spare_depth, lockstep = frame->lockstep;
	uint8_t size_reg = state->size_reg;

	set(state, rd, plus(state->reg[rn], addend));
	if (size_reg != KSTROBE_NO_REG && rd == rn && (rd == SP || rd == size_reg) && llabs(state->sum_depth - addend) <= MAX_DEPTH) {
		state->size_reg = size_reg;
		state->sum_depth -= (int32_t)addend;
	}
	if (keeps_word)
		set_spare(frame, SP, depth, (int32_t)offset);
	if (rd == rn && (rd == SP || rd == LR) && lockstep != KSTROBE_UNKNOWN)
		set_lockstep(frame, lockstep - addend);
	else if (rd == LR && state->reg[LR].kind == KSTROBE_ARM_ADDRESS && frame->sp != KSTROBE_UNKNOWN)
		set_lockstep(frame, frame->sp - state->code_offset - state->reg[LR].number);
}

static void tag(struct kstrobe_arm_state *state, unsigned int reg)
{
	int32_t lockstep = state->frame.lockstep;

	set(state, reg, unknown);
	if (reg == LR)
		state->frame.lockstep = lockstep;
}

static void add_registers(struct kstrobe_arm_state *state, const struct kstrobe_arm_insn *insn)
{
	struct kstrobe_arm_value left = state->reg[insn->rn], right = state->reg[insn->rm], sum = unknown;

	if (right.kind == KSTROBE_ARM_CONSTANT)
		return add_to(state, insn->rd, insn->rn, (int64_t)right.number * insn->immediate);
	if (insn->immediate == 1 && left.kind == KSTROBE_ARM_CONSTANT)
		sum = plus(right, left.number);
	else if (insn->immediate == 1 && left.number == right.number &&
		 (1U << left.kind | 1U << right.kind) == (1U << KSTROBE_ARM_ADDRESS | 1U << KSTROBE_ARM_ENTRY))
		sum = value_of(KSTROBE_ARM_OFFSET_ENTRY, left.number);
	else if (insn->immediate == WORD && left.kind == KSTROBE_ARM_ADDRESS)
		sum = value_of(KSTROBE_ARM_IN_TABLE, left.number);
	else if (insn->immediate == 1 && (insn->rn == SP ? insn->rm : insn->rm == SP ? insn->rn : PC) == state->size_reg)
		sum = at_depth(state->sum_depth);
	set(state, insn->rd, sum);
	if (insn->immediate == -1 && insn->rd == SP && left.kind == KSTROBE_ARM_DEPTH && insn->rm != SP) {
		state->size_reg = insn->rm;
		state->sum_depth = left.number;
	}
}

static struct kstrobe_arm_value load_word(const struct kstrobe_arm_state *state, unsigned int rn, int32_t offset)
{
	struct kstrobe_arm_value address = plus(state->reg[rn], offset);
	const struct kstrobe_arm_frame *frame = &state->frame;
	int which;

	if (rn == SP && frame->spare == SP && offset == frame->spare_offset)
		return at_depth(frame->spare_depth);
	if (rn == PC) {
		struct kstrobe_bytes literal = kstrobe_bytes_from(state->code, (uint32_t)address.number);
		uint32_t word = kstrobe_read_u32(&literal);

		return literal.bad ? unknown : value_of(KSTROBE_ARM_CONSTANT, (int32_t)word);
	}
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (frame->slot[which] && frame->slot[which] == depth_of(address))
			return value_of(KSTROBE_ARM_CALLERS, which);
	}
	return unknown;
}

static void load(struct kstrobe_arm_state *state, const struct kstrobe_arm_insn *insn)
{
	struct kstrobe_arm_value values[KSTROBE_ARM_NR_REGS];
	int i;

	for (i = 0; i < insn->nr_regs; i++)
		values[i] = load_word(state, insn->rn, insn->immediate + WORD * i);
	if (insn->writeback)
		add_to(state, insn->rn, insn->rn, insn->writeback);
	for (i = 0; i < insn->nr_regs; i++)
		set(state, insn->regs[i], values[i]);
}

static void store_in_frame(struct kstrobe_arm_state *state, const struct kstrobe_arm_insn *insn, int32_t depth)
{
	struct kstrobe_arm_frame *frame = &state->frame;
	int i;

	for (i = 0; i < KSTROBE_NR_SAVED; i++) {
		if (frame->slot[i] - WORD < depth && frame->slot[i] > depth - insn->size)
			frame->slot[i] = 0;
	}
	for (i = 0; i < insn->nr_regs; i++, depth -= WORD) {
		struct kstrobe_arm_value value = state->reg[insn->regs[i]];

		if (value.kind == KSTROBE_ARM_CALLERS && !frame->slot[value.number] && depth > 0)
			frame->slot[value.number] = depth;
	}
}

/* Assembly that has realigned sp keeps the old one on its new stack. */
static void store_at_lost_sp(struct kstrobe_arm_state *state, const struct kstrobe_arm_insn *insn, int32_t offset)
{
	struct kstrobe_arm_frame *frame = &state->frame;
	int i;

	if (frame->spare == SP && frame->spare_offset + WORD > offset && frame->spare_offset < offset + insn->size)
		drop_spare(frame);
	for (i = 0; i < insn->nr_regs && frame->spare != SP; i++) {
		int32_t depth = depth_of(state->reg[insn->regs[i]]);

		if (depth >= 0 && depth <= UINT8_MAX)
			set_spare(frame, SP, depth, offset + WORD * i);
	}
}

static void store(struct kstrobe_arm_state *state, const struct kstrobe_arm_insn *insn)
{
	int32_t depth = depth_of(plus(state->reg[insn->rn], insn->immediate));

	if (depth != KSTROBE_UNKNOWN)
		store_in_frame(state, insn, depth);
	if (insn->writeback)
		add_to(state, insn->rn, insn->rn, insn->writeback);
	if (depth == KSTROBE_UNKNOWN && insn->rn == SP && state->frame.sp == KSTROBE_UNKNOWN)
		store_at_lost_sp(state, insn, insn->immediate - insn->writeback);
}

static void keep_a_spare(struct kstrobe_arm_state *state)
{
	struct kstrobe_arm_frame *frame = &state->frame;

	if (frame->spare != KSTROBE_NO_REG)
		return;
	/* Assembly copies sp to ip, and may then branch before it realigns sp. */
	if (frame->sp == KSTROBE_UNKNOWN)
		find_spare(state);
	else if (depth_of(state->reg[KSTROBE_ARM_IP]) == frame->sp)
		set_spare(frame, KSTROBE_ARM_IP, frame->sp, 0);
}

void kstrobe_arm_apply(struct kstrobe_arm_state *state, const struct kstrobe_arm_insn *insn)
{
	struct kstrobe_arm_value rd = state->reg[insn->rd], rn = state->reg[insn->rn];

	switch (insn->op) {
	case KSTROBE_ARM_SET:
		set(state, insn->rd, value_of(KSTROBE_ARM_CONSTANT, insn->immediate));
		break;
	case KSTROBE_ARM_SET_TOP:
		rd.number = (int32_t)((uint16_t)rd.number | (uint32_t)insn->immediate << 16);
		set(state, insn->rd, rd.kind == KSTROBE_ARM_CONSTANT ? rd : unknown);
		break;
	case KSTROBE_ARM_ADD_IMMEDIATE:
		add_to(state, insn->rd, insn->rn, insn->immediate);
		break;
	case KSTROBE_ARM_ADD_REGISTER:
		add_registers(state, insn);
		break;
	case KSTROBE_ARM_TAG:
		tag(state, insn->rd);
		break;
	case KSTROBE_ARM_LOAD:
		load(state, insn);
		break;
	case KSTROBE_ARM_STORE:
		store(state, insn);
		break;
	case KSTROBE_ARM_LOAD_INDEXED:
		set(state, insn->rd, rn.kind == KSTROBE_ARM_ADDRESS ? value_of(KSTROBE_ARM_ENTRY, rn.number) : unknown);
		break;
	case KSTROBE_ARM_SYSTEM_CALL:
		set(state, 0, unknown);
		break;
	default:
		break;
	}
	forget(state, insn->writes);
	keep_a_spare(state);
}

void kstrobe_arm_apply_call(struct kstrobe_arm_state *state)
{
	forget(state, SCRATCH_REGS);
	keep_a_spare(state);
}

/* Paths that meet */

void kstrobe_arm_meet_frames(struct kstrobe_arm_frame *frame, const struct kstrobe_arm_frame *other)
{
	int i;

	if (frame->sp != other->sp)
		frame->sp = KSTROBE_UNKNOWN;
	for (i = 0; i < KSTROBE_ARM_NR_BASES; i++) {
		if (frame->base[i] != other->base[i])
			frame->base[i] = KSTROBE_UNKNOWN;
	}
	if (frame->lockstep != other->lockstep)
		frame->lockstep = KSTROBE_UNKNOWN;
	if (frame->spare != other->spare || frame->spare_depth != other->spare_depth ||
	    frame->spare_offset != other->spare_offset)
		drop_spare(frame);
	for (i = 0; i < KSTROBE_NR_SAVED; i++) {
		frame->holders[i] &= other->holders[i];
		if (frame->slot[i] != other->slot[i])
			frame->slot[i] = 0;
	}
	frame->flags |= other->flags;
}

void kstrobe_arm_meet_states(struct kstrobe_arm_state *state, const struct kstrobe_arm_state *other)
{
	unsigned int reg;

	kstrobe_arm_meet_frames(&state->frame, &other->frame);
	if (state->size_reg != other->size_reg || state->sum_depth != other->sum_depth)
		state->size_reg = KSTROBE_NO_REG;
	for (reg = 0; reg < KSTROBE_ARM_NR_REGS; reg++) {
		if (state->reg[reg].kind != other->reg[reg].kind || state->reg[reg].number != other->reg[reg].number)
			state->reg[reg] = unknown;
	}
}

/* sp may differ if the frame has a base, as after alloca(). */
bool kstrobe_arm_frames_agree(const struct kstrobe_arm_frame *a, const struct kstrobe_arm_frame *b)
{
	if ((a->flags | b->flags) & KSTROBE_ARM_ROOT)
		return a->flags & b->flags & KSTROBE_ARM_ROOT;
	if (a->slot[KSTROBE_SAVED_RA] != b->slot[KSTROBE_SAVED_RA] &&
	    !(a->holders[KSTROBE_SAVED_RA] & b->holders[KSTROBE_SAVED_RA]))
		return false;
	return a->sp == b->sp || a->sp == KSTROBE_UNKNOWN || b->sp == KSTROBE_UNKNOWN ||
	       (a->lockstep == b->lockstep && a->lockstep != KSTROBE_UNKNOWN) ||
	       (a->base[0] == b->base[0] && a->base[0] != KSTROBE_UNKNOWN) ||
	       (a->base[1] == b->base[1] && a->base[1] != KSTROBE_UNKNOWN);
}

/* Rules */

static bool express_cfa(const struct kstrobe_arm_frame *frame, bool prefers_base, struct kstrobe_rule *rule)
{
	/* A frame pointer is the one nearer to the top. The other may point at a variable, and is not kept for long. */
	int base = frame->base[0] == KSTROBE_UNKNOWN ||
		   (frame->base[1] != KSTROBE_UNKNOWN && frame->base[1] < frame->base[0]);

	if (frame->base[base] != KSTROBE_UNKNOWN && (prefers_base || frame->sp == KSTROBE_UNKNOWN)) {
		rule->cfa_reg = base_reg[base];
		rule->cfa_offset = frame->base[base];
	} else if (frame->sp != KSTROBE_UNKNOWN) {
		rule->cfa_reg = SP;
		rule->cfa_offset = frame->sp;
	} else if (frame->lockstep != KSTROBE_UNKNOWN) {
		rule->kind = KSTROBE_RULE_LOCKSTEP;
		rule->cfa_reg = SP;
		rule->cfa_index = LR;
		rule->cfa_offset = frame->lockstep;
	} else if (frame->spare == SP) {
		rule->kind = KSTROBE_RULE_LOAD;
		rule->cfa_reg = SP;
		rule->cfa_offset = frame->spare_offset;
		rule->cfa_addend = frame->spare_depth;
	} else {
		rule->cfa_reg = frame->spare;
		rule->cfa_offset = frame->spare_depth;
	}
	return rule->cfa_reg != KSTROBE_NO_REG;
}

struct kstrobe_rule kstrobe_arm_frame_rule(const struct kstrobe_arm_frame *frame, bool prefers_base)
{
	struct kstrobe_rule rule = {
		.kind = KSTROBE_RULE_OFFSET,
		.flags = (frame->sp ? KSTROBE_RULE_SAVES_OTHERS : 0) | (frame->flags & KSTROBE_ARM_CLONED ? KSTROBE_RULE_CLONED : 0),
	};
	int which;

	if (frame->flags & KSTROBE_ARM_ROOT)
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_ROOT };
	if (frame->flags & KSTROBE_ARM_AMBIGUOUS || !kstrobe_arm_has_return_address(frame) ||
	    !express_cfa(frame, prefers_base, &rule))
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_UNSUPPORTED };
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (frame->slot[which]) {
			rule.where[which] = KSTROBE_WHERE_CFA;
			rule.offset[which] = -frame->slot[which];
		} else if (!frame->holders[which]) {
			rule.where[which] = KSTROBE_WHERE_LOST;
		} else if (!(frame->holders[which] >> own_reg[which] & 1)) {
			rule.where[which] = KSTROBE_WHERE_REGISTER;
			rule.offset[which] = __builtin_ctz(frame->holders[which]);
		}
	}
	return rule;
}

bool kstrobe_arm_frame_from_rule(const struct kstrobe_rule *rule, struct kstrobe_arm_frame *frame)
{
	int which;

	*frame = kstrobe_arm_entry_frame;
	frame->sp = rule->cfa_reg == SP ? rule->cfa_offset : KSTROBE_UNKNOWN;
	for (which = 0; which < KSTROBE_ARM_NR_BASES; which++) {
		if (rule->cfa_reg == base_reg[which])
			frame->base[which] = rule->cfa_offset;
	}
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (rule->where[which] != KSTROBE_WHERE_SAME || rule->cfa_reg == own_reg[which])
			frame->holders[which] = 0;
		if (rule->where[which] == KSTROBE_WHERE_CFA)
			frame->slot[which] = -rule->offset[which];
	}
	return rule->kind == KSTROBE_RULE_OFFSET && frame->slot[KSTROBE_SAVED_RA] > 0 &&
	       (rule->cfa_reg == SP || rule->cfa_reg == base_reg[0] || rule->cfa_reg == base_reg[1]);
}

/* Where they rest on different registers, only the place of the return address compares. */
bool kstrobe_arm_rules_conflict(const struct kstrobe_rule *a, const struct kstrobe_rule *b)
{
	if (!kstrobe_rule_has_cfa(a) || !kstrobe_rule_has_cfa(b))
		return a->kind != b->kind && MIN(a->kind, b->kind) > KSTROBE_RULE_UNSUPPORTED;
	if (a->kind == b->kind && a->cfa_reg == b->cfa_reg && a->cfa_offset != b->cfa_offset)
		return true;
	return a->where[KSTROBE_SAVED_RA] != b->where[KSTROBE_SAVED_RA] ||
	       a->offset[KSTROBE_SAVED_RA] != b->offset[KSTROBE_SAVED_RA];
}
