// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the rule at an address in a running program, from the way in which its function returns.
 *
 * A breadth-first search finds the shortest path to a return. That path is then run in symbols,
 * which says where the return address and the caller's sp are at its start.
 *
 * An interpreter's handlers never return, but jump to one another. A path that gives up a frame record
 * before such a jump shows that there is one, and a path that makes one shows that there is none yet.
 */
#include "base/pairs.h"
#include "table/infer/ahead.h"
#include "table/infer/onward.h"
#include "unwind/lookup.h"

#define MAX_VISITED	2048
#define MAX_RETURNS	4
#define MAX_JUMPS	4
#define MAX_STUB_LENGTH	2	/* in instructions before its jump */
#define MAX_DISPATCH	16	/* the instructions of a stub that passes on a virtual call */
#define MAX_LOOK	64	/* for a call, in instructions each way */

struct search {
	const struct kstrobe_live_code *code;
	struct kstrobe_pairs visited;	/* addresses, in the order in which they were reached */
	struct kstrobe_numbers from;	/* for each of those, the one that led to it */
	struct kstrobe_numbers path;
};

/* Returns true if the register was loaded from beside the code, by one of the few instructions before @address. */
static bool holds_literal(const struct kstrobe_live_code *code, uint64_t address, unsigned int reg)
{
	uint32_t back, size = kstrobe_isa_alignment(code->isa);
	uint8_t bytes[KSTROBE_FETCH_SIZE];

	/* Instructions of differing lengths cannot be read backwards. */
	for (back = size; size > 1 && back <= MAX_STUB_LENGTH * size; back += size) {
		struct kstrobe_bytes fetched = kstrobe_bytes(bytes, code->fetch(code->context, address - back, bytes));
		struct kstrobe_insn insn = kstrobe_isa_peek(code->isa, bytes, kstrobe_bytes_left(&fetched));

		if (insn.flow != KSTROBE_FLOW_NEXT)
			break;
		if (kstrobe_insn_writes(&insn, reg))
			return code->isa->operands(fetched).has_reference;
	}
	return false;
}

static bool has_just_called(const struct kstrobe_live_code *code, uint64_t address)
{
	const struct kstrobe_machine *machine = code->isa->machine;
	uint32_t back, size = kstrobe_isa_alignment(code->isa);
	uint8_t bytes[KSTROBE_FETCH_SIZE];

	for (back = size; back <= MAX_LOOK * size; back += size) {
		struct kstrobe_insn insn =
			kstrobe_isa_peek(code->isa, bytes, code->fetch(code->context, address - back, bytes));

		if (insn.flow > KSTROBE_FLOW_BRANCH || kstrobe_insn_writes(&insn, machine->link))
			return insn.flow == KSTROBE_FLOW_CALL;
	}
	return false;
}

static bool uses_link(const struct kstrobe_machine *machine, const struct kstrobe_insn *insn)
{
	const struct kstrobe_move *move;

	for (move = insn->moves; move < insn->moves + insn->nr_moves; move++) {
		if (move->reg == machine->link || (move->kind != KSTROBE_MOVE_OVERWRITE && move->base == machine->link))
			return true;
	}
	return false;
}

/* A function that is about to call, and does not save the link register first, has its return address elsewhere. */
static bool is_about_to_call(const struct kstrobe_live_code *code, uint64_t address)
{
	uint8_t bytes[KSTROBE_FETCH_SIZE];
	uint32_t nr;

	for (nr = 0; nr < MAX_LOOK && address != code->end; nr++) {
		struct kstrobe_insn insn = kstrobe_isa_peek(code->isa, bytes, code->fetch(code->context, address, bytes));

		if (insn.flow >= KSTROBE_FLOW_CALL || uses_link(code->isa->machine, &insn))
			return insn.flow == KSTROBE_FLOW_CALL;
		address += insn.flow == KSTROBE_FLOW_JUMP ? insn.target : insn.length;
	}
	return false;
}

bool kstrobe_link_is_stale(const struct kstrobe_live_code *code, uint64_t address)
{
	return code->isa->machine->link != KSTROBE_NO_REG && (has_just_called(code, address) || is_about_to_call(code, address));
}

/* A jump through a slot of its own is a tail call, and so is decoded as a return. */
static struct kstrobe_insn decode(const struct search *search, uint32_t index,
				  struct kstrobe_constants *constants)
{
	const struct kstrobe_live_code *code = search->code;
	const struct kstrobe_machine *machine = code->isa->machine;
	uint64_t address = search->visited.at[index].a;
	uint8_t bytes[KSTROBE_FETCH_SIZE];
	size_t size = code->fetch(code->context, address, bytes);
	struct kstrobe_insn insn = code->isa->decode(kstrobe_bytes(bytes, size), constants);

