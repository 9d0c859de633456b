// SPDX-License-Identifier: GPL-2.0-only
/* What can be known of a function's stack frame by reading its instructions. */
#include <stdlib.h>

#include "isa/frame.h"

#define MAX_DEPTH (1 << 30)

static const struct kstrobe_place nowhere;

static bool in_slot(int32_t saved)
{
	return saved != KSTROBE_UNKNOWN && saved != KSTROBE_UNSAVED;
}

static int32_t depth_at(const struct kstrobe_reg_values *values, unsigned int reg, int32_t offset)
{
	struct kstrobe_value value = kstrobe_values_get(values, reg);

	if (value.symbol != KSTROBE_SYMBOL_CFA || value.is_loaded ||
	    llabs(value.addend + offset) > MAX_DEPTH)
		return KSTROBE_UNKNOWN;
	return (int32_t)-(value.addend + offset);
}

int32_t kstrobe_frame_depth(const struct kstrobe_reg_values *values, unsigned int reg)
{
	return depth_at(values, reg, 0);
}

static void assume_depth(struct kstrobe_reg_values *values, unsigned int reg, int32_t depth)
{
	if (depth != KSTROBE_UNKNOWN)
		kstrobe_values_set(values, reg, (struct kstrobe_value) {
			.symbol = KSTROBE_SYMBOL_CFA,
			.addend = -depth,
		});
}

void kstrobe_frame_start_run(const struct kstrobe_machine *machine,
			     const struct kstrobe_frame *frame, struct kstrobe_reg_values *values)
{
	kstrobe_values_init(values);
	assume_depth(values, machine->sp, frame->sp);
	assume_depth(values, machine->fp, frame->fp);
	if (frame->saved[KSTROBE_SAVED_RA] == KSTROBE_UNSAVED && machine->link != KSTROBE_NO_REG)
		kstrobe_values_set(values, machine->link, (struct kstrobe_value) {
			.symbol = KSTROBE_SYMBOL_RETURN_ADDRESS,
		});
	kstrobe_place_assume(&frame->cfa, KSTROBE_SYMBOL_CFA, values);
	kstrobe_place_assume(&frame->ra, KSTROBE_SYMBOL_RETURN_ADDRESS, values);
}

/* A saved value whose slot this frees is taken to be back in its register. */
static void set_sp(struct kstrobe_frame *frame, int32_t depth)
{
	int which;

	for (which = 0; which < KSTROBE_NR_SAVED && depth != KSTROBE_UNKNOWN; which++) {
		int32_t slot = frame->saved[which];

		if (!in_slot(slot) || slot <= depth ||
		    (frame->sp != KSTROBE_UNKNOWN && slot > frame->sp))
			continue;
		frame->saved[which] = KSTROBE_UNSAVED;
		if (which == KSTROBE_SAVED_FP)
			frame->fp = KSTROBE_UNKNOWN;
	}
	frame->sp = depth;
}

/* Returns the entry of @frame->saved for a register, or NULL if a walk does not need its value. */
static int32_t *saved_entry(const struct kstrobe_machine *machine, struct kstrobe_frame *frame,
			    unsigned int reg)
{
	if (reg == KSTROBE_NO_REG)
		return NULL;
	if (reg == machine->fp)
		return &frame->saved[KSTROBE_SAVED_FP];
	if (reg == machine->link)
		return &frame->saved[KSTROBE_SAVED_RA];
	return reg == machine->bx ? &frame->saved[KSTROBE_SAVED_BX] : NULL;
}

/* A leaf may use its return address's slot for something else, since the link register has that too. */
static void note_store(const struct kstrobe_machine *machine, struct kstrobe_frame *frame,
		       const struct kstrobe_reg_values *values, const struct kstrobe_move *move)
{
	int32_t *saved = saved_entry(machine, frame, move->reg), *ra = &frame->saved[KSTROBE_SAVED_RA];
	int32_t depth = depth_at(values, move->base, move->offset);

	if (depth <= 0)
		return;
	if (saved && *saved == KSTROBE_UNSAVED)
		*saved = depth;
	if (depth == *ra && saved != ra && machine->link != KSTROBE_NO_REG)
		*ra = kstrobe_values_get(values, machine->link).symbol == KSTROBE_SYMBOL_RETURN_ADDRESS ?
			      KSTROBE_UNSAVED : KSTROBE_UNKNOWN;
}

static void apply_move(const struct kstrobe_machine *machine, struct kstrobe_frame *frame,
		       struct kstrobe_reg_values *values, const struct kstrobe_move *move)
{
	int32_t *saved = saved_entry(machine, frame, move->reg);

