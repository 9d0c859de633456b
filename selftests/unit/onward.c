// SPDX-License-Identifier: GPL-2.0-only
/* Rules for running code, from the way in which it returns. */
#include "lib/test.h"
#include "table/infer/onward.h"

#define START 0x1000

static size_t fetch(void *context, uint64_t address, uint8_t *to)
{
	struct kstrobe_bytes rest = kstrobe_bytes_from(*(struct kstrobe_bytes *)context, address - START);
	size_t size = MIN(kstrobe_bytes_left(&rest), KSTROBE_FETCH_SIZE);

	memcpy(to, rest.at, size);
	return size;
}

/* Says where the caller's sp and the return address are, at @offset in @bytes. */
static const char *way_out(const struct kstrobe_isa *isa, struct kstrobe_bytes bytes, size_t offset, uint64_t end)
{
	const struct kstrobe_live_code code = { .isa = isa, .fetch = fetch, .context = &bytes, .end = end };
	struct kstrobe_way_out way;

	if (kstrobe_read_onward(&code, START + offset, &way))
		return NULL;
	if (way.rule.kind == KSTROBE_RULE_NONE)
		return way.has_record ? "record" : "none";
	if (way.is_off_stack)
		return text_of("%s%+d, in a register", isa->register_names[way.rule.cfa_reg], way.rule.cfa_offset);
	return text_of("%s%+d, at %d", isa->register_names[way.rule.cfa_reg], way.rule.cfa_offset,
		       way.rule.offset[KSTROBE_SAVED_RA]);
}

#define X86(text, end)	way_out(&kstrobe_isa_x86_64, kstrobe_bytes(text, sizeof(text) - 1), 0, end)
#define A64(offset, ...) \
	way_out(&kstrobe_isa_a64, kstrobe_bytes((uint32_t[]) { __VA_ARGS__ }, sizeof((uint32_t[]) { __VA_ARGS__ })), offset, 0)

TEST(the_path_passes_loops_and_calls)
{
	/* 1: call rax; jnz 1b; add rsp, 24; ret */
	EXPECT_STREQ("rsp+32, at 24", X86("\xff\xd0\x75\xfc\x48\x83\xc4\x18\xc3", 0));
	/* push rax; call rax; leave; ret */
	EXPECT_STREQ("rbp+16, at 8", X86("\x50\xff\xd0\xc9\xc3", 0));
	/* blr x0; ldr x30, [sp], #16; ret */
	EXPECT_STREQ("sp+16, at 0", A64(0, 0xd63f0000, 0xf84107fe, 0xd65f03c0));
}

TEST(it_does_not_run_on_into_the_next_function)
{
	/* call rax; ret */
	EXPECT_STREQ("none", X86("\xff\xd0\xc3", START + 2));
	/* 1: jmp 1b */
	EXPECT_STREQ("none", X86("\xeb\xfe", 0));
}

TEST(a_function_that_pops_its_arguments_still_shows_its_record)
{
	/* mov sp, x29; ldp x29, x30, [sp], #16; add sp, sp, x2; ret */
	EXPECT_STREQ("record", A64(0, 0x910003bf, 0xa8c17bfd, 0x8b2263ff, 0xd65f03c0));
}

TEST(at_its_start_it_shows_that_it_has_no_record_yet)
{
	/* push rbp; mov rbp, rsp; leave; pop r10; add rsp, rcx; push r10; ret */
	EXPECT_STREQ("rsp+8, at 0", X86("\x55\x48\x89\xe5\xc9\x41\x5a\x48\x01\xcc\x41\x52\xc3", 0));
}

TEST(a_helper_may_leave_what_it_pushes_to_its_caller)
{
	/* stp x0, x1, [sp, #-16]!; ret */
	EXPECT_STREQ("sp+0, in a register", A64(0, 0xa9bf07e0, 0xd65f03c0));
}

TEST(the_link_register_is_stale_from_when_it_is_saved_until_it_is_loaded)
{
	/* ret; nop; str x30, [sp]; nop; blr x0; cbz x0, .; ldr x30, [sp]; nop */
	static const uint32_t words[] = {
		0xd65f03c0, 0xd503201f, 0xf90003fe, 0xd503201f, 0xd63f0000, 0xb4000000, 0xf94003fe, 0xd503201f,
	};
	static const bool is_stale[] = { false, false, false, true, true, true, true, false };
	struct kstrobe_bytes bytes = kstrobe_bytes(words, sizeof(words));
	const struct kstrobe_live_code code = { .isa = &kstrobe_isa_a64, .fetch = fetch, .context = &bytes };
	size_t i;

	for (i = 1; i < ARRAY_SIZE(words); i++)
		EXPECT_EQ(is_stale[i], kstrobe_link_is_stale(&code, START + i * sizeof(*words)));
}

TEST(an_interpreters_handler_shows_whether_it_has_a_record)
{
	/* mov rbp, [rbp]; add rsp, 80; jmp rcx */
	EXPECT_STREQ("record", X86("\x48\x8b\x6d\x00\x48\x83\xc4\x50\xff\xe1", 0));
	/* jz 1f; jmp rcx; 1: push rbp; mov rbp, rsp; ud2 */
	EXPECT_STREQ("rsp+8, at 0", X86("\x74\x02\xff\xe1\x55\x48\x89\xe5\x0f\x0b", 0));
	/* call rax; push rbp; mov rbp, rsp; ud2 */
	EXPECT_STREQ("none", X86("\xff\xd0\x55\x48\x89\xe5\x0f\x0b", 0));
	/* push rbx; mov rbp, rsp; ud2 */
	EXPECT_STREQ("none", X86("\x53\x48\x89\xe5\x0f\x0b", 0));
}

TEST(a_return_address_may_be_in_a_register)
{
	/* mov x30, x19; ldr x19, [sp], #16; ret */
	EXPECT_STREQ("sp+16, in a register", A64(0, 0xaa1303fe, 0xf84107f3, 0xd65f03c0));
}

TEST(a_stub_makes_a_tail_call_but_a_switch_does_not)
{
	/* jmp [rip], and jmp rax */
	EXPECT_STREQ("rsp+8, at 0", X86("\xff\x25\0\0\0\0", 0));
	EXPECT_STREQ("none", X86("\xff\xe0", 0));
	/* ldr x10, 1f; ldr x12, 1f; br x10, and add x10, x10, x12; br x10 */
	EXPECT_STREQ("sp+0, in a register", A64(8, 0x5800008a, 0x5800006c, 0xd61f0140));
	EXPECT_STREQ("none", A64(4, 0x8b0c014a, 0xd61f0140));
}

static bool may_be_stub(const char *text)
{
	struct kstrobe_bytes bytes = kstrobe_bytes(text, strlen(text));
	const struct kstrobe_live_code code = { .isa = &kstrobe_isa_x86_64, .fetch = fetch, .context = &bytes };
	struct kstrobe_way_out way;

	return !kstrobe_read_onward(&code, START, &way) && way.may_be_stub;
}

TEST(code_that_jumps_on_may_be_a_stub_unless_it_has_used_the_stack)
{
	/* mov rax, [rdi]; jmp rax. Then the same after push rbx, and after call rdx. */
	EXPECT_TRUE(may_be_stub("\x48\x8b\x07\xff\xe0"));
	EXPECT_FALSE(may_be_stub("\x53\x48\x8b\x07\xff\xe0"));
	EXPECT_FALSE(may_be_stub("\xff\xd2\x48\x8b\x07\xff\xe0"));
}

TEST_MAIN
