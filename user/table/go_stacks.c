// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the way from a thread's own stack back to the goroutine that has switched to it. The offsets
 * that this takes differ from one release of Go to the next, so they are read from the code.
 */
#include "isa/isa.h"
#include "table/go_stacks.h"

#define MAX_FUNCTION_SIZE 512

/* Go keeps the running goroutine's address in r14 or x28. */
static const uint8_t goroutine_regs[] = { [KSTROBE_ISA_X86_64] = 14, [KSTROBE_ISA_A64] = 28 };

/* A cursor over the instructions of a function, in the order of their addresses. */
struct reader {
	const struct kstrobe_isa *isa;
	uint8_t code[MAX_FUNCTION_SIZE];
	uint32_t size;
	uint32_t at;			/* where @insn ends */
	struct kstrobe_insn insn;
	struct kstrobe_move move;	/* the move of @insn, if it has just one */
};

static int reader_init(struct reader *reader, const struct kstrobe_builder *builder, struct kstrobe_extent function)
{
	*reader = (struct reader) {
		.isa = kstrobe_isa_find(builder->machine),
		.size = MIN(MAX_FUNCTION_SIZE, function.end - function.start),
	};
	return kstrobe_image_read(builder->image, function.start, reader->code, reader->size);
}

static bool next(struct reader *reader)
{
	if (reader->at >= reader->size)
		return false;
	reader->insn = kstrobe_isa_peek(reader->isa, reader->code + reader->at, reader->size - reader->at);
	reader->move = reader->insn.nr_moves == 1 ? reader->insn.moves[0] : (struct kstrobe_move) { 0 };
	reader->at += reader->insn.length;
	return true;
}

static bool writes_sp(const struct reader *reader)
{
	return kstrobe_insn_writes(&reader->insn, reader->isa->machine->sp);
}

/* Moves past the next instruction that takes sp from anything but itself. Returns false if there is none. */
static bool pass_departure(struct reader *reader)
{
	unsigned int sp = reader->isa->machine->sp;

	while (next(reader)) {
		if (reader->move.reg == sp && reader->move.kind != KSTROBE_MOVE_STORE && reader->move.base != sp)
			return true;
	}
	return false;
}

/* Sets @extent to the code from here up to the next change of sp. */
static void pass_until_sp_changes(struct reader *reader, struct kstrobe_extent *extent)
{
	extent->start = reader->at;
	while (next(reader) && !writes_sp(reader))
		continue;
	extent->end = reader->at;
}

static bool fits_byte(int32_t number)
{
	return number == (uint8_t)number;
}

/*
 * runtime.asmcgocall runs C code. A callback may move the goroutine's stack meanwhile, so it saves
 * no pointer into that. It stores the goroutine's address, loads the top of that goroutine's stack,
 * and stores its own distance from there. The rule holds from then until sp changes.
 */
static bool find_call_of_c(struct reader *reader, struct kstrobe_known_rule *known)
{
	const struct kstrobe_machine *machine = reader->isa->machine;
	struct kstrobe_move goroutine = { .reg = KSTROBE_NO_REG };
	const struct kstrobe_move *move = &reader->move;
	bool has_top = false;

	while (next(reader)) {
		bool stores = move->kind == KSTROBE_MOVE_STORE && move->base == machine->sp;

		if (stores && has_top)
			break;
		if (stores)
			goroutine = *move;
		has_top |= move->kind == KSTROBE_MOVE_LOAD && move->base == goroutine.reg &&
			   move->offset == machine->word_size * KSTROBE_GOROUTINE_STACK_TOP;
	}
	if (!has_top || move->kind != KSTROBE_MOVE_STORE || !fits_byte(move->offset))
		return false;

	known->rule.kind = KSTROBE_RULE_GO_DEPTH;
	known->rule.cfa_offset = goroutine.offset;
	known->rule.cfa_index = move->offset;
	pass_until_sp_changes(reader, &known->extent);
	return true;
}