	kstrobe_values_apply(values, move);
	if (move->kind == KSTROBE_MOVE_STORE) {
		note_store(machine, frame, values, move);
		return;
	}

	if (saved && *saved == KSTROBE_UNSAVED)
		*saved = KSTROBE_UNKNOWN;
	if (move->reg == machine->fp)
		frame->fp = kstrobe_frame_depth(values, machine->fp);
	if (move->reg != machine->sp)
		return;
	set_sp(frame, kstrobe_frame_depth(values, machine->sp));
	if (frame->sp != KSTROBE_UNKNOWN)
		frame->flags &= ~KSTROBE_FRAME_OTHER_STACK;
	else if (move->kind == KSTROBE_MOVE_LOAD ||
		 (move->kind == KSTROBE_MOVE_COPY && move->base != machine->sp &&
		  move->base != machine->fp))
		frame->flags |= KSTROBE_FRAME_OTHER_STACK;
}

static bool reads_link(const struct kstrobe_machine *machine, const struct kstrobe_move *move)
{
	if (machine->link == KSTROBE_NO_REG)
		return false;
	if (move->kind == KSTROBE_MOVE_STORE)
		return move->reg == machine->link;
	return move->kind == KSTROBE_MOVE_COPY && move->base == machine->link;
}

static struct kstrobe_place find_return_address(const struct kstrobe_machine *machine,
						const struct kstrobe_frame *frame,
						const struct kstrobe_reg_values *values)
{
	struct kstrobe_place place;

	if (in_slot(frame->saved[KSTROBE_SAVED_RA]))
		return nowhere;
	place = kstrobe_place_find(machine, values, KSTROBE_SYMBOL_RETURN_ADDRESS, &frame->ra);
	return place.addend ? nowhere : place;
}

/* Assembly moves its copy of the return address back before a tail call, whose target knows nothing of that copy. */
static bool has_restored_link(const struct kstrobe_machine *machine, const struct kstrobe_frame *frame,
			      const struct kstrobe_reg_values *values)
{
	struct kstrobe_value link;

	if (machine->link == KSTROBE_NO_REG || frame->saved[KSTROBE_SAVED_RA] != KSTROBE_UNKNOWN)
		return false;
	link = kstrobe_values_get(values, machine->link);
	return link.symbol == KSTROBE_SYMBOL_RETURN_ADDRESS && !link.is_loaded && !link.addend;
}

void kstrobe_frame_apply(const struct kstrobe_machine *machine, struct kstrobe_frame *frame,
			 struct kstrobe_reg_values *values, const struct kstrobe_move *moves, size_t nr)
{
	/* Once a function has lost sp and kept no copy, whatever looks like one is something else. */
	bool may_have_cfa = frame->sp != KSTROBE_UNKNOWN || frame->cfa.kind;
	bool may_have_ra = frame->ra.kind;
	size_t i;

	if (!nr)
		return;
	/* On i386, a pointer to the arguments lies nearer to the CFA than the old sp does, and is not kept for as long. */
	if (machine->isa == KSTROBE_ISA_I386 && frame->sp != KSTROBE_UNKNOWN)
		frame->cfa.addend = frame->sp;
	/* Assembly there may keep the old sp in ebp at first, and store that before it needs the register. */
	if (machine->isa == KSTROBE_ISA_I386 && frame->sp == KSTROBE_UNKNOWN && frame->fp != KSTROBE_UNKNOWN &&
	    !kstrobe_frame_has_record(frame)) {
		frame->cfa.addend = frame->fp;
		may_have_cfa = true;
	}
	for (i = 0; i < nr; i++) {
		may_have_ra |= reads_link(machine, &moves[i]);
		apply_move(machine, frame, values, &moves[i]);
	}

	if (may_have_cfa && frame->sp == KSTROBE_UNKNOWN && frame->fp == KSTROBE_UNKNOWN)
		frame->cfa = kstrobe_place_find(machine, values, KSTROBE_SYMBOL_CFA, &frame->cfa);
	else
		frame->cfa = nowhere;
	if (may_have_ra && has_restored_link(machine, frame, values)) {
		frame->saved[KSTROBE_SAVED_RA] = KSTROBE_UNSAVED;
		frame->ra = nowhere;
	} else if (may_have_ra) {
		frame->ra = find_return_address(machine, frame, values);
	}
}

