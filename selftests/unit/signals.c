// SPDX-License-Identifier: GPL-2.0-only
/* Walks while the kernel has changed only some of a thread's registers, for a handler or after one. */
#include "lib/laid_out.h"

enum { LEAF, CALLER, START, HANDLER, TRAMPOLINE };
/* These are indexes in the stack. */
enum { SIGNAL_FRAME = 10, NEW_RECORD = 90, OLD_SP = 100, OLD_RECORD = 104 };
enum { SET_SP = 1, SET_PC = 2, SET_FP = 4, SET_LINK = 8 };

static const struct kstrobe_machine *const machines[] = { &kstrobe_x86_64, &kstrobe_arm64 };

/* Interrupts a leaf, writes its signal frame, and sets some registers for the handler. */
static void deliver(const struct kstrobe_machine *machine, int set)
{
	const struct kstrobe_rule entry = machine->call_pushes ? (struct kstrobe_rule) CALL(RSP, 8, RA) :
								 (struct kstrobe_rule) CALL(SP, 0);
	const struct kstrobe_rule rules[] = { entry, CALL(machine->fp, 16, RA, SAVED(FP, -16)), ROOT, entry, SIGNAL };
	uint64_t *frame = &model.stack[SIGNAL_FRAME];
	bool has_link = machine->link != KSTROBE_NO_REG;

	set_rules(machine, rules, ARRAY_SIZE(rules));
	for (int reg = 0; reg < machine->nr_regs; reg++)
		REG(reg) = reg == machine->link ? RETURN_TO(CALLER) : 1000 + reg;
	REG(machine->sp) = WORD(OLD_SP);
	REG(machine->fp) = WORD(OLD_RECORD);
	model.stack[OLD_SP] = model.stack[NEW_RECORD + 1] = RETURN_TO(CALLER);
	model.stack[OLD_RECORD + 1] = RETURN_TO(START);
	model.stack[NEW_RECORD] = WORD(OLD_RECORD);
	for (int reg = 0; reg < machine->nr_regs; reg++)
		frame[machine->signal_reg[reg] / 8] = REG(reg);
	frame[machine->signal_pc / 8] = AT(LEAF);
	frame[machine->signal_mark_at / 8] = machine->signal_mark;
	frame[-1] = RETURN_TO(TRAMPOLINE);

	REG(0) = REG(1) = REG(2) = 0;
	if (set & SET_SP)
		REG(machine->sp) = WORD(SIGNAL_FRAME) - machine->call_pushes;
	if (set & SET_PC)
		model.walk.regs.pc = AT(HANDLER);
	if (has_link && set & SET_FP)
		REG(machine->fp) = WORD(NEW_RECORD);
	if (has_link && set & SET_LINK)
		REG(machine->link) = RETURN_TO(TRAMPOLINE);
}

static const char *walk_in(enum kstrobe_signal_state state)
{
	int end = model_walk_from_kernel(&model, state);

	return end == KSTROBE_END_ROOT ? frames() : end == KSTROBE_END_TRANSITION ? "in transition" : "cut";
}

TEST(the_handler_shows_only_once_all_of_its_registers_are_set)
{
	for (int set = SET_SP; set < 16; set += 2) {
		enum kstrobe_signal_state state = set & SET_PC ? KSTROBE_SIGNAL_AT_HANDLER : KSTROBE_SIGNAL_UNKNOWN;

		deliver(&kstrobe_arm64, set);
		EXPECT_STREQ(set == 15 ? "3 4 0 1 2" : "0 1 2", walk_in(state)) TH_LOG("with %d", set);
		deliver(&kstrobe_x86_64, set);
		EXPECT_STREQ(set & SET_PC ? "3 4 0 1 2" : "0 1 2", walk_in(state)) TH_LOG("with %d", set);
	}
}

TEST(a_handler_with_no_signal_frame_has_no_caller)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		deliver(machines[i], SET_PC);
		EXPECT_STREQ("in transition", walk_in(KSTROBE_SIGNAL_AT_HANDLER));
	}
}

TEST(an_old_signal_frame_at_sp_is_ignored)
{
	deliver(&kstrobe_arm64, SET_SP | SET_PC);
	for (int reg = 3; reg < 8; reg++)
		REG(reg) = 0;
	EXPECT_STREQ("3 1 2", walk_in(KSTROBE_SIGNAL_UNKNOWN));
}

static const char *walk_in_sigreturn(const struct kstrobe_machine *machine, int function, int sp)
{
	deliver(machine, 0);
	model.walk.regs.pc = AT(function);
	REG(machine->sp) = WORD(sp);
	return walk_in(KSTROBE_SIGNAL_RETURNING);
}

TEST(sigreturn_may_have_restored_either_sp_or_the_pc)
{
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		EXPECT_STREQ("0 1 2", walk_in_sigreturn(machines[i], TRAMPOLINE, SIGNAL_FRAME));
		EXPECT_STREQ("0 1 2", walk_in_sigreturn(machines[i], LEAF, SIGNAL_FRAME));
		EXPECT_STREQ("0 1 2", walk_in_sigreturn(machines[i], TRAMPOLINE, OLD_SP));
		/* No signal frame below has this sp, as when the handler has run on another stack. */
		EXPECT_STREQ("in transition", walk_in_sigreturn(machines[i], TRAMPOLINE, OLD_SP + 2));
	}
}

TEST_MAIN