/* If it is on the thread's own stack already, it later stores the old sp itself in the distance's @slot. */
static void find_call_of_c_in_place(struct reader *reader, int32_t slot, struct kstrobe_known_rule *known)
{
	const struct kstrobe_move *move = &reader->move;

	while (next(reader)) {
		if (move->kind == KSTROBE_MOVE_STORE && move->base == reader->isa->machine->sp && move->offset == slot) {
			known->is_fallback = true;
			known->rule.kind = KSTROBE_RULE_LOAD;
			known->rule.cfa_offset = slot;
			pass_until_sp_changes(reader, &known->extent);
			return;
		}
	}
}

/*
 * runtime.systemstack runs a part of the runtime. Up to Go 1.20 it has no frame record, and leaves sp
 * only in the goroutine. After its call it gets that back by three loads: of the thread, of the
 * thread's goroutine, and of that one's saved sp.
 */
static bool find_call_of_runtime(struct reader *reader, struct kstrobe_known_rule *known)
{
	const struct kstrobe_machine *machine = reader->isa->machine;
	int32_t thread = -1, goroutine = -1, saved_sp = -1;

	pass_departure(reader);
	known->extent.start = reader->at;
	while (next(reader) && reader->insn.flow != KSTROBE_FLOW_CALL)
		continue;
	while (next(reader)) {
		if (reader->move.kind == KSTROBE_MOVE_LOAD) {
			thread = goroutine;
			goroutine = saved_sp;
			saved_sp = reader->move.offset;
		}
		if (writes_sp(reader))
			break;
	}

	known->extent.end = reader->at;
	known->is_fallback = true;
	known->rule.kind = KSTROBE_RULE_GO_THREAD;
	known->rule.cfa_reg = goroutine_regs[machine->isa];
	known->rule.cfa_offset = thread;
	known->rule.cfa_index = goroutine;
	return thread >= 0 && fits_byte(goroutine) &&
	       saved_sp == machine->word_size * KSTROBE_GOROUTINE_SAVED_SP;
}

/* On x86_64, the function has "mov %fs:OFFSET, %rax". In a PIE, it has "mov $OFFSET, %rcx; mov %fs:(%rcx), %rax". */
static bool find_x86_64_slot(const struct reader *reader, int32_t *slot)
{
	static const uint8_t load[] = { 0x64, 0x48, 0x8b, 0x04, 0x25 }, load_by_rcx[] = { 0x64, 0x48, 0x8b, 0x01 };
	static const uint8_t set_rcx[] = { 0x48, 0xc7, 0xc1 };
	struct kstrobe_bytes rest = kstrobe_bytes(reader->code, reader->size);
	const uint8_t *direct = memmem(reader->code, reader->size, load, sizeof(load));
	const uint8_t *found = direct ?: memmem(reader->code, reader->size, set_rcx, sizeof(set_rcx));

	if (!found)
		return false;
	kstrobe_bytes_take(&rest, found - reader->code + (direct ? sizeof(load) : sizeof(set_rcx)));
	*slot = (int32_t)kstrobe_read_u32(&rest);
	return !rest.bad && (direct || (kstrobe_bytes_left(&rest) >= sizeof(load_by_rcx) &&
					!memcmp(rest.at, load_by_rcx, sizeof(load_by_rcx))));
}

/*
 * On arm64, only a program that has C code keeps the slot, and only such a one has crosscall2.
 * runtime.save_g reads the thread pointer, and then puts the slot's offset in a register.
 */
