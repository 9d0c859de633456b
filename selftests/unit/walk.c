// SPDX-License-Identifier: GPL-2.0-only
/* The walk through native code, for both machines, on stacks that are laid out by hand. */
#include "lib/laid_out.h"

TEST(a_return_address_is_stored_less_one)
{
	RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 16, RA), CALL(RSP, 800, RA), ROOT);
	/* The call is the last instruction of function 1. */
	STACK(AT(2), 0, RETURN_TO(3));
	expect_walk(_metadata, "0 1 3", KSTROBE_END_ROOT);
	EXPECT_EQ(KSTROBE_FRAME_IN_FILE(MODEL_FILE, 0), model.frames[0]);
	EXPECT_EQ(KSTROBE_FRAME_IN_FILE(MODEL_FILE, 511), model.frames[1]);
}

/* Returns how the walk ends, given these replaced return addresses. */
static int walk_hijacked(const struct kstrobe_hijack *list, size_t nr)
{
	model.walk.hijacks = list;
	model.walk.nr_hijacks = nr;
	return model_walk(&model);
}

TEST(a_replaced_return_address_is_believed_only_where_sp_fits)
{
	const uint64_t trampoline = MODEL_STACK - 0x10000;
	const struct kstrobe_hijack list[] = {
		{ WORD(0), RETURN_TO(2) }, { WORD(1), RETURN_TO(1) }, { WORD(3), RETURN_TO(2) },
	};

	RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 16, RA), ROOT);
	STACK(trampoline, 0, trampoline);
	EXPECT_EQ(KSTROBE_END_ROOT, walk_hijacked(list, 3));
	EXPECT_STREQ("0 1 2", frames());

	model_interrupt(&model, AT(0));
	EXPECT_EQ(KSTROBE_END_BAD_FRAME, walk_hijacked(list, 2));
	EXPECT_STREQ("0 1", frames());

	/* An entry that leads back to the trampoline is used once. */
	model_interrupt(&model, AT(0));
	EXPECT_EQ(KSTROBE_END_BAD_FRAME,
		  walk_hijacked(&(struct kstrobe_hijack) { WORD(1), trampoline }, 1));

	/* In the trampoline itself, the call has returned. */
	model_interrupt(&model, MODEL_ANONYMOUS + 1);
	EXPECT_EQ(KSTROBE_END_ROOT, walk_hijacked(list, 3));
	EXPECT_STREQ("2", frames());
}

TEST(a_warm_frame_costs_one_read_and_no_lookup)
{
	RULES(x86_64, CALL(RSP, 24, RA, SAVED(FP, -16), SAVED(BX, -24)), CALL(RSP, 8, RA), ROOT);
	STACK(0, 0, RETURN_TO(1), RETURN_TO(2));
	model_walk(&model);
	model_interrupt(&model, AT(0));
	EXPECT_EQ(KSTROBE_END_ROOT, model_walk(&model));
	EXPECT_EQ(2, model.reads);
	EXPECT_EQ(0, model.lookups);

	model.walk.tag++;
	model_interrupt(&model, AT(0));
	model_walk(&model);
	EXPECT_EQ(3, model.lookups);
}

TEST(a_function_may_have_another_caller_than_before)
{
	RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 8, RA), CALL(RSP, 16, RA), ROOT);
	STACK(RETURN_TO(1), RETURN_TO(3));
	expect_walk(_metadata, "0 1 3", KSTROBE_END_ROOT);
	model_interrupt(&model, AT(0));
	STACK(RETURN_TO(2), RETURN_TO(1), RETURN_TO(3));
	expect_walk(_metadata, "0 2 3", KSTROBE_END_ROOT);

	/*
	 * The leaf is looked up anew, for another process, and its callers' rules are not the old.
	 */
	((struct kstrobe_rule *)kstrobe_table_lookup(model.table, 2 * 256))->cfa_offset = 8;
	model.walk.tag++;
	model_interrupt(&model, AT(0));
	STACK(RETURN_TO(2), RETURN_TO(1), RETURN_TO(3));
	expect_walk(_metadata, "0 2 1 3", KSTROBE_END_ROOT);
}

