// SPDX-License-Identifier: GPL-2.0-only
/* The HotSpot walk on both machines, in a made-up JVM. */
#include "lib/jvm_walk.h"

/* The bytes differ in their lowest bit, which is what misleads a search by whole words. */
TEST(a_search_of_code_agrees_with_memmem)
{
	struct kstrobe_jvm_view view = { .memory = &walk.memory, .layout = &layout };
	int round;

	srandom(1);
	walk.regs.address_mask = UINT64_MAX;
	for (round = 0; round < 20000; round++) {
		uint32_t start = random() % 32, bytes = random() % 64, size = 1 + random() % 4, code = 0, i;

		for (i = 0; i < sizeof(nmethod->code); i++)
			nmethod->code[i] = 0x48 + random() % 2;
		for (i = 0; i < size; i++)
			code = code << 8 | (0x48 + random() % 2);
		walk.memory.budget = sizeof(nmethod->code);
		ASSERT_EQ((uintptr_t)memmem(nmethod->code + start, bytes, &code, size),
			  kstrobe_jvm_search(&view, ADDRESS(nmethod->code[start]), bytes, code, size));
	}
}

/* An instruction, and the frame before it runs. */
struct line {
	const char *bytes;
	size_t size, depth;
	bool saved;
};

#define LINE(bytes, depth, saved)	{ bytes, sizeof(bytes) - 1, depth, saved }
#define WHOLE(bytes)			LINE(bytes, FAKE_FRAME_SIZE, true)

static void expect_every_instruction(TEST_CONTEXT, const struct kstrobe_machine *chosen,
				     const struct line *lines, size_t prologue)
{
	size_t i, offset;

	prepare(chosen);
	for (i = 0, offset = 0; lines[i].bytes; offset += lines[i++].size) {
		memcpy(nmethod->code + offset, lines[i].bytes, lines[i].size);
		if (i == prologue)
			nmethod->header.complete = offset;
	}
	for (i = 0, offset = 0; lines[i].bytes; offset += lines[i++].size) {
		uint64_t pc = recurse(offset, lines[i].depth, lines[i].saved);

		EXPECT_TRUE(cross(MAX_DEPTH) == KSTROBE_WALK_ON && has_true_frames(pc))
			TH_LOG("at instruction %zu", i);
	}
}

TEST(every_instruction_of_a_frame_on_x86_64)
{
	expect_every_instruction(_metadata, &kstrobe_x86_64, (const struct line[]) {
		LINE("\x89\x84\x24\x00\xc0\xfe\xff", 8, false),	/* mov [rsp - 0x14000], eax */
		LINE("\x55", 8, false),				/* push rbp */
		LINE("\x48\x83\xec\x20", 16, true),		/* sub rsp, 32 */
		WHOLE("\x90"),
		WHOLE("\x48\x83\xc4\x20"),			/* add rsp, 32 */
		LINE("\x5d", 16, true),				/* pop rbp */
		LINE("\x49\x3b\xa7\x40\x03\x00\x00", 8, false),	/* cmp rsp, [r15 + 0x340] */
		LINE("\x0f\x87\x01\x00\x00\x00", 8, false),	/* ja */
		LINE("\xc3", 8, false),
		WHOLE("\x90"),
		LINE("\x4d\x89\x97\x58\x03\x00\x00", 8, false),	/* the poll's slow path */
		LINE("\x55", 8, false),				/* a loop's entry */
		LINE("\x48\x83\xec\x20", 16, true),
		{ 0 } }, 3);
	expect_every_instruction(_metadata, &kstrobe_x86_64, (const struct line[]) {
		LINE("\x48\x81\xec\x28\x00\x00\x00", 8, false),	/* sub rsp, 40 */
		LINE("\x48\x89\x6c\x24\x20", FAKE_FRAME_SIZE, false), /* mov [rsp + 32], rbp */
		WHOLE("\x48\x83\xc4\x20"),
		LINE("\x5d", 16, true),
		LINE("\x4d\x8b\x97\x08\x01\x00\x00", 8, false),	/* mov r10, [r15 + 0x108] */
		LINE("\x41\x85\x02", 8, false),			/* test [r10], eax */
		LINE("\xc3", 8, false),
		WHOLE("\x48\x83\xc4\x20"),
		LINE("\x5d", 16, true),
		LINE("\xe9\x00\x01\x00\x00", 8, false),		/* jmp */
		WHOLE("\x56"),					/* push rsi */
		LINE("\x41\x50", FAKE_FRAME_SIZE + 8, true),	/* push r8 */
		LINE("\xe8\x00\x01\x00\x00", FAKE_FRAME_SIZE + 16, true),
		LINE("\x4c\x8b\x5c\x24\x08", FAKE_FRAME_SIZE + 16, true), /* mov r11, [rsp + 8] */
		LINE("\xc5\xfb\x10\x04\x24", FAKE_FRAME_SIZE + 16, true), /* vmovsd xmm0, [rsp] */
		LINE("\x48\x83\xc4\x10", FAKE_FRAME_SIZE + 16, true),
		WHOLE("\x90"),
		{ 0 } }, 2);
}