static bool find_a64_slot(const struct kstrobe_builder *builder, const struct kstrobe_gotable *table, int32_t *slot)
{
	static const uint8_t read_pointer[] = { 0x40, 0xd0, 0x3b, 0xd5 };	/* mrs x0, tpidr_el0 */
	struct kstrobe_constants constants = { 0 };
	struct kstrobe_go_function function;
	struct reader reader;
	const uint8_t *found;

	if (!kstrobe_gotable_find(table, "crosscall2", &function) ||
	    !kstrobe_gotable_find(table, "runtime.save_g", &function) || reader_init(&reader, builder, function.extent))
		return false;
	found = memmem(reader.code, reader.size, read_pointer, sizeof(read_pointer));
	if (!found)
		return false;
	for (reader.at = found - reader.code; reader.at < reader.size; reader.at += reader.insn.length) {
		reader.insn = reader.isa->decode(kstrobe_bytes(reader.code + reader.at, reader.size - reader.at),
						 &constants);
		if (reader.insn.flow == KSTROBE_FLOW_RETURN)
			break;
	}
	*slot = constants.constant;
	return constants.has_constant;
}

/*
 * A slot of thread-local storage has the goroutine's address even where C code or the vDSO has reused
 * its register, and in Go 1.16 for x86_64 no register has it. Returns false if there is no such slot.
 */
static bool base_on_thread_pointer(const struct kstrobe_builder *builder, const struct kstrobe_gotable *table,
				   const struct reader *reader, struct kstrobe_rule *rule)
{
	const struct kstrobe_machine *machine = builder->machine;
	int32_t slot;

	if (rule->cfa_offset != machine->word_size * KSTROBE_GOROUTINE_THREAD ||
	    !(machine->isa == KSTROBE_ISA_X86_64 ? find_x86_64_slot(reader, &slot) : find_a64_slot(builder, table, &slot)))
		return false;
	rule->kind = KSTROBE_RULE_GO_TLS;
	rule->cfa_reg = machine->sp;
	rule->cfa_offset = slot;
	return true;
}

int kstrobe_go_find_switch(const struct kstrobe_builder *builder, const struct kstrobe_gotable *table,
			   const struct kstrobe_go_function *function, const struct kstrobe_rule *rule,
			   struct kstrobe_known_rule known[KSTROBE_NR_KNOWN_RULES])
{
	struct kstrobe_known_rule found[KSTROBE_NR_KNOWN_RULES] = { { .rule = *rule }, { .rule = *rule } };
	bool calls_c = !strcmp(function->name, "runtime.asmcgocall");
	struct reader reader;
	size_t i;
	int error;

	if ((!calls_c && strcmp(function->name, "runtime.systemstack") != 0) || !fits_byte(rule->cfa_offset))
		return 0;
	error = reader_init(&reader, builder, function->extent);
	if (error || !(calls_c ? find_call_of_c(&reader, found) : find_call_of_runtime(&reader, found)))
		return error;
	if (calls_c)
		find_call_of_c_in_place(&reader, found[0].rule.cfa_index, &found[1]);
	else if (!base_on_thread_pointer(builder, table, &reader, &found[0].rule) &&
		 builder->machine->isa == KSTROBE_ISA_X86_64 && !function->has_own_flags)
		return 0;

	for (i = 0; i < ARRAY_SIZE(found); i++) {
		found[i].extent.start += function->extent.start;
		found[i].extent.end += function->extent.start;
		found[i].rule.cfa_addend = rule->cfa_offset;
		found[i].rule.where[KSTROBE_SAVED_FP] = KSTROBE_WHERE_LOST;
		found[i].rule.offset[KSTROBE_SAVED_FP] = 0;
		known[i] = found[i];
	}
	return 0;
}

int kstrobe_go_find_departure(const struct kstrobe_builder *builder, const struct kstrobe_go_function *function,
			      uint32_t *offset)
{
	struct reader reader;
	int error = reader_init(&reader, builder, function->extent);
	uint32_t end;

	*offset = function->extent.end;
	if (error || !pass_departure(&reader))
		return error;
	end = reader.at;
	*offset = function->extent.start + end;
	/* Just before, it calls a helper to switch to the thread's own goroutine. That loses a link register. */
	for (reader.at = 0; reader.at < end && !builder->machine->call_pushes && next(&reader);) {
		if (reader.insn.flow == KSTROBE_FLOW_CALL)
			*offset = function->extent.start + reader.at - reader.insn.length;
	}
	return 0;
}