/* Each tag makes new entries, which sooner or later take the places of the first tag's. */
TEST(no_walk_goes_on_from_an_entry_that_was_given_to_another)
{
	struct kstrobe_rule *second;
	uint64_t tag;

	RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 8, RA), CALL(RSP, 16, RA), CALL(RSP, 8, RA), ROOT);
	second = (struct kstrobe_rule *)kstrobe_table_lookup(model.table, 2 * 256);
	for (tag = 0; tag < 4 * KSTROBE_CACHE_ENTRIES; tag++) {
		bool is_first = tag % 5 == 0;

		second->cfa_offset = is_first ? 8 : 16;
		model.walk.tag = is_first ? 1ULL << 40 : tag + (1ULL << 41);
		model_interrupt(&model, AT(0));
		STACK(RETURN_TO(1), RETURN_TO(2), RETURN_TO(3), RETURN_TO(4));
		ASSERT_EQ(KSTROBE_END_ROOT, model_walk(&model));
		ASSERT_STREQ(is_first ? "0 1 2 3 4" : "0 1 2 4", frames());
	}
}

TEST(a_small_cache_stays_within_its_size)
{
	const size_t size = kstrobe_cache_size(4);
	struct kstrobe_rule_cache *cache = calloc(1, sizeof(*cache));
	uint64_t address;

	cache->shrink = 4;
	for (address = 1; address < KSTROBE_CACHE_ENTRIES; address++) {
		struct kstrobe_cached *cached = kstrobe_cache_add(cache, address, 1);

		ASSERT_LE((size_t)((char *)(kstrobe_cached_rest(cached) + 1) - (char *)cache), size);
		ASSERT_EQ(cached, kstrobe_cache_find(cache, address, 1));
		ASSERT_EQ(NULL, kstrobe_cache_find(cache, address, 2));
	}
	free(cache);
}

TEST(a_run_of_frame_records_notes_what_it_saves)
{
	const struct kstrobe_rule record = CALL(RBP, 16, RA, SAVED(FP, -16));
	struct kstrobe_rule saves_others = record;

	saves_others.flags = KSTROBE_RULE_SAVES_OTHERS;
	RULES(x86_64, record, CALL(RBP, 16, RA, SAVED(FP, -16), SAVED(BX, -24)), CALL(RBX, 8, RA), ROOT, saves_others,
	      CALL(R11, 8, RA));
	REG(RBP) = WORD(0);
	STACK(WORD(3), RETURN_TO(1), WORD(8), WORD(5), RETURN_TO(0), 0, RETURN_TO(2), 0, RETURN_TO(3));
	expect_walk(_metadata, "0 1 0 2 3", KSTROBE_END_ROOT);

	for (int middle = 0; middle <= 4; middle += 4) {
		model_interrupt(&model, AT(0));
		REG(RBP) = WORD(0);
		REG(R11) = WORD(6);
		STACK(WORD(2), RETURN_TO(middle), WORD(4), RETURN_TO(0), 0, RETURN_TO(5), RETURN_TO(3));
		expect_walk(_metadata, middle ? "0 4 0 5" : "0 0 0 5 3", middle ? KSTROBE_END_UNSUPPORTED : KSTROBE_END_ROOT);
	}
}

/* The frame that is based on rbp lies beyond more fixed frames than one run crosses. */
TEST(a_register_that_was_saved_far_below_is_found)
{
	const unsigned int depth = 2 * KSTROBE_MAX_RUN + 5;
	unsigned int saver, i, pass;

	RULES(x86_64, CALL(RSP, 16, RA), CALL(RSP, 16, RA, SAVED(FP, -16)), CALL(RBP, 16, RA), ROOT);
	for (saver = 0; saver < depth; saver++) {
		for (pass = 0; pass < 3; pass++) {
			model_interrupt(&model, AT(0));
			for (i = 0; i <= depth; i++) {
				model.stack[2 * i] = i == saver + 1 ? WORD(2 * depth + 10) : 0;
				model.stack[2 * i + 1] = RETURN_TO(i == depth ? 2 : i == saver || i == saver / 2);
			}
			model.stack[2 * depth + 11] = RETURN_TO(3);
			ASSERT_EQ(KSTROBE_END_ROOT, model_walk(&model));
			ASSERT_EQ(depth + 3, model.walk.next - model.frames);
		}
	}
}