bool kstrobe_frame_follow_drap(const struct kstrobe_machine *machine, struct kstrobe_frame *frame,
			       const struct kstrobe_move *move, unsigned int copies_from)
{
	if (!frame->drap) {
		if (frame->cfa.kind != KSTROBE_PLACE_REGISTER || frame->cfa.reg != copies_from || frame->cfa.addend)
			return false;
		frame->drap = frame->cfa.reg + 1;
		frame->sp = machine->word_size;
	} else if (move->kind == KSTROBE_MOVE_COPY && move->reg == machine->sp && move->base + 1 == frame->drap) {
		frame->drap = 0;
		frame->drap_slot = 0;
		frame->sp = -move->offset;
		frame->flags &= ~KSTROBE_FRAME_OTHER_STACK;
	} else {
		if (move->kind == KSTROBE_MOVE_STORE && move->reg + 1 == frame->drap && !frame->drap_slot)
			frame->drap_slot = MAX(frame->sp, 0);
		if (frame->sp != KSTROBE_UNKNOWN && frame->sp < frame->drap_slot)
			frame->drap_slot = 0;
		return false;
	}
	frame->cfa = nowhere;
	return true;
}

bool kstrobe_frame_has_record(const struct kstrobe_frame *frame)
{
	return in_slot(frame->fp) && frame->fp == frame->saved[KSTROBE_SAVED_FP];
}

bool kstrobe_frames_agree(const struct kstrobe_frame *a, const struct kstrobe_frame *b)
{
	if (kstrobe_frame_is_root(a) || kstrobe_frame_is_root(b))
		return kstrobe_frame_is_root(a) == kstrobe_frame_is_root(b);
	if (a->drap != b->drap)
		return false;
	/* A function that has lost track of sp still has its record, and code with no frame is no part of it. */
	if ((kstrobe_frame_has_record(a) && b->saved[KSTROBE_SAVED_FP] == KSTROBE_UNSAVED) ||
	    (kstrobe_frame_has_record(b) && a->saved[KSTROBE_SAVED_FP] == KSTROBE_UNSAVED))
		return false;
	return a->sp == b->sp || a->sp == KSTROBE_UNKNOWN || b->sp == KSTROBE_UNKNOWN ||
	       (a->fp == b->fp && a->fp != KSTROBE_UNKNOWN);
}

static void meet_places(struct kstrobe_place *place, const struct kstrobe_place *known)
{
	if (memcmp(place, known, sizeof(*place)) != 0)
		*place = nowhere;
}

bool kstrobe_frames_meet(struct kstrobe_frame *frame, const struct kstrobe_frame *known)
{
	int which;

	if (kstrobe_frame_is_root(frame))
		return true;
	if (frame->sp != known->sp)
		frame->sp = KSTROBE_UNKNOWN;
	if (frame->fp != known->fp)
		frame->fp = KSTROBE_UNKNOWN;
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (frame->saved[which] != known->saved[which])
			frame->saved[which] = KSTROBE_UNKNOWN;
	}
	meet_places(&frame->cfa, &known->cfa);
	meet_places(&frame->ra, &known->ra);
	frame->flags = known->flags;
	frame->drap = known->drap;
	frame->drap_slot = known->drap_slot;
	return !memcmp(frame, known, sizeof(*frame));
}

/* A frame record is more reliable than sp, which a callee that pops its arguments moves unseen. */
static bool express_cfa(const struct kstrobe_machine *machine, const struct kstrobe_frame *frame,
			struct kstrobe_rule *rule)
{
	const struct kstrobe_place *place = &frame->cfa;

	if (frame->sp != KSTROBE_UNKNOWN && !kstrobe_frame_has_record(frame)) {
		rule->cfa_reg = machine->sp;
		rule->cfa_offset = frame->sp;
	} else if (frame->fp != KSTROBE_UNKNOWN) {
		rule->cfa_reg = machine->fp;
		rule->cfa_offset = frame->fp;
	} else if (place->kind == KSTROBE_PLACE_REGISTER) {
		rule->cfa_reg = place->reg;
		rule->cfa_offset = place->addend;
	} else if (place->kind == KSTROBE_PLACE_MEMORY && place->addend == (uint8_t)place->addend) {
		rule->kind = KSTROBE_RULE_LOAD;
		rule->cfa_reg = place->reg;
		rule->cfa_offset = place->offset;
		rule->cfa_addend = place->addend;
	} else {
		return false;
	}
	return true;
}

/* @rule has taken the copy of the return address for the real one. */
static struct kstrobe_rule rebase_on_drap(const struct kstrobe_machine *machine, const struct kstrobe_frame *frame,
					  struct kstrobe_rule rule)
{
	int which;

