// SPDX-License-Identifier: GPL-2.0-only
/* The walk when it is deferred, and when it meets a JIT, an interpreter or a JVM. */
#include "lib/laid_out.h"

/* The late file has the same functions as the other. */
#define RETURN_TO_LATE(function) (RETURN_TO(function) + MODEL_CODE_SIZE)

/* The walk must be the same whether the late table is there at once, or the sample is deferred. */
static void expect_walk_deferred_too(TEST_CONTEXT, const char *functions, int end)
{
	struct kstrobe_walk start = model.walk;
	int deferred_end;

	model.late_table = model.table;
	deferred_end = model_walk_deferred(&model);
	EXPECT_STREQ(functions, frames());
	EXPECT_EQ(1, model.deferrals);
	model.walk = start;
	expect_walk(_metadata, functions, end);
	/* The module flags a stack that has crossed generated code by a guess, and the reader marks it as cut. */
	EXPECT_EQ(model.walk.sample_flags & KSTROBE_SAMPLE_JIT ? KSTROBE_END_ANONYMOUS : end, deferred_end);
}

TEST(a_deferred_walk_goes_on_from_its_saved_registers_and_hijacks)
{
	const uint64_t trampoline = MODEL_STACK - 0x10000;

	RULES(x86_64, CALL(RSP, 16, RA, SAVED(FP, -16)), CALL(RBP, 16, RA), ROOT);
	STACK(WORD(6), RETURN_TO_LATE(1), [7] = trampoline);
	model.walk.hijacks = &(struct kstrobe_hijack) { .sp = WORD(8), .address = RETURN_TO(2) };
	model.walk.nr_hijacks = 1;
	expect_walk_deferred_too(_metadata, "0 1 2", KSTROBE_END_ROOT);
}

TEST(a_deferred_walk_that_leaves_its_copy_says_so)
{
	RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 1 << 20, RA));
	STACK(RETURN_TO_LATE(1));
	model.late_table = model.table;
	EXPECT_EQ(KSTROBE_END_COPY_LIMIT, model_walk_deferred(&model));
	EXPECT_STREQ("0 1", frames());
}

TEST(generated_code_is_crossed_by_its_record)
{
	RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 8, RA), ROOT);
	STACK(MODEL_ANONYMOUS + 9, 0, 0, RETURN_TO(1), RETURN_TO(2));
	REG(RBP) = WORD(2);
	expect_walk(_metadata, "0 jit 1 2", KSTROBE_END_ROOT);
	EXPECT_EQ(KSTROBE_SAMPLE_JIT, model.walk.sample_flags);

	/* If the frames above the link lead nowhere, the link was none, and they are taken back. */
	model_interrupt(&model, AT(0));
	model.stack[4] = 1;
	REG(RBP) = WORD(2);
	expect_walk(_metadata, "0 jit", KSTROBE_END_ANONYMOUS);
}

TEST(code_with_no_rule_is_crossed_only_in_a_process_with_a_jit)
{
	RULES(x86_64, CALL(RSP, 8, RA), { KSTROBE_RULE_NONE }, ROOT);
	STACK(RETURN_TO(1), 0, RETURN_TO(2));
	REG(RBP) = WORD(1);
	expect_walk(_metadata, "0 1", KSTROBE_END_NO_RULE);

	model_interrupt(&model, AT(0));
	REG(RBP) = WORD(1);
	model.has_jit = true;
	expect_walk(_metadata, "0 1 2", KSTROBE_END_ROOT);
}

TEST(a_generated_leaf_that_may_hide_its_caller_is_not_whole)
{
	RULES(x86_64, CALL(RSP, 8, RA), ROOT);
	STACK(RETURN_TO(0), RETURN_TO(1), 0, RETURN_TO(1));
	model_interrupt(&model, MODEL_ANONYMOUS + 9);
	REG(RBP) = WORD(2);
	expect_walk(_metadata, "jit 1", KSTROBE_END_ANONYMOUS);

	/* At "push rbp", the top of the stack is sure to be the return address. */
	model.generated[9] = 0x55;
	model_interrupt(&model, MODEL_ANONYMOUS + 9);
	REG(RBP) = WORD(2);
	expect_walk(_metadata, "jit 0 1", KSTROBE_END_ROOT);
}

/* The reader has found each of these to follow a call. */
#define RETURN_SITE(at, ...) { .address = at, .follows_call = true, __VA_ARGS__ }