#define NR_RANDOM 200

/* Function 0 is the root. Each other one is based on sp or on fp, and the former may use fp for something else. */
static void make_random_rules(const struct kstrobe_machine *machine, struct kstrobe_rule *rules)
{
	int i;

	rules[0] = (struct kstrobe_rule)ROOT;
	for (i = 1; i < NR_RANDOM; i++) {
		const struct kstrobe_rule kinds[] = {
			CALL(machine->fp, 16, RA, SAVED(FP, -16)),
			CALL(machine->sp, 16 + 16 * (random() % 4), RA, SAVED(FP, -16)),
			CALL(machine->sp, 16 + 16 * (random() % 4), RA),
			CALL(machine->sp, 16, RA),
		};

		rules[i] = kinds[random() % ARRAY_SIZE(kinds)];
	}
	set_rules(machine, rules, NR_RANDOM);
}

/* Makes @depth calls from the root, interrupts the last, and returns what a walk should find. */
static const char *make_random_calls(const struct kstrobe_rule *rules, int depth)
{
	size_t sp = MODEL_WORDS - 2, function = 0;
	const char *truth = "0";
	uint64_t fp = 0;

	while (depth--) {
		model.stack[sp - 1] = RETURN_TO(function);
		function = 1 + random() % (NR_RANDOM - 1);
		truth = text_of("%zu %s", function, truth);
		if (rules[function].where[KSTROBE_SAVED_FP]) {
			model.stack[sp - 2] = fp;
			fp = rules[function].cfa_reg == model.machine->fp ? WORD(sp - 2) : WORD(random() % MODEL_WORDS);
		}
		sp -= rules[function].cfa_reg == model.machine->fp ? 2 + 2 * (random() % 4) : rules[function].cfa_offset / 8;
	}
	model_interrupt(&model, AT(function));
	REG(model.machine->sp) = WORD(sp);
	REG(model.machine->fp) = fp;
	return truth;
}

TEST(a_deep_stack_is_right_whichever_of_its_frames_are_cached)
{
	struct kstrobe_rule rules[NR_RANDOM];
	int round;

	srandom(1);
	for (round = 0; round < 200; round++) {
		const char *truth;
		uint32_t room;

		if (round % 10 == 0)
			make_random_rules(round % 20 ? &kstrobe_x86_64 : &kstrobe_arm64, rules);
		room = model.cache.room;
		truth = make_random_calls(rules, 1 + random() % (MODEL_FRAMES - 1));
		ASSERT_EQ(KSTROBE_END_ROOT, model_walk(&model));
		ASSERT_STREQ(truth, frames());
		/* The root always gets an entry. */
		ASSERT_LE((room - model.cache.room) % KSTROBE_CACHE_ENTRIES, KSTROBE_MAX_FILLS + 1);
	}
}

TEST(a_return_address_that_follows_no_call_is_refused_at_any_depth)
{
	const size_t most = 3 * KSTROBE_MAX_FILLS, call = 5;
	size_t depth, i;

	for (depth = 0; depth < most; depth++) {
		RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 8, RA), CALL(RSP, 8, RA), ROOT);
		model.has_code = true;
		for (i = 0; i < most; i++) {
			model.code[8 + call * i] = i == depth ? 0 : 0xe8;
			model.stack[i] = AT(0) + 8 + call * (i + 1);
		}
		model.stack[most] = RETURN_TO(3);
		ASSERT_EQ(KSTROBE_END_BAD_FRAME, model_walk(&model));
		ASSERT_EQ(depth + 1, model.walk.next - model.frames);
	}
}

