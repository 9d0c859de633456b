// SPDX-License-Identifier: GPL-2.0-only
/* One row of CFI, and the rule that expresses it. */
#include "isa/frame.h"
#include "table/cfi_state.h"
#include "table/dwarf.h"

static bool accept(struct kstrobe_bytes *bytes, uint8_t op)
{
	if (!kstrobe_bytes_left(bytes) || *bytes->at != op)
		return false;
	bytes->at++;
	return true;
}

/* Accepts one of the 32 operations that count up from @first, and stores which one it was. */
static bool accept_range(struct kstrobe_bytes *bytes, uint8_t first, uint8_t *number)
{
	if (!kstrobe_bytes_left(bytes) || (uint8_t)(*bytes->at - first) >= 32)
		return false;
	*number = *bytes->at++ - first;
	return true;
}

static bool accept_register(struct kstrobe_bytes *bytes, uint8_t *reg, int64_t *offset)
{
	if (!accept_range(bytes, OP_BREG0, reg))
		return false;
	*offset = kstrobe_read_sleb(bytes);
	return true;
}

static bool at_end(const struct kstrobe_bytes *bytes)
{
	return !bytes->bad && !kstrobe_bytes_left(bytes);
}

/* Matches what follows rip in "rsp + 8 + ((rip & 15) >= STEP << 3)", or in its like for i386. */
static bool match_plt(const struct kstrobe_machine *machine, struct kstrobe_bytes bytes, uint8_t *step)
{
	return accept(&bytes, OP_LIT0 + 15) && accept(&bytes, OP_AND) &&
	       accept_range(&bytes, OP_LIT0, step) && *step && *step < 16 &&
	       accept(&bytes, OP_GE) &&
	       accept(&bytes, OP_LIT0 + __builtin_ctz(machine->word_size)) && accept(&bytes, OP_SHL) &&
	       accept(&bytes, OP_PLUS) && at_end(&bytes);
}

static uint64_t accept_addend(struct kstrobe_bytes *bytes)
{
	uint64_t sum = 0;

	while (accept(bytes, OP_PLUS_UCONST))
		sum += kstrobe_read_uleb(bytes);
	return sum;
}

struct kstrobe_cfa kstrobe_cfi_match_cfa(const struct kstrobe_machine *machine,
					 struct kstrobe_bytes expression)
{
	const struct kstrobe_cfa unsupported = { .kind = KSTROBE_RULE_UNSUPPORTED };
	struct kstrobe_cfa cfa = { .kind = KSTROBE_RULE_OFFSET };
	struct kstrobe_bytes *bytes = &expression;
	uint64_t addend = 0;
	int64_t zero = 0;
	uint8_t reg;

	if (!accept_register(bytes, &reg, &cfa.offset))
		return unsupported;
	cfa.reg = reg;

	if (accept_register(bytes, &reg, &zero)) {
		/* On x86, the pc has the number after those of the general registers. */
		if (machine->call_pushes && reg == machine->nr_regs)
			return !zero && match_plt(machine, *bytes, &cfa.plt_step) ? cfa : unsupported;
		if (zero || reg >= machine->nr_regs || !accept(bytes, OP_LIT0 + machine->word_size) ||
		    !accept(bytes, OP_MUL) || !accept(bytes, OP_PLUS) || !accept(bytes, OP_DEREF))
			return unsupported;
		cfa.kind = KSTROBE_RULE_LOAD_INDEXED;
		cfa.index = reg;
	} else if (accept(bytes, OP_DEREF)) {
		cfa.kind = KSTROBE_RULE_LOAD;
	}

	if (cfa.kind != KSTROBE_RULE_OFFSET)
		addend = accept_addend(bytes);
	/* OCaml finds the stack of a fiber's parent in this way. */
	if (cfa.kind == KSTROBE_RULE_LOAD && addend <= UINT8_MAX && accept(bytes, OP_DEREF)) {
		cfa.kind = KSTROBE_RULE_LOAD_TWICE;
		cfa.index = addend;
		addend = accept_addend(bytes);
	}
	cfa.addend = addend;
	return at_end(bytes) && addend <= UINT8_MAX ? cfa : unsupported;
}

struct kstrobe_cfi_location kstrobe_cfi_match_location(const struct kstrobe_machine *machine,
						       struct kstrobe_bytes expression)
{
	struct kstrobe_cfi_location location = { .where = KSTROBE_WHERE_LOST };
	uint8_t reg;

	/* The CFA starts out on the expression's stack. */
	accept(&expression, OP_DROP);
	if (accept_register(&expression, &reg, &location.offset) && at_end(&expression) &&
	    reg < machine->nr_regs)
		location.where = kstrobe_where_based(machine, reg);
	return location;
}