TEST(a_method_is_not_its_own_caller_at_a_call_of_something_else)
{
	struct fake_blob *other = &jvm.blob[FAKE_STUB];
	uint32_t call = 0x94000000 | (uint32_t)(other->code - (nmethod->code + 56)) / 4;

	prepare(&kstrobe_arm64);
	memcpy(nmethod->code, "\xff\xc3\x00\xd1\xfd\x7b\x02\xa9", 8);
	memcpy(nmethod->code + 56, &call, sizeof(call));
	nmethod->header.complete = 8;

	other->header.frame_words = 0;
	recurse(0, 0, false);
	EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
	other->header.frame_words = 4;
	recurse(0, 0, false);
	EXPECT_EQ(KSTROBE_END_JAVA_FRAME, cross(MAX_DEPTH));
}

/* There is a second return address, 16 bytes above the first. */
TEST(a_frame_that_may_have_pushed_more_is_cut_if_it_has_two_callers)
{
	prepare(&kstrobe_arm64);
	recurse(8, FAKE_FRAME_SIZE, true);
	jvm.stack[COMPILED_RECORD + 3 - FAKE_FRAME_SIZE / 8] = ADDRESS(nmethod->code[60]);
	EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));

	prepare(&kstrobe_arm64);
	memcpy(nmethod->code, "\xe1\x0f\xbf\xa9", 4);		/* stp x1, x3, [sp, #-16]! */
	recurse(8, FAKE_FRAME_SIZE, true);
	jvm.stack[COMPILED_RECORD + 3 - FAKE_FRAME_SIZE / 8] = ADDRESS(nmethod->code[60]);
	EXPECT_EQ(KSTROBE_END_JAVA_FRAME, cross(MAX_DEPTH));
}

TEST(a_push_that_has_been_popped_leaves_no_doubt_on_arm64)
{
	/* stp x3, x1, [sp, #-16]!; then ldp x1, x3, [sp], #16, or a nop */
	for (int is_popped = 0; is_popped < 2; is_popped++) {
		prepare(&kstrobe_arm64);
		memcpy(nmethod->code + 16, is_popped ? "\xe3\x07\xbf\xa9\xe1\x0f\xc1\xa8" : "\xe3\x07\xbf\xa9\x1f\x20\x03\xd5", 8);
		recurse(32, FAKE_FRAME_SIZE, true);
		jvm.stack[COMPILED_RECORD + 3 - FAKE_FRAME_SIZE / 8] = ADDRESS(nmethod->code[60]);
		EXPECT_EQ(is_popped ? KSTROBE_WALK_ON : KSTROBE_END_JAVA_FRAME, cross(MAX_DEPTH));
	}
}