static void expect_proof(TEST_CONTEXT, const struct kstrobe_code_site sites[3], bool has_fp, const char *functions, int end)
{
	model_interrupt(&model, MODEL_ANONYMOUS + 9);
	REG(RBP) = WORD(2);
	if (!has_fp)
		model.walk.regs.known &= ~kstrobe_reg_bit(RBP);
	model.sites = sites;
	model.nr_sites = 3;
	model.has_jit = true;
	EXPECT_EQ(end, model_walk_with_proof(&model));
	EXPECT_STREQ(functions, frames());
}

/* The same jump through a register could be a switch, over a stale return address. */
TEST(a_stub_is_proved_by_a_callers_frame_that_ends_at_the_frame_pointer)
{
	struct kstrobe_code_site sites[] = {
		RETURN_SITE(RETURN_TO(0)),
		{ .address = MODEL_ANONYMOUS + 9, .may_be_stub = true },
		RETURN_SITE(MODEL_ANONYMOUS + 99, .depth = 24),
	};

	RULES(x86_64, ROOT);
	STACK(MODEL_ANONYMOUS + 99, 0, 0, RETURN_TO(0));
	expect_proof(_metadata, sites, true, "jit jit 0", KSTROBE_END_ROOT);
	sites[2].depth = 32;
	expect_proof(_metadata, sites, true, "jit 0", KSTROBE_END_ANONYMOUS);
}

TEST(a_function_whose_frame_pointer_is_lost_is_crossed_by_its_depth)
{
	struct kstrobe_code_site sites[] = {
		RETURN_SITE(RETURN_TO(0)),
		{ .address = MODEL_ANONYMOUS + 9, .rules = { CALL(RBP, 16, RA) }, .nr_rules = 1, .depth = 16 },
		RETURN_SITE(MODEL_ANONYMOUS + 99),
	};

	RULES(x86_64, ROOT);
	STACK(0, RETURN_TO(0));
	expect_proof(_metadata, sites, false, "jit 0", KSTROBE_END_ROOT);
	sites[1].depth = 0;
	expect_proof(_metadata, sites, false, "jit", KSTROBE_END_ANONYMOUS);
}

#define ANCHORED(list) (model.walk.anchored = (list), model.walk.nr_anchored = ARRAY_SIZE(list))

/* The word on top of the stack could be the return address of a function that has yet to make its record. */
TEST(a_listed_record_proves_a_link_only_from_code_that_has_been_read)
{
	static const struct kstrobe_anchored_frame script[] = { SCRIPT(1, WORD(2) + KSTROBE_ANCHOR_RECORD) };
	struct kstrobe_code_site sites[] = {
		RETURN_SITE(RETURN_TO(0)), { .address = MODEL_ANONYMOUS + 9 }, RETURN_SITE(MODEL_ANONYMOUS + 99),
	};
	int is_read;

	for (is_read = 0; is_read < 2; is_read++) {
		RULES(x86_64, ROOT);
		STACK(MODEL_ANONYMOUS + 99, 0, 0, RETURN_TO(0));
		model_interrupt(&model, MODEL_ANONYMOUS + 9);
		REG(RBP) = WORD(2);
		ANCHORED(script);
		sites[1].is_read = is_read;
		model.sites = sites;
		model.nr_sites = ARRAY_SIZE(sites);
		model.has_jit = true;
		EXPECT_EQ(is_read ? KSTROBE_END_ROOT : KSTROBE_END_ANONYMOUS, model_walk_with_proof(&model));
		EXPECT_STREQ("script1:10 jit 0", frames());
	}
}

/* Function 1 is an interpreter's loop, which has called itself through function 2. */
static void lay_out_interpreter(void)
{
	static const struct kstrobe_anchored_frame script[] = {
		SCRIPT(1, WORD(1)), SCRIPT(2, WORD(2)), SCRIPT(3, WORD(6)),
	};

	RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 24, RA, SAVED(FP, -16)),
	      CALL(RSP, 16, RA, SAVED(FP, -16)), ROOT);
	STACK(RETURN_TO(1), 0, WORD(4), RETURN_TO_LATE(2), WORD(7), RETURN_TO(1), 0, 0,
	      RETURN_TO(3));
	REG(RBP) = WORD(2);
	model.late_table = model.table;
	ANCHORED(script);
}