TEST(x30_serves_the_interrupted_frame_alone)
{
	RULES(arm64, CALL(SP, 0), CALL(SP, 16, RA), CALL(SP, 16), ROOT);
	STACK(0, RETURN_TO(3));
	REG(X30) = RETURN_TO(1);
	expect_walk(_metadata, "0 1 3", KSTROBE_END_ROOT);

	model_interrupt(&model, AT(0));
	REG(X30) = RETURN_TO(2);
	expect_walk(_metadata, "0 2", KSTROBE_END_UNSUPPORTED);
}

TEST(an_injected_call_keeps_the_link_register_of_a_leaf)
{
	RULES(arm64, CALL(SP, 16, .flags = KSTROBE_RULE_INTERRUPTS | KSTROBE_RULE_SAVES_LINK), CALL(SP, 0), ROOT);
	STACK(RETURN_TO(2));
	REG(X30) = AT(1);
	expect_walk(_metadata, "0 1 2", KSTROBE_END_ROOT);
}

TEST(signatures_and_tags_are_stripped)
{
	RULES(arm64, CALL(SP, 0), CALL(SP, 16, RA, SAVED(FP, -16)), CALL(X29, 16, RA), ROOT);
	STACK(0x2aULL << 56 | WORD(4), 0x3bULL << 48 | RETURN_TO(2), 0, 0, 0,
	      0x11ULL << 48 | RETURN_TO(3));
	REG(X30) = 0x7fULL << 48 | RETURN_TO(1);
	expect_walk(_metadata, "0 1 2 3", KSTROBE_END_ROOT);
}

TEST(a_saved_register_is_found_across_frames)
{
	RULES(x86_64, CALL(RSP, 16, RA, SAVED(BX, -16)), CALL(RSP, 8, RA), CALL(RBX, 32, RA), ROOT);
	STACK(WORD(10), RETURN_TO(1), RETURN_TO(2), [13] = RETURN_TO(3));
	expect_walk(_metadata, "0 1 2 3", KSTROBE_END_ROOT);
}

TEST(a_scratch_register_holds_only_past_a_callee_that_saves_none)
{
	RULES(x86_64, CALL(RSP, 8, RA), CALL(R11, 8, RA), ROOT,
	      CALL(RSP, 8, RA, .flags = KSTROBE_RULE_SAVES_OTHERS));
	STACK(RETURN_TO(1), [9] = RETURN_TO(2));
	REG(R11) = WORD(9);
	expect_walk(_metadata, "0 1 2", KSTROBE_END_ROOT);

	model_interrupt(&model, AT(3));
	REG(R11) = WORD(9);
	expect_walk(_metadata, "3 1", KSTROBE_END_UNSUPPORTED);
}

TEST(a_cfa_is_loaded_from_memory)
{
	RULES(x86_64, { KSTROBE_RULE_LOAD_INDEXED, 0, RSP, R9, 8, .cfa_offset = 8, RA }, ROOT);
	STACK([4] = WORD(20), [20] = RETURN_TO(1));
	REG(R9) = 3;
	expect_walk(_metadata, "0 1", KSTROBE_END_ROOT);
}

TEST(a_register_counts_how_far_the_stack_has_grown)
{
	RULES(x86_64, { KSTROBE_RULE_LOCKSTEP, 0, RSP, R9, .cfa_offset = 0xf00, RA }, ROOT);
	STACK([20] = RETURN_TO(1));
	REG(R9) = 0x7f123100 + 21 * 8 + 1;
	expect_walk(_metadata, "0 1", KSTROBE_END_ROOT);
}

TEST(a_cfa_is_loaded_by_way_of_a_pointer)
{
	RULES(x86_64, { KSTROBE_RULE_LOAD_TWICE, 0, RSP, 16, 8, .cfa_offset = 8, RA }, ROOT);
	STACK([1] = WORD(10), [12] = WORD(20), [20] = RETURN_TO(1));
	expect_walk(_metadata, "0 1", KSTROBE_END_ROOT);
}