TEST(every_instruction_of_a_frame_on_arm64)
{
	expect_every_instruction(_metadata, &kstrobe_arm64, (const struct line[]) {
		LINE("\xe9\x53\x40\xd1", 0, false),		/* sub x9, sp, #0x14000 */
		LINE("\xff\xc3\x00\xd1", 0, false),		/* sub sp, sp, #48 */
		LINE("\xfd\x7b\x02\xa9", FAKE_FRAME_SIZE, false), /* stp x29, x30, [sp, #32] */
		WHOLE("\xfd\x7b\x42\xa9"),			/* ldp x29, x30, [sp, #32] */
		WHOLE("\xff\xc3\x00\x91"),			/* add sp, sp, #48 */
		LINE("\x88\xa3\x41\xf9", 0, false),		/* ldr x8, [x28, #832] */
		LINE("\x48\x00\x00\x54", 0, false),		/* b.hi */
		LINE("\xc0\x03\x5f\xd6", 0, false),		/* ret */
		WHOLE("\xfd\x7b\x41\xa9"),			/* ldp x29, x30, [sp, #16] */
		WHOLE("\x1f\x20\x03\xd5"),
		WHOLE("\x01\x00\x00\x14"),			/* b */
		LINE("\xc8\xff\xff\x10", 0, false),		/* adr x8, BACK */
		LINE("\x88\xaf\x01\xf9", 0, false),		/* str x8, [x28, #856] */
		LINE("\x01\x00\x00\x14", 0, false),
		LINE("\xff\xc3\x00\xd1", 0, false),		/* a loop's entry */
		LINE("\xfd\x7b\x02\xa9", FAKE_FRAME_SIZE, false),
		WHOLE("\xe8\x33\xbf\xa9"),			/* stp x8, x12, [sp, #-16]! */
		LINE("\x00\x01\x3f\xd6", FAKE_FRAME_SIZE + 16, true), /* blr x8 */
		LINE("\xe8\x33\xc1\xa8", FAKE_FRAME_SIZE + 16, true),
		WHOLE("\x1f\x20\x03\xd5"),
		{ 0 } }, 3);
	expect_every_instruction(_metadata, &kstrobe_arm64, (const struct line[]) {
		LINE("\xfd\x7b\xbf\xa9", 0, false),		/* stp x29, x30, [sp, #-16]! */
		LINE("\xff\x83\x00\xd1", 16, true),		/* sub sp, sp, #32 */
		WHOLE("\x60\x03\x00\x36"),			/* tbz, round a barrier */
		WHOLE("\xfd\x7b\xbf\xa9"),
		LINE("\xfd\x7b\xc1\xa8", FAKE_FRAME_SIZE + 16, true),
		WHOLE("\x01\x00\x00\x14"),
		WHOLE("\xff\x83\x00\x91"),			/* add sp, sp, #32 */
		LINE("\xfd\x7b\xc1\xa8", 16, true),		/* ldp x29, x30, [sp], #16 */
		LINE("\x88\x00\x00\x36", 0, false),		/* tbz, round the poll */
		LINE("\xe8\xff\xff\x10", 0, false),
		LINE("\x88\xa3\x02\xf9", 0, false),
		LINE("\x54\xb4\xea\x17", 0, false),
		LINE("\x88\x07\x40\xf9", 0, false),
		LINE("\x48\x00\x00\xb5", 0, false),
		LINE("\xc0\x03\x5f\xd6", 0, false),
		{ 0 } }, 2);
}

TEST(a_deoptimized_frame)
{
	FOR_EACH_MACHINE() {
		const size_t caller = COMPILED_RECORD + 2 - FAKE_FRAME_SIZE / 8;
		uint64_t pc = recurse(20, FAKE_FRAME_SIZE, true);

		jvm.stack[caller - 1] = ADDRESS(nmethod->code[FAKE_DEOPT]);
		jvm.stack[caller + 1] = ADDRESS(nmethod->code[60]);
		EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
		EXPECT_TRUE(has_true_frames(pc));
	}
}