	if (insn.flow == KSTROBE_FLOW_STUB ||
	    (insn.flow == KSTROBE_FLOW_SWITCH && holds_literal(code, address, insn.jump.base))) {
		insn.flow = KSTROBE_FLOW_RETURN;
		insn.jump = (struct kstrobe_move) {
			.kind = machine->call_pushes ? KSTROBE_MOVE_LOAD : KSTROBE_MOVE_COPY,
			.base = machine->call_pushes ? machine->sp : machine->link,
		};
	}
	return insn;
}

static int visit(struct search *search, uint64_t address, uint32_t from)
{
	if (kstrobe_pairs_find(&search->visited, address, 0) >= 0)
		return 0;
	if (kstrobe_pairs_add(&search->visited, address, 0) < 0)
		return -ENOMEM;
	return kstrobe_array_push(&search->from, from);
}

static int visit_successors(struct search *search, uint32_t index, const struct kstrobe_insn *insn)
{
	uint64_t address = search->visited.at[index].a, next = address + insn->length;
	bool jumps = insn->flow == KSTROBE_FLOW_BRANCH || insn->flow == KSTROBE_FLOW_JUMP;
	bool goes_on = insn->flow <= KSTROBE_FLOW_BRANCH || insn->flow == KSTROBE_FLOW_CALL;

	if (goes_on && next != search->code->end && visit(search, next, index))
		return -ENOMEM;
	return jumps && insn->has_target ? visit(search, address + insn->target, index) : 0;
}

static void cross_call(const struct kstrobe_isa *isa, struct kstrobe_reg_values *values)
{
	uint32_t kept = isa->callee_saved | kstrobe_reg_bit(isa->machine->sp) |
			kstrobe_reg_bit(isa->machine->fp);
	struct kstrobe_move move = { .kind = KSTROBE_MOVE_OVERWRITE };

	for (; move.reg < isa->machine->nr_regs; move.reg++) {
		if (!(kept & kstrobe_reg_bit(move.reg)))
			kstrobe_values_apply(values, &move);
	}
}

/* Only a few stores are remembered, so those of ordinary variables are left out. */
static bool matters(const struct kstrobe_machine *machine, const struct kstrobe_move *move)
{
	return move->kind != KSTROBE_MOVE_STORE ||
	       (move->reg != KSTROBE_NO_REG &&
		(move->reg == machine->fp || move->reg == machine->link));
}

static bool is_word_at(struct kstrobe_value value, unsigned int reg, int64_t offset)
{
	return value.symbol == reg && value.is_loaded && value.offset == offset && !value.addend;
}

static void apply_moves(const struct kstrobe_machine *machine, const struct kstrobe_insn *insn,
			struct kstrobe_reg_values *values)
{
	size_t i;

	for (i = 0; i < insn->nr_moves; i++) {
		if (matters(machine, &insn->moves[i]))
			kstrobe_values_apply(values, &insn->moves[i]);
	}
}

/* Runs the path that leads to the instruction @last. Returns the number of its calls, or -ENOMEM. */
static int run_path(struct search *search, uint32_t last, struct kstrobe_reg_values *values)
{
	struct kstrobe_constants constants = { 0 };
	int nr_calls = 0;

	search->path.nr = 0;
	for (; last; last = search->from.at[last]) {
		if (kstrobe_array_push(&search->path, search->from.at[last]))
			return -ENOMEM;
	}
	kstrobe_values_init(values);
	while (search->path.nr) {
		struct kstrobe_insn insn = decode(search, search->path.at[--search->path.nr], &constants);

		apply_moves(search->code->isa->machine, &insn, values);
		if (insn.flow == KSTROBE_FLOW_CALL) {
			cross_call(search->code->isa, values);
			nr_calls++;
		}
	}
	return nr_calls;
}

static bool has_left_record(const struct kstrobe_machine *machine, const struct kstrobe_reg_values *values)
{
	return is_word_at(kstrobe_values_get(values, machine->fp), machine->fp, machine->record.fp_offset);
}