TEST(a_cfa_lies_at_a_depth_in_a_goroutines_stack)
{
	RULES(x86_64, { KSTROBE_RULE_GO_DEPTH, 0, RSP, 40, 8, .cfa_offset = 48, RA }, ROOT);
	STACK([5] = 80, [6] = WORD(10), [11] = WORD(30), [20] = RETURN_TO(1));
	expect_walk(_metadata, "0 1", KSTROBE_END_ROOT);
}

TEST(a_cfa_is_the_sp_that_a_threads_goroutine_has_saved)
{
	RULES(x86_64, { KSTROBE_RULE_GO_THREAD, 0, R11, 16, 8, .cfa_offset = 48, RA }, ROOT);
	STACK([6] = WORD(10), [12] = WORD(30), [37] = WORD(20), [20] = RETURN_TO(1));
	REG(R11) = WORD(0);
	expect_walk(_metadata, "0 1", KSTROBE_END_ROOT);
}

TEST(that_thread_may_be_found_by_way_of_thread_local_storage)
{
	RULES(x86_64, { KSTROBE_RULE_GO_TLS, 0, RSP, 16, 8, .cfa_offset = -8, RA }, ROOT);
	STACK([9] = WORD(20), [20 + 6] = WORD(40), [40 + 2] = WORD(60), [60 + 7] = WORD(100), [100] = RETURN_TO(1));
	model.walk.thread_pointer = WORD(10);
	expect_walk(_metadata, "0 1", KSTROBE_END_ROOT);
}

TEST(a_return_address_lies_where_a_register_points)
{
	RULES(arm64, CALL(SP, 0, .where = { KSTROBE_WHERE_BASED + X15 }, .offset = { 16 }), ROOT);
	STACK([12] = RETURN_TO(1));
	REG(X15) = WORD(10);
	expect_walk(_metadata, "0 1", KSTROBE_END_ROOT);

	/* A second use would repeat the frame without end. */
	model_interrupt(&model, AT(0));
	model.stack[12] = RETURN_TO(0);
	REG(X15) = WORD(10);
	expect_walk(_metadata, "0 0", KSTROBE_END_UNSUPPORTED);
}

TEST(a_ucontext_restores_every_register)
{
	RULES(arm64, { KSTROBE_RULE_CONTEXT, .cfa_reg = X15, .cfa_offset = -8 }, CALL(SP, 0), ROOT);
	STACK([100 + 424 / 8] = RETURN_TO(2), [100 + 432 / 8] = WORD(2), [100 + 440 / 8] = AT(1));
	REG(X15) = WORD(101);
	expect_walk(_metadata, "0 1 2", KSTROBE_END_ROOT);
}

TEST(a_planted_return_address_is_stored_as_it_is)
{
	RULES(x86_64, CALL(RSP, 8, RA), { KSTROBE_RULE_ROOT, KSTROBE_RULE_PLANTED }, ROOT);
	STACK(AT(2));
	expect_walk(_metadata, "0 2", KSTROBE_END_ROOT);
}

/* Function 0 returns into function 1, at an address that has @size bytes of @code before it. */
static int walk_after(const struct kstrobe_machine *machine, const char *code, size_t size, int misalignment)
{
	if (machine->call_pushes)
		RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 8, RA), ROOT);
	else
		RULES(arm64, CALL(SP, 8, RA), CALL(SP, 8, RA), ROOT);
	STACK(RETURN_TO(1) + misalignment, RETURN_TO(2));
	model.has_code = true;
	memcpy(model.code + (RETURN_TO(1) + misalignment - size - MODEL_CODE), code, size);
	return model_walk(&model);
}

#define AFTER(machine, code, misalignment) walk_after(&kstrobe_##machine, code, sizeof(code) - 1, misalignment)