TEST(an_interpreters_frames_take_the_place_of_the_native_frame_that_runs_them)
{
	const char *merged = "0 script1:10 script2:20 2 script3:30 3";

	lay_out_interpreter();
	expect_walk_deferred_too(_metadata, merged, KSTROBE_END_ROOT);

	lay_out_interpreter();
	EXPECT_EQ(KSTROBE_END_ROOT, model_walk_frame_pointers(&model));
	EXPECT_STREQ(merged, frames());
}

TEST(an_interpreters_frames_count_once_against_the_depth)
{
	lay_out_interpreter();
	model.walk.limit = model.frames + 3;
	expect_walk(_metadata, "0 script1:10 script2:20", KSTROBE_END_DEPTH);

	lay_out_interpreter();
	model.walk.limit = model.frames + 6;
	expect_walk(_metadata, "0 script1:10 script2:20 2 script3:30 3", KSTROBE_END_ROOT);
}

TEST(an_interpreters_frames_on_another_stack_are_left_out)
{
	const struct kstrobe_anchored_frame elsewhere[] = { SCRIPT(1, MODEL_STACK - 8) };

	lay_out_interpreter();
	ANCHORED(elsewhere);
	expect_walk(_metadata, "0 1 2 1 3", KSTROBE_END_ROOT);
}

TEST(a_stack_whose_interpreters_frames_break_off_is_not_whole)
{
	const struct kstrobe_anchored_frame broken[] = { SCRIPT(1, WORD(1)), { .anchor = KSTROBE_ANCHOR_BROKEN } };

	lay_out_interpreter();
	ANCHORED(broken);
	expect_walk_deferred_too(_metadata, "0 script1:10 2 1 3", KSTROBE_END_SCRIPT_FRAME);
}

/* These are what follows the call in each of the stubs of "python -X perf". */
TEST(a_trampoline_of_python_is_crossed_by_its_code)
{
	static const uint64_t endings[] = { 0xc308c48348, 0xc35d, 0xd65f03c0a8c17bfd };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(endings); i++) {
		if (endings[i] >> 40)
			RULES(arm64, CALL(SP, 16, RA), ROOT);
		else
			RULES(x86_64, CALL(RSP, 16, RA), ROOT);
		STACK(0, MODEL_ANONYMOUS + 12, 0, RETURN_TO(1));
		memcpy(model.generated + 12, &endings[i], sizeof(endings[i]));
		model.has_jit = true;
		model.walk.runs_script = true;
		expect_walk(_metadata, "0 jit 1", KSTROBE_END_ROOT);
		EXPECT_EQ(0, model.walk.sample_flags);
	}
}

/* Java has called an interpreter's loop under a uretprobe, and that has called a JIT's code. */
TEST(one_stack_has_every_runtime)
{
	uint64_t *stack = model.jvm.stack;
	const struct kstrobe_machine *machines[] = { &kstrobe_x86_64, &kstrobe_arm64 };
	const struct kstrobe_anchored_frame script[] = {
		SCRIPT(1, ADDRESS(stack[57])), SCRIPT(2, ADDRESS(stack[FAKE_STUB_RECORD + 2])),
	};
	const struct kstrobe_hijack hijack = {
		.sp = ADDRESS(stack[60]), .address = ADDRESS(model.jvm.blob[FAKE_INTERPRETER].code[9]),
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(machines); i++) {
		const struct kstrobe_machine *machine = machines[i];
		const struct kstrobe_rule rules[] = {
			CALL(machine->sp, 16, RA), CALL(machine->sp, 32, RA),
			CALL(machine->sp, 16, RA), ROOT,
		};

		set_rules(machine, rules, ARRAY_SIZE(rules));
		model_add_jvm(&model, RETURN_TO_LATE(2));
		REG(machine->sp) = ADDRESS(stack[50]);
		REG(machine->fp) = ADDRESS(stack[54]);
		stack[51] = MODEL_ANONYMOUS + 12;
		stack[54] = ADDRESS(stack[FAKE_OUTER_RECORD]);
		stack[55] = RETURN_TO(1);
		stack[59] = MODEL_STACK - 0x10000;
		stack[FAKE_STUB_RECORD + 3] = RETURN_TO(3);
		model.walk.hijacks = &hijack;
		model.walk.nr_hijacks = 1;
		ANCHORED(script);
		expect_walk_deferred_too(_metadata, "0 jit script1:10 java:5 stub script2:20 3",
					 KSTROBE_END_ROOT);
		EXPECT_EQ(KSTROBE_SAMPLE_JIT | KSTROBE_SAMPLE_JVM, model.walk.sample_flags);
	}
}

TEST_MAIN