	if (rule.kind != KSTROBE_RULE_OFFSET || (rule.cfa_reg != machine->sp && rule.cfa_reg != machine->fp))
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_NONE };
	for (which = KSTROBE_SAVED_FP; which < KSTROBE_NR_SAVED; which++) {
		if (rule.where[which] == KSTROBE_WHERE_CFA) {
			rule.where[which] = kstrobe_where_based(machine, rule.cfa_reg);
			rule.offset[which] += rule.cfa_offset;
		}
	}
	if (frame->drap_slot) {
		rule.kind = KSTROBE_RULE_LOAD;
		rule.cfa_offset -= frame->drap_slot;
	} else {
		rule.cfa_reg = frame->drap - 1;
		rule.cfa_offset = 0;
	}
	return rule;
}

struct kstrobe_rule kstrobe_frame_rule(const struct kstrobe_machine *machine,
				       const struct kstrobe_frame *frame)
{
	struct kstrobe_rule rule = {
		.kind = KSTROBE_RULE_OFFSET,
		.flags = frame->sp == kstrobe_call_size(machine) ? 0 : KSTROBE_RULE_SAVES_OTHERS,
	};
	uint8_t *ra = &rule.where[KSTROBE_SAVED_RA];
	int which;

	if (frame->flags & KSTROBE_FRAME_ROOT)
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_ROOT };
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (frame->saved[which] == KSTROBE_UNKNOWN) {
			rule.where[which] = KSTROBE_WHERE_LOST;
		} else if (frame->saved[which] != KSTROBE_UNSAVED) {
			rule.where[which] = KSTROBE_WHERE_CFA;
			rule.offset[which] = -frame->saved[which];
		}
	}
	if (*ra == KSTROBE_WHERE_LOST && frame->ra.kind == KSTROBE_PLACE_REGISTER) {
		*ra = KSTROBE_WHERE_REGISTER;
		rule.offset[KSTROBE_SAVED_RA] = frame->ra.reg;
	} else if (*ra == KSTROBE_WHERE_LOST && frame->ra.kind == KSTROBE_PLACE_MEMORY) {
		*ra = kstrobe_where_based(machine, frame->ra.reg);
		rule.offset[KSTROBE_SAVED_RA] = frame->ra.offset;
	}

	if (!express_cfa(machine, frame, &rule) || *ra == KSTROBE_WHERE_LOST ||
	    (*ra == KSTROBE_WHERE_SAME && machine->link == KSTROBE_NO_REG))
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_NONE };
	return frame->drap ? rebase_on_drap(machine, frame, rule) : rule;
}

/* Returns the caller's value as a frame has it. */
static int32_t saved_by_rule(const struct kstrobe_machine *machine, const struct kstrobe_rule *rule, int which)
{
	int64_t depth = -(int64_t)rule->offset[which];

	if (rule->where[which] == KSTROBE_WHERE_SAME)
		return KSTROBE_UNSAVED;
	if (rule->where[which] == kstrobe_where_based(machine, rule->cfa_reg))
		depth += rule->cfa_offset;
	else if (rule->where[which] != KSTROBE_WHERE_CFA)
		return KSTROBE_UNKNOWN;
	return depth > 0 && depth <= MAX_DEPTH ? (int32_t)depth : KSTROBE_UNKNOWN;
}

bool kstrobe_frame_from_rule(const struct kstrobe_machine *machine, const struct kstrobe_rule *rule,
			     struct kstrobe_frame *frame)
{
	int which;

	if (rule->kind != KSTROBE_RULE_OFFSET || rule->flags & ~KSTROBE_RULE_SAVES_OTHERS ||
	    (rule->cfa_reg != machine->sp && rule->cfa_reg != machine->fp) ||
	    rule->cfa_offset < kstrobe_call_size(machine) || rule->cfa_offset > MAX_DEPTH)
		return false;
	*frame = (struct kstrobe_frame) {
		.sp = rule->cfa_reg == machine->sp ? rule->cfa_offset : KSTROBE_UNKNOWN,
		.fp = rule->cfa_reg == machine->fp ? rule->cfa_offset : KSTROBE_UNKNOWN,
	};
	for (which = 0; which < KSTROBE_NR_SAVED; which++)
		frame->saved[which] = saved_by_rule(machine, rule, which);
	if (rule->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_REGISTER)
		frame->ra = (struct kstrobe_place) { .kind = KSTROBE_PLACE_REGISTER, .reg = rule->offset[KSTROBE_SAVED_RA] };
	return frame->saved[KSTROBE_SAVED_RA] != KSTROBE_UNKNOWN || frame->ra.kind;
}