/* @values holds just before a return, which goes where @jump says. */
static void read_return(const struct kstrobe_machine *machine, struct kstrobe_reg_values *values,
			const struct kstrobe_move *jump, struct kstrobe_way_out *result)
{
	struct kstrobe_value pc = kstrobe_values_source(values, jump), sp = kstrobe_values_get(values, machine->sp);

	sp.addend += machine->call_pushes;
	/* A helper that builds its caller's frame returns with sp lower than it is now. */
	if (sp.symbol == machine->sp && !sp.is_loaded && !pc.is_loaded)
		sp.addend = MAX(sp.addend, 0);
	result->rule = kstrobe_rule_to_resume(machine, values, pc, sp);
	/* The stores of other registers were left out, so nothing is known of those. */
	result->rule.where[KSTROBE_SAVED_BX] = KSTROBE_WHERE_LOST;
	if (!kstrobe_rule_has_cfa(&result->rule))
		result->rule = (struct kstrobe_rule) { .kind = KSTROBE_RULE_NONE };
	result->has_record = has_left_record(machine, values);
	result->is_off_stack = !result->has_record && !pc.is_loaded;
}

/* @insn is a return, or a jump to an address that is not known. */
static int read_exit(struct search *search, uint32_t index, const struct kstrobe_insn *insn,
		     struct kstrobe_way_out *result)
{
	const struct kstrobe_machine *machine = search->code->isa->machine;
	struct kstrobe_reg_values values;
	int nr_calls = run_path(search, index, &values);

	if (nr_calls < 0)
		return -ENOMEM;
	if (insn->flow == KSTROBE_FLOW_RETURN) {
		read_return(machine, &values, &insn->jump, result);
		return 0;
	}
	result->has_record = has_left_record(machine, &values);
	result->may_be_stub |= index < MAX_DISPATCH && !nr_calls &&
			       !(values.written & (kstrobe_reg_bit(machine->sp) | kstrobe_reg_bit(machine->fp)));
	return 0;
}

/* Only where a record lies just below the return address does its making tell where that is. */
static bool makes_record(const struct kstrobe_machine *machine, const struct kstrobe_insn *insn)
{
	const struct kstrobe_move *move = insn->moves;

	return machine->record.ends_frame && insn->nr_moves == 1 && move->kind == KSTROBE_MOVE_COPY &&
	       move->reg == machine->fp && move->base == machine->sp && !move->offset;
}

/* Reads the record that the instruction @index points fp at, as if the function returned there at once. */
static int read_prologue(struct search *search, uint32_t index, struct kstrobe_way_out *result)
{
	const struct kstrobe_machine *machine = search->code->isa->machine;
	const struct kstrobe_move load = { .kind = KSTROBE_MOVE_LOAD, .reg = machine->fp, .base = machine->sp };
	const struct kstrobe_move pop = {
		.kind = KSTROBE_MOVE_COPY, .reg = machine->sp, .base = machine->sp, .offset = machine->record.ra_offset,
	};
	struct kstrobe_reg_values values;
	struct kstrobe_value fp;
	int nr_calls = run_path(search, index, &values);

	/* A call may never return, and then the prologue is another function's. */
	if (nr_calls)
		return MIN(nr_calls, 0);
	kstrobe_values_apply(&values, &load);
	kstrobe_values_apply(&values, &pop);
	fp = kstrobe_values_get(&values, machine->fp);
	if (fp.symbol == machine->fp && !fp.is_loaded && !fp.addend)
		read_return(machine, &values, &load, result);
	return 0;
}

static bool is_found(const struct kstrobe_way_out *way)
{
	return way->rule.kind != KSTROBE_RULE_NONE || way->has_record;
}

int kstrobe_read_onward(const struct kstrobe_live_code *code, uint64_t address,
			struct kstrobe_way_out *result)
{
	uint32_t index, nr_returns = 0, nr_jumps = 0, prologue = 0;
	struct search search = { .code = code };
	int error = visit(&search, address, 0);

	*result = (struct kstrobe_way_out) { .rule.kind = KSTROBE_RULE_NONE };
	for (index = 0; !error && index < MIN(search.visited.nr, MAX_VISITED); index++) {
		struct kstrobe_insn insn = decode(&search, index, &(struct kstrobe_constants) { 0 });

		if (!prologue && makes_record(code->isa->machine, &insn))
			prologue = index;
		if (insn.flow == KSTROBE_FLOW_RETURN || (insn.flow == KSTROBE_FLOW_SWITCH && nr_jumps++ < MAX_JUMPS))
			error = read_exit(&search, index, &insn, result);
		else
			error = visit_successors(&search, index, &insn);
		if (is_found(result) || (insn.flow == KSTROBE_FLOW_RETURN && ++nr_returns == MAX_RETURNS))
			break;
	}
	if (!error && !is_found(result) && prologue && !code->follows_call)
		error = read_prologue(&search, prologue, result);
	kstrobe_pairs_deinit(&search.visited);
	free(search.from.at);
	free(search.path.at);
	return error;
}
