// SPDX-License-Identifier: GPL-2.0-only
/* The caller that an x86_64 kernel's frame-pointer unwinder skips, at each instruction of a function. */
#include "base/util.h"
#include "lib/test.h"
#include "unwind/kernel_caller.h"

#define BASE		0xffffffff81000000
#define FRAMED		0x100
#define FRAMELESS	0x200
#define THUNK		0x300
#define ROOMY		0x380
#define STACK		0x400
#define SAVED_RBP	0xffffc90000001000

static uint8_t memory[0x600];

static bool peek(void *to, __u64 address, size_t size)
{
	if (address < BASE || address - BASE + size > sizeof(memory))
		return false;
	memcpy(to, memory + (address - BASE), size);
	return true;
}

#define PLACE(offset, code) memcpy(memory + (offset), code, sizeof(code) - 1)

static unsigned int nr_lookups;

static __u64 find_start(__u64 pc)
{
	nr_lookups++;
	return pc - BASE < STACK ? pc & ~0x7fULL : 0;
}

/*
 * The direct calls of the three functions return to BASE + 13, BASE + 18 and BASE + 23, and an
 * indirect one to BASE + 25. The frame record lies above the two words.
 */
static uint64_t skipped_at(uint64_t offset, uint64_t top, uint64_t second)
{
	const uint64_t stack[] = { top, second };

	PLACE(8, "\xe8\xf3\0\0\0" "\xe8\xee\x01\0\0" "\xe8\x69\x03\0\0" "\xff\xd0");
	/* endbr64; nop; push %rbp; mov %rsp,%rbp; inc %eax; pop %rbp; xor %edi,%edi; jmp THUNK */
	PLACE(FRAMED, "\xf3\x0f\x1e\xfa" "\x0f\x1f\x44\0\0" "\x55" "\x48\x89\xe5" "\xff\xc0" "\x5d" "\x31\xff"
	      "\xe9\xe9\x01\0\0");
	/* push %rbx; rep stosb; pop %rbx; ret */
	PLACE(FRAMELESS, "\x53" "\xf3\xaa" "\x5b" "\xc3");
	PLACE(THUNK, "\xc3");
	/* sub $8, %rsp; rep stosb */
	PLACE(ROOMY, "\x48\x83\xec\x08" "\xf3\xaa");
	memcpy(memory + STACK, stack, sizeof(stack));
	return kstrobe_x86_skipped_caller(peek, find_start, BASE + offset, BASE + STACK, BASE + STACK + 16);
}

TEST(a_prologue_and_an_epilogue_have_the_caller_on_top)
{
	static const uint64_t offsets[] = { 0, 4, 9, 16, 18 };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(offsets); i++)
		EXPECT_EQ(BASE + 13, skipped_at(FRAMED + offsets[i], BASE + 13, 0));
	EXPECT_EQ(BASE + 13, skipped_at(FRAMED + 10, SAVED_RBP, BASE + 13));
}

TEST(a_function_with_its_frame_skips_nothing)
{
	EXPECT_EQ(0, skipped_at(FRAMED + 13, SAVED_RBP, BASE + 13));
	EXPECT_EQ(0, skipped_at(FRAMED + 15, SAVED_RBP, BASE + 13));
}

TEST(one_with_no_return_address_in_its_frame_costs_no_lookup)
{
	EXPECT_EQ(0, skipped_at(FRAMED + 13, 7, BASE + 14));
	EXPECT_EQ(0, nr_lookups);
}

TEST(a_path_that_makes_no_record_is_known_by_the_call_to_its_function)
{
	EXPECT_EQ(BASE + 13, skipped_at(FRAMED + 13, BASE + 13, 0));
	EXPECT_EQ(0, skipped_at(FRAMED + 13, BASE + 25, 0));
}

TEST(a_routine_that_only_pushes_has_the_first_return_address)
{
	EXPECT_EQ(BASE + 18, skipped_at(FRAMELESS + 1, 7, BASE + 18));
	EXPECT_EQ(BASE + 25, skipped_at(FRAMELESS + 1, 7, BASE + 25));
}

TEST(one_with_locals_needs_a_direct_call_or_is_marked)
{
	EXPECT_EQ(BASE + 23, skipped_at(ROOMY + 4, BASE + 13, BASE + 23));
	EXPECT_EQ(KSTROBE_CALLER_UNKNOWN, skipped_at(ROOMY + 4, BASE + 13, BASE + 25));
}

TEST(so_is_code_with_no_symbol)
{
	EXPECT_EQ(KSTROBE_CALLER_UNKNOWN, skipped_at(STACK + 0x100, BASE + 25, 0));
}

TEST_MAIN