TEST(a_return_address_has_to_follow_a_call)
{
	int i;

	for (i = 0; i < 8; i++) {
		EXPECT_EQ(KSTROBE_END_ROOT, AFTER(x86_64, "\xe8\1\2\0\0", i));
		EXPECT_EQ(KSTROBE_END_ROOT, AFTER(x86_64, "\xff\x94\x24\0\1\0\0", i));
		/* The start of a function, after the last one's return or after padding */
		EXPECT_EQ(KSTROBE_END_BAD_FRAME, AFTER(x86_64, "\x5b\xc3", i));
		EXPECT_STREQ("0", frames());
		EXPECT_EQ(KSTROBE_END_BAD_FRAME, AFTER(x86_64, "\xff\xd0\x5b\xc3", i));
		EXPECT_EQ(KSTROBE_END_BAD_FRAME, AFTER(x86_64, "\xc3\xcc\xcc\xcc\xcc\xcc", i));
	}
	for (i = 0; i < 8; i += 4) {
		EXPECT_EQ(KSTROBE_END_ROOT, AFTER(arm64, "\1\0\0\x94", i));
		EXPECT_EQ(KSTROBE_END_BAD_FRAME, AFTER(arm64, "\1\0\0\x14", i));
	}
}

TEST(that_call_may_have_a_breakpoint_on_it)
{
	EXPECT_EQ(KSTROBE_END_ROOT, AFTER(x86_64, "\xcc\1\2\0\0", 0));
	EXPECT_EQ(KSTROBE_END_ROOT, AFTER(x86_64, "\xcc\xd0", 0));
	EXPECT_EQ(KSTROBE_END_ROOT, AFTER(arm64, "\xa0\0\x20\xd4", 0));
}

TEST(after_clone_only_the_new_thread_is_at_a_root)
{
	RULES(x86_64, CALL(RSP, 8, RA, .flags = KSTROBE_RULE_CLONED), ROOT);
	STACK(RETURN_TO(1));
	expect_walk(_metadata, "0", KSTROBE_END_ROOT);
	model_interrupt(&model, AT(0));
	REG(RAX) = 1234;
	expect_walk(_metadata, "0 1", KSTROBE_END_ROOT);
}

/* Lays out a handler's stack. The signal came at address 8, with @return_address on top of the stack. */
static void crash_with(uint64_t return_address)
{
	RULES(x86_64, CALL(RSP, 8, RA), SIGNAL, ROOT);
	STACK([2] = return_address, [5] = RETURN_TO(2), [100] = RETURN_TO(1), [101 + 120 / 8] = WORD(4),
	      [101 + 160 / 8] = WORD(2), [101 + 168 / 8] = 8);
	REG(RSP) = WORD(100);
	memcpy(model.generated + 14, "\xff\xd0", 2);
}

TEST(a_pc_with_no_code_is_left_only_if_a_call_has_led_there)
{
	crash_with(MODEL_ANONYMOUS + 16);
	expect_walk(_metadata, "0 1 stub jit 2", KSTROBE_END_ROOT);

	crash_with(MODEL_ANONYMOUS + 32);
	expect_walk(_metadata, "0 1 stub", KSTROBE_END_BAD_FRAME);

	/* Here a return has led there. */
	crash_with(MODEL_ANONYMOUS + 16);
	model.stack[1] = 8;
	expect_walk(_metadata, "0 1 stub", KSTROBE_END_BAD_FRAME);
}

TEST(a_register_gives_one_return_address)
{
	RULES(arm64, CALL(SP, 0, RA_IN(X15)));
	REG(X15) = RETURN_TO(0);
	expect_walk(_metadata, "0 0", KSTROBE_END_UNSUPPORTED);
}

TEST(the_callers_frame_lies_above_the_return_address)
{
	RULES(arm64, CALL(SP, 16, SAVED(RA, 8)), CALL(SP, 16, RA), ROOT);
	STACK([3] = RETURN_TO(1), [5] = RETURN_TO(2));
	expect_walk(_metadata, "0 1 2", KSTROBE_END_ROOT);
}