/* The nmethod has called a stub, which has made its record and has @locals bytes below that. */
static void enter_stub(size_t locals)
{
	const size_t record = COMPILED_RECORD - 2 * FAKE_FRAME_SIZE / 8;
	struct fake_blob *stub = &jvm.blob[FAKE_STUB];

	recurse(20, FAKE_FRAME_SIZE, true);
	memcpy(stub->code, is_x86() ? "\x55\x48\x8b\xec\x90\x90\x90\x90" :
				      "\xfd\x7b\xbf\xa9\xfd\x03\x00\x91", 8);
	stub->header = (struct fake_header) {
		ADDRESS(stub->code), .frame_words = locals ? 2 * locals / 8 : 0, .complete = -1,
	};
	jvm.stack[record + 1] = ADDRESS(nmethod->code[60]);
	walk.regs.pc = ADDRESS(stub->code[16]);
	walk.regs.reg[machine->fp] = ADDRESS(jvm.stack[record]);
	walk.regs.reg[machine->sp] = ADDRESS(jvm.stack[record]) - locals;
}

TEST(a_stub_over_the_remains_of_an_interpreted_frame)
{
	FOR_EACH_MACHINE() {
		for (size_t locals = 0; locals <= 256; locals += 128) {
			uint64_t *record;

			enter_stub(locals);
			record = (uint64_t *)(uintptr_t)walk.regs.reg[machine->fp];
			record[-3] = ADDRESS(jvm.inner);
			record[is_x86() ? -8 : -9] = ADDRESS(jvm.inner.code[2]);
			EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
			EXPECT_EQ(8, walk.next - frames) TH_LOG("with %zu bytes", locals);
			EXPECT_EQ(ADDRESS(nmethod->code[59]), KSTROBE_FRAME_VALUE(frames[1]));
		}
	}
}

TEST(a_stub_that_deoptimizes_is_cut_from_when_it_drops_the_frame)
{
	FOR_EACH_MACHINE() {
		for (size_t at = 8; at < 128; at += 4) {
			uint8_t *code = jvm.blob[FAKE_STUB].code;

			enter_stub(128);
			memcpy(code + 68, is_x86() ? "\x90\x90\x48\x03\xe1" : "\xff\x63\x22\x8b", 5);
			walk.regs.pc = ADDRESS(code[at]);
			if (at <= 36 || at >= 52)
				EXPECT_EQ(at <= 36 ? KSTROBE_WALK_ON : KSTROBE_END_JAVA_FRAME,
					  cross(MAX_DEPTH))
					TH_LOG("at %zu", at);
		}
	}
}

/* The nmethod has faulted at a poll, and the stub has run the lines before number @reached. */
static void enter_poll_stub(const struct line *lines, size_t reached)
{
	const size_t record = COMPILED_RECORD - 2 * FAKE_FRAME_SIZE / 8;
	struct fake_blob *stub = &jvm.blob[FAKE_STUB];
	size_t i, offset;

	enter_stub(128);
	for (i = 0, offset = 0; lines[i].bytes; offset += lines[i++].size) {
		memcpy(stub->code + offset, lines[i].bytes, lines[i].size);
		if (i == reached)
			walk.regs.pc = ADDRESS(stub->code[offset]);
	}
	walk.regs.reg[machine->sp] = ADDRESS(jvm.stack[record + 2]) - lines[reached].depth;
	if (!lines[reached].saved)
		walk.regs.reg[machine->fp] = 0;
	/* The nmethod's last call has left its address in the link register and the record. */
	if (!is_x86())
		walk.regs.reg[machine->link] = jvm.stack[record + 1];
	walk.regs.reg[kstrobe_jvm_machine_find(machine)->thread] = ADDRESS(jvm.stack);
	jvm.stack[2] = ADDRESS(nmethod->code[32]);
}

