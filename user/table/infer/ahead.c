// SPDX-License-Identifier: GPL-2.0-only
/* Finds a rule by reading ahead, to the frame that a switch of stacks is about to resume. */
#include "table/infer/ahead.h"
#include "unwind/lookup.h"

/* These two are in instructions. Vector code may run straight on for long. */
#define MAX_SWITCH_LENGTH	96
#define MAX_TAIL_LENGTH		2048
/* Both ways are tried at so many of a path's first branches. It goes straight on at the others. */
#define MAX_CHOICES	3

struct path {
	unsigned int max_length;
	bool crosses_thunks;
	struct kstrobe_reg_values values;
	struct kstrobe_value pc;	/* where the path's last instruction goes */
	unsigned int nr_branches;
	bool returns, saves_sp;
};

static void apply(struct path *path, const struct kstrobe_machine *machine,
		  const struct kstrobe_insn *insn)
{
	const struct kstrobe_value own_sp = { .symbol = machine->sp };
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if (move->kind == KSTROBE_MOVE_STORE)
			path->saves_sp |= kstrobe_values_related(kstrobe_values_get(&path->values, move->reg),
								 own_sp);
		kstrobe_values_apply(&path->values, move);
	}
}

/* Returns true if the path leaves the function. Each bit of @choices takes one branch. */
static bool follow(struct kstrobe_region *region, int64_t at, unsigned int choices, struct path *path)
{
	struct kstrobe_constants constants = { 0 };
	unsigned int length;

	kstrobe_values_init(&path->values);
	path->nr_branches = 0;
	path->saves_sp = false;
	for (length = 0; length < path->max_length && at >= 0 && at < region->size; length++) {
		struct kstrobe_insn insn;
		bool jumps;

		if (!region->steps_left)
			return false;
		region->steps_left--;
		insn = region->isa->decode(kstrobe_bytes(region->code + at, region->size - at),
					   &constants);
		path->returns = insn.flow == KSTROBE_FLOW_RETURN;
		if (path->returns || insn.flow == KSTROBE_FLOW_SWITCH) {
			path->pc = kstrobe_values_source(&path->values, &insn.jump);
			return true;
		}
		if (insn.flow > KSTROBE_FLOW_JUMP && !(insn.finds_got && path->crosses_thunks))
			return false;

		apply(path, region->isa->machine, &insn);
		jumps = insn.flow == KSTROBE_FLOW_JUMP;
		if (insn.flow == KSTROBE_FLOW_BRANCH && path->nr_branches < MAX_CHOICES)
			jumps = choices >> path->nr_branches++ & 1;
		at += jumps ? insn.target : insn.length;
	}
	return false;
}

/* Returns true if a rule can start from the register that @value is about, with these numbers. */
static bool is_expressible(const struct kstrobe_machine *machine, struct kstrobe_value value)
{
	return value.symbol < machine->nr_regs && value.offset == (int32_t)value.offset &&
	       value.addend == (int32_t)value.addend;
}

static void express_saved(const struct kstrobe_machine *machine, struct kstrobe_value value,
			  enum kstrobe_saved which, unsigned int own_reg, struct kstrobe_rule *rule)
{
	if (!is_expressible(machine, value) || value.addend) {
		rule->where[which] = KSTROBE_WHERE_LOST;
	} else if (value.is_loaded) {
		rule->where[which] = kstrobe_where_based(machine, value.symbol);
		rule->offset[which] = (int32_t)value.offset;
	} else if (value.symbol != own_reg) {
		rule->where[which] = KSTROBE_WHERE_REGISTER;
		rule->offset[which] = (int32_t)value.symbol;
	}
}

/* Returns true if these values are loaded from their places in one ucontext_t. */
static bool loads_context(const struct kstrobe_machine *machine, struct kstrobe_value pc,
			  struct kstrobe_value sp, struct kstrobe_value fp)
{
	int64_t frame = sp.offset - machine->signal_reg[machine->sp];

	return sp.is_loaded && pc.is_loaded && fp.is_loaded && pc.symbol == sp.symbol &&
	       fp.symbol == sp.symbol && !sp.addend && pc.offset == frame + machine->signal_pc &&
	       fp.offset == frame + machine->signal_reg[machine->fp];
}