/* The handler's stack lies above the interrupted one, which stopped at a first instruction. */
TEST(a_signal_frame_restores_every_register)
{
	RULES(x86_64, CALL(RSP, 8, RA), SIGNAL, CALL(R11, 8, RA), ROOT);
	STACK([10] = RETURN_TO(3), [100] = RETURN_TO(1), [101 + 64 / 8] = WORD(10),
	      [101 + 160 / 8] = WORD(2), [101 + 168 / 8] = AT(2));
	REG(RSP) = WORD(100);
	expect_walk(_metadata, "0 1 2 3", KSTROBE_END_ROOT);
	EXPECT_EQ(RETURN_TO(1) - MODEL_CODE, KSTROBE_FRAME_OFFSET(model.frames[1]));

	RULES(arm64, CALL(SP, 0), SIGNAL, CALL(SP, 0), ROOT);
	STACK([100 + 552 / 8] = RETURN_TO(3), [100 + 560 / 8] = WORD(2), [100 + 568 / 8] = AT(2));
	REG(SP) = WORD(100);
	REG(X30) = RETURN_TO(1);
	expect_walk(_metadata, "0 1 2 3", KSTROBE_END_ROOT);
}

TEST(each_way_of_stopping_has_its_reason)
{
	static const struct {
		uint64_t return_address;
		const char *functions;
		int end;
	} cases[] = {
		{ 0, "0", KSTROBE_END_BAD_FRAME },
		{ 0xffff888000000000, "0", KSTROBE_END_BAD_FRAME },
		{ RETURN_TO(1), "0 1", KSTROBE_END_UNREADABLE },
		{ RETURN_TO(2), "0 2", KSTROBE_END_UNSUPPORTED },
		{ RETURN_TO(3), "0 3", KSTROBE_END_BAD_FRAME },
		{ RETURN_TO(9), "0 9", KSTROBE_END_NO_RULE },
		{ MODEL_LATE + 1, "0 0", KSTROBE_END_NO_TABLE },
		{ MODEL_ANONYMOUS + 1, "0 jit", KSTROBE_END_ANONYMOUS },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		RULES(x86_64, CALL(RSP, 8, RA), CALL(RSP, 1 << 20, RA),
		      { KSTROBE_RULE_UNSUPPORTED },
		      CALL(RSP, 0, RA));
		STACK(cases[i].return_address);
		expect_walk(_metadata, cases[i].functions, cases[i].end);
	}
}

TEST(a_stack_that_just_fits_is_whole)
{
	RULES(x86_64, CALL(RSP, 8, RA), ROOT);
	STACK(RETURN_TO(0), RETURN_TO(1));
	model.walk.limit = model.frames + 3;
	expect_walk(_metadata, "0 0 1", KSTROBE_END_ROOT);

	model_interrupt(&model, AT(0));
	model.walk.limit = model.frames + 2;
	expect_walk(_metadata, "0 0", KSTROBE_END_DEPTH);
}

/* The loop over cached frames takes several at a time. */
TEST(a_cached_stack_is_cut_exactly_at_any_limit)
{
	const size_t depth = KSTROBE_MAX_RUN + 10;
	size_t i, limit;

	RULES(x86_64, CALL(RSP, 8, RA), ROOT);
	for (i = 0; i < depth - 1; i++)
		model.stack[i] = RETURN_TO(i == depth - 2);
	for (limit = depth; limit; limit--) {
		model_interrupt(&model, AT(0));
		model.walk.limit = model.frames + limit;
		model.frames[limit] = 0;
		ASSERT_EQ(limit == depth ? KSTROBE_END_ROOT : KSTROBE_END_DEPTH, model_walk(&model));
		ASSERT_EQ(limit, model.walk.next - model.frames);
		ASSERT_EQ(0, model.frames[limit]);
	}
}

TEST(only_the_initial_stack_makes_a_null_return_address_a_root)
{
	RULES(arm64, CALL(SP, 16, RA));
	expect_walk(_metadata, "0", KSTROBE_END_BAD_FRAME);
	model_interrupt(&model, AT(0));
	model.walk.regs.entry_sp = WORD(2);
	expect_walk(_metadata, "0", KSTROBE_END_ROOT);
}