TEST(every_instruction_from_a_poll_to_the_store_of_its_pc)
{
	/* Here a record counts as saved once the frame pointer leads to it. */
	static const struct line x86[] = {
		LINE("\x53", 0, false),				/* push rbx */
		LINE("\x55", 8, false),				/* push rbp */
		LINE("\x48\x8b\xec", 16, false),		/* mov rbp, rsp */
		LINE("\x9c", 16, true),				/* pushf */
		LINE("\x49\x8b\x9f\x10\x00\x00\x00", 24, true),	/* mov rbx, [r15 + 16] */
		LINE("\x48\x89\x5d\x08", 24, true),		/* mov [rbp + 8], rbx */
		{ 0 },
	}, arm64[] = {
		LINE("\xfd\x7b\xbf\xa9", 0, false),		/* stp x29, x30, [sp, #-16]! */
		LINE("\xfd\x03\x00\x91", 16, false),		/* mov x29, sp */
		LINE("\xe8\x33\xbf\xa9", 16, true),		/* stp x8, x12, [sp, #-16]! */
		LINE("\x94\x0b\x40\xf9", 32, true),		/* ldr x20, [x28, #16] */
		LINE("\xb4\x07\x00\xf9", 32, true),		/* str x20, [x29, #8] */
		{ 0 },
	};

	FOR_EACH_MACHINE() {
		const struct line *lines = is_x86() ? x86 : arm64;

		for (size_t i = 0; lines[i].bytes; i++) {
			enter_poll_stub(lines, i);
			EXPECT_TRUE(cross(MAX_DEPTH) == KSTROBE_WALK_ON && walk.next == frames + 8 &&
				    KSTROBE_FRAME_VALUE(frames[1]) == ADDRESS(nmethod->code[31]))
				TH_LOG("at instruction %zu", i);
		}
		/* With some other instruction before the store, the pc is not known. */
		enter_poll_stub(lines, 0);
		jvm.blob[FAKE_STUB].code[is_x86() ? 7 : 15]++;
		EXPECT_EQ(KSTROBE_END_JAVA_FRAME, cross(MAX_DEPTH));
	}
}

/* G1's barrier makes one in the interpreter's entry to Reference.get(), which has no frame. */
TEST(a_bare_record_in_the_interpreter_over_the_remains_of_a_frame)
{
	FOR_EACH_MACHINE() {
		uint8_t *code = jvm.blob[FAKE_INTERPRETER].code;

		stand(0, COMPILED_RECORD + 2, ADDRESS(code[9]), KSTROBE_JVM_RECORD_SIZE, true);
		walk.regs.pc = ADDRESS(code[100]);
		walk.regs.reg[machine->fp] = ADDRESS(jvm.stack[COMPILED_RECORD]);
		walk.regs.reg[kstrobe_jvm_machine_find(machine)->method] = ADDRESS(jvm.inner);
		jvm.stack[COMPILED_RECORD - 3] = ADDRESS(jvm.outer);
		EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
		EXPECT_EQ(ADDRESS(jvm.inner), KSTROBE_FRAME_VALUE(frames[0]));
		EXPECT_EQ(5, walk.next - frames);
	}
}

TEST(an_exception_reaches_an_interpreted_frame_on_arm64)
{
	uint8_t *code = jvm.blob[FAKE_INTERPRETER].code;

	prepare(&kstrobe_arm64);
	stand(0, COMPILED_RECORD + 2, ADDRESS(code[9]), 0, false);
	memcpy(code + 100, "\xbf\x03\x1f\xf8", 4);
	walk.regs.pc = ADDRESS(code[100]);
	/* The register for a callee is as some earlier call left it. */
	walk.regs.reg[kstrobe_jvm_arm64.method] = ADDRESS(jvm.inner);
	EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
	EXPECT_EQ(ADDRESS(jvm.outer), KSTROBE_FRAME_VALUE(frames[0]));
	EXPECT_EQ(3, walk.next - frames);
}