struct kstrobe_rule kstrobe_rule_to_resume(const struct kstrobe_machine *machine,
					   const struct kstrobe_reg_values *values,
					   struct kstrobe_value pc, struct kstrobe_value sp)
{
	struct kstrobe_value fp = kstrobe_values_get(values, machine->fp);
	static const struct kstrobe_rule none = { .kind = KSTROBE_RULE_NONE };
	struct kstrobe_rule rule = {
		.kind = sp.is_loaded ? KSTROBE_RULE_LOAD : KSTROBE_RULE_OFFSET,
		.flags = KSTROBE_RULE_SAVES_OTHERS,
		.cfa_reg = sp.symbol,
		.cfa_offset = (int32_t)(sp.is_loaded ? sp.offset : sp.addend),
		.cfa_addend = sp.is_loaded ? sp.addend : 0,
	};

	if (!is_expressible(machine, sp) || (sp.is_loaded && sp.addend != rule.cfa_addend))
		return none;
	if (loads_context(machine, pc, sp, fp))
		return (struct kstrobe_rule) {
			.kind = KSTROBE_RULE_CONTEXT,
			.cfa_reg = sp.symbol,
			.cfa_offset = (int32_t)(sp.offset - machine->signal_reg[machine->sp] +
						machine->signal_context),
		};

	express_saved(machine, pc, KSTROBE_SAVED_RA, machine->link, &rule);
	express_saved(machine, fp, KSTROBE_SAVED_FP, machine->fp, &rule);
	if (machine->bx != KSTROBE_NO_REG)
		express_saved(machine, kstrobe_values_get(values, machine->bx), KSTROBE_SAVED_BX,
			      machine->bx, &rule);
	return rule.where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_LOST ? none : rule;
}

static struct kstrobe_outlook read_ahead(struct kstrobe_region *region, uint32_t at, bool has_switched,
					 unsigned int max_length)
{
	const struct kstrobe_machine *machine = region->isa->machine;
	struct kstrobe_outlook outlook = { .rule.kind = KSTROBE_RULE_NONE };
	unsigned int choices = 0, nr_branches = 0;
	struct kstrobe_value sp;
	struct path path;

	path.max_length = max_length;
	path.crosses_thunks = false;
	while (!follow(region, at, choices, &path)) {
		nr_branches = MAX(nr_branches, path.nr_branches);
		if (++choices >> nr_branches)
			return outlook;
	}
	sp = kstrobe_values_get(&path.values, machine->sp);
	if (path.returns)
		sp.addend += machine->call_pushes;
	has_switched |= sp.symbol != machine->sp && sp.symbol != machine->fp &&
			(path.returns || (path.pc.is_loaded && path.pc.symbol == sp.symbol));
	/* A jump with no switch might be one through a table, or a tail call. */
	if (path.returns || has_switched)
		outlook.rule = kstrobe_rule_to_resume(machine, &path.values, path.pc, sp);
	/* A context that has never run starts at a function's entry, so the address is taken as exact. */
	if (has_switched && kstrobe_rule_has_cfa(&outlook.rule))
		outlook.rule.flags |= KSTROBE_RULE_INTERRUPTS;
	outlook.saves_sp = path.saves_sp;
	return outlook;
}

struct kstrobe_outlook kstrobe_read_ahead(struct kstrobe_region *region, uint32_t at,
					  bool has_switched)
{
	return read_ahead(region, at, has_switched, MAX_SWITCH_LENGTH);
}

struct kstrobe_rule kstrobe_read_to_return(struct kstrobe_region *region, uint32_t at)
{
	return read_ahead(region, at, false, MAX_TAIL_LENGTH).rule;
}

int64_t kstrobe_popped_before_switch(struct kstrobe_region *region, uint32_t at)
{
	const struct kstrobe_value own_sp = { .symbol = region->isa->machine->sp };
	struct path path = { .max_length = MAX_TAIL_LENGTH, .crosses_thunks = true };
	struct kstrobe_value sp;

	if (!follow(region, at, 0, &path) || path.returns)
		return 0;
	sp = kstrobe_values_get(&path.values, own_sp.symbol);
	return kstrobe_values_related(sp, own_sp) ? sp.addend : 0;
}

struct kstrobe_rule kstrobe_region_rule(struct kstrobe_region *region, uint32_t at)
{
	const struct kstrobe_frame *frame = kstrobe_region_frame(region, kstrobe_region_cell(region, at));
	struct kstrobe_rule ahead, rule = kstrobe_frame_rule(region->isa->machine, frame);

	if (!(frame->flags & KSTROBE_FRAME_OTHER_STACK) || rule.kind == KSTROBE_RULE_ROOT ||
	    (rule.kind != KSTROBE_RULE_NONE && rule.where[KSTROBE_SAVED_FP] != KSTROBE_WHERE_LOST))
		return rule;
	ahead = kstrobe_read_ahead(region, at, true).rule;
	return ahead.kind == KSTROBE_RULE_NONE ? rule : ahead;
}