/* No real machine has such words yet. Each half of the model's words is one of this machine's. */
TEST(a_word_has_the_size_that_the_machine_gives)
{
	struct kstrobe_machine narrow = kstrobe_x86_64;

	narrow.word_size = 4;
	narrow.call_pushes = 4;
	RULES(x86_64, CALL(RSP, 4, SAVED(RA, -4)), CALL(RSP, 8, SAVED(RA, -4)), ROOT);
	model.machine = &narrow;
	STACK(~0ULL << 32 | RETURN_TO(1), ~0ULL << 32 | RETURN_TO(2));
	expect_walk(_metadata, "0 1 2", KSTROBE_END_ROOT);
}

TEST(frame_pointers_are_whole_only_where_tables_vouch)
{
	RULES(x86_64, CALL(RSP, 8, RA), CALL(RBP, 16, RA, SAVED(FP, -16)), ROOT, CALL(RSP, 16, RA));
	STACK(RETURN_TO(1), 0, 0, RETURN_TO(2));
	REG(RBP) = WORD(2);
	EXPECT_EQ(KSTROBE_END_ROOT, model_walk_frame_pointers(&model));
	EXPECT_STREQ("0 1 2", frames());

	/* Function 3 keeps no record, so the chain skips its caller. */
	STACK(RETURN_TO(3), 0, RETURN_TO(1), 0, RETURN_TO(2));
	model_interrupt(&model, AT(0));
	REG(RBP) = WORD(3);
	EXPECT_EQ(KSTROBE_END_FRAME_POINTER, model_walk_frame_pointers(&model));
	EXPECT_STREQ("0 3 2", frames());
}

TEST(a_loop_of_frame_pointers_ends)
{
	RULES(arm64, { KSTROBE_RULE_NONE });
	STACK(WORD(0), RETURN_TO(0));
	REG(X29) = WORD(0);
	EXPECT_EQ(KSTROBE_END_FRAME_POINTER, model_walk_frame_pointers(&model));
	EXPECT_STREQ("0 0", frames());
}

/* Lays out what a chain of calls would, each with a frame of its own kind and size. */
static const char *lay_out_chain(const struct kstrobe_machine *machine, uint64_t *seed)
{
	enum { MAX = 100 };
	size_t i, depth = 1 + next_random(seed) % MAX, top = 2 * MAX + 16 * MAX, size[MAX];
	struct kstrobe_rule rules[MAX + 1] = { 0 };
	const char *functions = text_of("%zu", depth);
	uint64_t fp = 0;

	for (i = 0; i < depth; i++) {
		uint64_t kind = next_random(seed) % 3;

		size[i] = 2 + next_random(seed) % 16;
		rules[i] = (struct kstrobe_rule) CALL(machine->sp, 8 * size[i], RA);
		if (kind)
			rules[i] = (struct kstrobe_rule) CALL(kind == 1 ? machine->sp : machine->fp,
							      kind == 1 ? 8 * size[i] : 16, RA, SAVED(FP, -16));
	}
	rules[depth].kind = KSTROBE_RULE_ROOT;
	set_rules(machine, rules, depth + 1);

	for (i = depth; i--; top -= size[i]) {
		model.stack[top - 1] = RETURN_TO(i + 1);
		if (rules[i].where[KSTROBE_SAVED_FP]) {
			model.stack[top - 2] = fp;
			fp = rules[i].cfa_reg == machine->fp ? WORD(top - 2) : next_random(seed);
		}
		functions = text_of("%zu %s", i, functions);
	}
	REG(machine->sp) = WORD(top);
	REG(machine->fp) = fp;
	return functions;
}

TEST(random_chains_unwind_exactly)
{
	uint64_t seed = 1;
	int round;

	for (round = 0; round < 400; round++)
		expect_walk(_metadata,
			    lay_out_chain(round % 2 ? &kstrobe_arm64 : &kstrobe_x86_64, &seed),
			    KSTROBE_END_ROOT);
}

TEST_MAIN