TEST(an_adapter_has_its_return_address_in_rax_while_it_moves_sp)
{
	struct fake_blob *adapter = &jvm.blob[FAKE_STUB];

	prepare(&kstrobe_x86_64);
	stand(0, COMPILED_RECORD + 2, 0, 0, false);
	adapter->header.frame_words = 0;
	/* mov r11, rsp; pop rax; and rsp, -16 */
	memcpy(adapter->code, "\x4c\x8b\xdc\x58\x48\x83\xe4\xf0", 8);
	walk.regs.pc = ADDRESS(adapter->code[4]);
	walk.regs.reg[0] = ADDRESS(jvm.blob[FAKE_INTERPRETER].code[9]);
	EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
	EXPECT_EQ(ADDRESS(jvm.outer), KSTROBE_FRAME_VALUE(frames[1]));
}

TEST(a_run_that_breaks_off_keeps_only_its_first_frame)
{
	FOR_EACH_MACHINE() {
		recurse(20, FAKE_FRAME_SIZE, true);
		jvm.stack[FAKE_OUTER_RECORD - 3] = ADDRESS(jvm.inner);
		EXPECT_EQ(KSTROBE_END_JAVA_FRAME, cross(MAX_DEPTH));
		EXPECT_EQ(2, walk.next - frames);
	}
}

/* The address of a call stub that cannot be read, and a return address that cannot, are both zero. */
TEST(a_null_return_address_is_not_the_call_stub)
{
	prepare(&kstrobe_x86_64);
	recurse(60, FAKE_FRAME_SIZE, true);
	jvm.call_stub = 0;
	jvm.stack[FAKE_OUTER_RECORD + 1] = 0;
	jvm.stack[FAKE_OUTER_RECORD - 1] = ADDRESS(jvm.stack[FAKE_OUTER_RECORD + 2]);
	EXPECT_EQ(KSTROBE_END_JAVA_FRAME, cross(MAX_DEPTH));
}

TEST(the_limit_is_in_frames_and_not_in_words)
{
	FOR_EACH_MACHINE() {
		recurse(20, FAKE_FRAME_SIZE, true);
		EXPECT_EQ(KSTROBE_END_DEPTH, cross(3));
		EXPECT_EQ(6, walk.next - frames);
	}
}

TEST(a_stack_at_the_end_of_memory_ends_the_walk)
{
	FOR_EACH_MACHINE() {
		for (uint64_t below = 0; below < 4096; below++) {
			recurse(20, FAKE_FRAME_SIZE, true);
			walk.regs.reg[machine->sp] = -(below / 2);
			walk.regs.flags = below % 2;
			ASSERT_EQ(KSTROBE_END_JAVA_FRAME, cross(MAX_DEPTH));
		}
	}
}

TEST(any_memory_takes_bounded_work_and_space)
{
	uint64_t random = 1, whole = 0, round, reg;

	for (round = 0; round < 20000; round++) {
		size_t depth = 1 + round % MAX_DEPTH;

		prepare(round & 8 ? &kstrobe_arm64 : &kstrobe_x86_64);
		if (round & 16)
			fake_jvm_resume(&jvm, machine);
		recurse(20, FAKE_FRAME_SIZE, true);
		fake_jvm_scribble(&jvm, &random);
		for (reg = 0; round % 3 && reg < machine->nr_regs; reg++) {
			if (next_random(&random) % 2)
				walk.regs.reg[reg] = ((uint64_t *)&jvm)[next_random(&random) %
									(sizeof(jvm) / 8)];
		}
		walk.regs.pc = ADDRESS(jvm.blob) + next_random(&random) % sizeof(jvm.blob);
		walk.regs.flags = next_random(&random) % 2;

		whole += cross(depth) == KSTROBE_WALK_ON;
		ASSERT_EQ(GUARD, frames[2 * depth]);
		ASSERT_TRUE(walk.next > frames && walk.next <= walk.limit);
		ASSERT_LE(reads, KSTROBE_SPARE_READS + KSTROBE_READS_PER_FRAME * depth);
	}
	EXPECT_GT(whole, 500);
}

TEST_MAIN
