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
	known->extent.start = reader->at;
	while (next(reader) && !writes_sp(reader))
		continue;
	known->extent.end = reader->at;
	return true;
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

	while (next(reader) && (reader->move.reg != machine->sp || reader->move.base == machine->sp))
		continue;
	known->extent.start = reader->at;
	while (next(reader) && reader->insn.flow != KSTROBE_FLOW_CALL)
		continue;
	known->extent.end = reader->at;
	while (next(reader)) {
		if (reader->move.kind == KSTROBE_MOVE_LOAD) {
			thread = goroutine;
			goroutine = saved_sp;
			saved_sp = reader->move.offset;
		}
		if (writes_sp(reader))
			break;
	}

	known->is_fallback = true;
	known->rule.kind = KSTROBE_RULE_GO_THREAD;
	known->rule.cfa_reg = goroutine_regs[machine->isa];
	known->rule.cfa_offset = thread;
	known->rule.cfa_index = goroutine;
	return thread >= 0 && fits_byte(goroutine) &&
	       saved_sp == machine->word_size * KSTROBE_GOROUTINE_SAVED_SP;
}

int kstrobe_go_find_switch(const struct kstrobe_builder *builder,
			   const struct kstrobe_go_function *function,
			   struct kstrobe_known_rule *known)
{
	bool calls_c = !strcmp(function->name, "runtime.asmcgocall");
	struct kstrobe_known_rule found = { .rule = known->rule };
	struct reader reader;
	int error;

	if ((!calls_c && strcmp(function->name, "runtime.systemstack") != 0) ||
	    !fits_byte(known->rule.cfa_offset))
		return 0;
	/* On x86_64, Go 1.16 has the goroutine's address only in thread-local storage. */
	if (!calls_c && !function->has_own_flags && builder->machine->isa == KSTROBE_ISA_X86_64)
		return 0;
	reader = (struct reader) {
		.isa = kstrobe_isa_find(builder->machine),
		.size = MIN(MAX_FUNCTION_SIZE, function->extent.end - function->extent.start),
	};
	error = kstrobe_image_read(builder->image, function->extent.start, reader.code, reader.size);
	if (error || !(calls_c ? find_call_of_c(&reader, &found) : find_call_of_runtime(&reader, &found)))
		return error;

	found.extent.start += function->extent.start;
	found.extent.end += function->extent.start;
	found.rule.cfa_addend = known->rule.cfa_offset;
	found.rule.where[KSTROBE_SAVED_FP] = KSTROBE_WHERE_LOST;
	found.rule.offset[KSTROBE_SAVED_FP] = 0;
	*known = found;
	return 0;
}