/* Makes a location that is relative to @cfa independent of it, for a rule that has another CFA. */
static struct kstrobe_cfi_location without_cfa(const struct kstrobe_machine *machine,
					       const struct kstrobe_cfa *cfa,
					       struct kstrobe_cfi_location location)
{
	if (location.where != KSTROBE_WHERE_CFA)
		return location;
	if (cfa->kind != KSTROBE_RULE_OFFSET || cfa->reg >= machine->nr_regs ||
	    !kstrobe_cfi_fits(cfa->offset) || !kstrobe_cfi_fits(location.offset))
		return (struct kstrobe_cfi_location) { .where = KSTROBE_WHERE_LOST };
	location.where = kstrobe_where_based(machine, cfa->reg);
	location.offset += cfa->offset;
	return location;
}

static inline void set_location(struct kstrobe_rule *rule, int which,
				struct kstrobe_cfi_location location,
				const struct kstrobe_machine *machine)
{
	if (location.where == KSTROBE_WHERE_SAME)
		return;
	if (location.where == KSTROBE_WHERE_LOST || location.where == KSTROBE_WHERE_UNDEFINED ||
	    !kstrobe_cfi_fits(location.offset) ||
	    (location.where == KSTROBE_WHERE_REGISTER && (uint64_t)location.offset >= machine->nr_regs)) {
		rule->where[which] = KSTROBE_WHERE_LOST;
		return;
	}
	rule->where[which] = location.where;
	rule->offset[which] = (int32_t)location.offset;
}

/* Returns how to compute the caller's sp, for CFI that says where that has been saved. */
static struct kstrobe_cfa saved_sp(const struct kstrobe_machine *machine,
				   const struct kstrobe_cfi_state *state)
{
	struct kstrobe_cfi_location sp = without_cfa(machine, &state->cfa,
						     state->column[KSTROBE_CFI_SP]);
	struct kstrobe_cfa cfa = { .kind = KSTROBE_RULE_LOAD, .offset = sp.offset };

	if (sp.where == KSTROBE_WHERE_REGISTER)
		return (struct kstrobe_cfa) { .kind = KSTROBE_RULE_OFFSET, .reg = sp.offset };
	if (sp.where == KSTROBE_WHERE_SP || sp.where == KSTROBE_WHERE_FP)
		cfa.reg = sp.where == KSTROBE_WHERE_SP ? machine->sp : machine->fp;
	else if (sp.where >= KSTROBE_WHERE_BASED)
		cfa.reg = sp.where - KSTROBE_WHERE_BASED;
	else
		cfa.kind = KSTROBE_RULE_UNSUPPORTED;
	return cfa;
}

/* Returns false if no rule can express @state. */
static bool express(const struct kstrobe_machine *machine, const struct kstrobe_cfi_state *state,
		    struct kstrobe_rule *rule)
{
	/* In longjmp() and the like, the CFI's CFA is a buffer. A rule's is always the caller's sp. */
	bool cfa_is_sp = state->column[KSTROBE_CFI_SP].where == KSTROBE_WHERE_SAME;
	struct kstrobe_cfa cfa = cfa_is_sp ? state->cfa : saved_sp(machine, state);
	uint8_t ra;

	if (cfa.kind < KSTROBE_RULE_OFFSET || cfa.reg >= machine->nr_regs ||
	    !kstrobe_cfi_fits(cfa.offset))
		return false;

	*rule = (struct kstrobe_rule) {
		.kind = cfa.kind,
		.cfa_reg = cfa.reg,
		.cfa_index = cfa.index,
		.cfa_addend = cfa.addend,
		.cfa_offset = (int32_t)cfa.offset,
	};
	for (int which = 0; which < KSTROBE_NR_SAVED; which++)
		set_location(rule, which, cfa_is_sp ? state->column[which] :
			     without_cfa(machine, &state->cfa, state->column[which]), machine);

	ra = rule->where[KSTROBE_SAVED_RA];
	return ra != KSTROBE_WHERE_LOST &&
	       (ra != KSTROBE_WHERE_SAME || machine->link != KSTROBE_NO_REG);
}

void kstrobe_cfi_rule(const struct kstrobe_machine *machine, const struct kstrobe_cfi_state *state,
		      struct kstrobe_rule *rule)
{
	if (state->column[KSTROBE_SAVED_RA].where == KSTROBE_WHERE_UNDEFINED)
		*rule = (struct kstrobe_rule) { .kind = KSTROBE_RULE_ROOT };
	else if (!express(machine, state, rule))
		*rule = (struct kstrobe_rule) { .kind = KSTROBE_RULE_UNSUPPORTED };
}
